"""Adds a machine as a lab file describes it.

worker1:
  server: {gpus: 2}           # options of build_server; without it or a capture, the machine is a VM
  capture: path/to/tree.json  # a captured Redfish tree instead
  failed: [disk]              # parts that have failed
  node: {labels: {a: b}}      # options of Cluster.add_node
  vars: {node_pool: gpu}      # the host's inventory variables
"""

import json
from pathlib import Path


def add_machine(fleet, name, machine):
    if "capture" in machine:
        fleet.add_server(name, machine.get("node"), tree=json.loads(Path(machine["capture"]).read_text()))
    elif "server" in machine:
        fleet.add_server(name, machine.get("node"), **machine["server"])
    else:
        fleet.add_vm(name, machine.get("node"))
    for part in machine.get("failed", ()):
        fleet.bmcs[name].fail(part)
    fleet.hosts[name] |= machine.get("vars", {})
