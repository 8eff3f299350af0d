#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_state
short_description: Plan and apply labels, pools and taints for many Nodes
version_added: 0.1.0
description:
  - Works out one plan for all the given Nodes, has the guards judge it, and writes each Node once, on condition that
    nobody else has since it was read.
  - Removes only what it has written or adopted itself, and nothing that depends on a fact which is unknown.
  - Given O(hardware), it also keeps each Node's condition C(HardwareDegraded) and its last five faults. It writes an
    Event for each change of status, fence, pool and hold.
  - Given O(pools), it lifts the taint C(metalpool.k8s/unplaced) from each Node that it can place.
  - A Node that is out for maintenance is left as it is.
  - The role C(metalpool.k8s.nodes) does the same from an inventory, and its variables are named in the messages.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.changes
  - metalpool.k8s.cluster
  - metalpool.k8s.cluster.group
  - metalpool.k8s.nodes
options:
  nodes:
    description: The machines whose Nodes to manage. Other Nodes are left alone.
    type: list
    elements: dict
    required: true
    suboptions:
      name:
        description: The machine's name, which finds its Node and its entry in O(hardware).
        type: str
        required: true
      node_name:
        description: The exact name of its Node. By default it is found by short or full name, address or system UUID.
        type: str
      address:
        description: An address by which its Node can be found.
        type: str
      labels:
        description: Labels of your own. One that is dropped from here is removed.
        type: dict
      taints:
        description: Taints of your own, each as C(key=value:Effect) or as a mapping of C(key), C(value) and C(effect).
        type: list
        elements: raw
      pool:
        description: Puts the Node in this one of O(pools), whatever their C(match) says.
        type: str
      state:
        description: Replaces O(state) for this Node.
        type: str
        choices: [present, restored, absent]
      verify_uuid:
        description: Whether facts are refused when their system UUID differs from the Node's.
        type: bool
        default: true
  state:
    description: V(restored) leaves the Nodes as this collection found them. V(absent) removes all that it owns there.
    type: str
    choices: [present, restored, absent]
    default: present
  manager:
    description:
      - A name under which this task keeps its C(labels) and C(taints), beside the inventory's and other managers'.
        It removes only those, and no run of the C(nodes) role removes them while the Node is managed.
      - Without it, the task's labels and taints take the place of the inventory's C(node_labels) and C(node_taints).
    type: str
  hardware:
    description: Facts by machine name, as in RV(metalpool.k8s.hardware_info#module:servers).
    type: dict
    default: {}
  hardware_errors:
    description:
      - The machines whose BMC could not be read, as in RV(metalpool.k8s.hardware_info#module:errors).
      - Their Nodes keep what depends on the hardware.
    type: dict
    default: {}
  sources:
    description:
      - The sources to apply. What the others own is left alone.
      - So is a source whose input is left out, unless none of O(nodes) is present. That is V(pool) without O(pools),
        V(rules) without O(rules), and the BMC's three without O(hardware). An empty list removes all pools or rules.
    type: list
    elements: str
    choices: [health, security, hardware, custom, pool, rules]
    default: [health, security, hardware, custom, pool, rules]
"""

EXAMPLES = r"""
- name: Read the hardware
  metalpool.k8s.hardware_info:
    servers:
      - {name: worker1, address: ilo1.example.com}
    username: monitor
    password: "{{ vault_bmc_password }}"
  register: bmcs

- name: Label the Nodes, and fence those whose storage has failed
  metalpool.k8s.node_state:
    nodes:
      - {name: worker1, labels: {rack: r12}}
    hardware: "{{ bmcs.servers }}"
    hardware_errors: "{{ bmcs.errors }}"
    rules:
      - name: fence-bad-storage
        match: {hardware.health.components.storage: Critical}
        taints: ["hardware.metalpool/storage=critical:NoSchedule"]

- name: Keep a label of this play's own, beside the inventory's
  metalpool.k8s.node_state:
    manager: incidents
    nodes:
      - {name: worker1, labels: {ticket: INC1}}
"""

RETURN = r"""
cluster:
  description: The C(context), C(server) and C(user) that the task used.
  returned: once the connection options are understood
  type: dict
  sample: {context: production, server: "https://k8s.example.com:6443", user: ops}
nodes:
  description:
    - By Node name, its C(host), C(health), C(security) and C(pool) after the run, and whether it C(changed).
    - C(changes) lists each label and taint that was set, adopted or removed, C(held) what a guard held back, and
      C(notes) the rest, such as evictions.
    - C(maintenance) is as in RV(metalpool.k8s.node_info#module:nodes).
  returned: unless the input was refused
  type: dict
  sample:
    worker3:
      host: worker3.example.com
      health: Degraded
      security: OK
      pool: null
      maintenance: null
      changed: true
      changes:
        - {kind: label, key: health, effect: null, before: OK, after: Degraded, source: health, adopted: false,
           reason: storage Critical}
      held:
        - {change: fence, guard: pool size, reason: it is the last usable one of the workers in no pool}
      notes: []
unreadable:
  description: The cause and the remedy for each machine whose hardware is not known.
  returned: unless the input was refused
  type: dict
table:
  description: The lines of a table of the Nodes and their changes.
  returned: unless the input was refused
  type: list
  elements: str
digest:
  description: Stands for the plan's changes, holds and drains. Give it to O(apply_digest).
  returned: unless the input was refused
  type: str
  sample: v1-6f1c0d2a9be34477a1d05c3e8f27b9aa
failures:
  description: The messages that the module failed with, after applying what it could.
  returned: unless the input was refused
  type: list
  elements: str
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._common.variables import specs_of
from ..module_utils._kube.client import Client
from ..module_utils._kube.module import run_cluster_module
from ..module_utils._model.marks import SOURCES
from ..module_utils._nodes.hosts import STATES
from ..module_utils._nodes.options import STATE_OPTIONS, fleet_from_options
from ..module_utils._nodes.result import node_report
from ..module_utils._nodes.run import reconcile

NODE = {
    "name": {"type": "str", "required": True},
    "node_name": {"type": "str"},
    "address": {"type": "str"},
    "labels": {"type": "dict"},
    "taints": {"type": "list", "elements": "raw"},
    "pool": {"type": "str"},
    "state": {"type": "str", "choices": list(STATES)},
    "verify_uuid": {"type": "bool", "default": True},
}
OPTIONS = {
    "nodes": {"type": "list", "elements": "dict", "required": True, "options": NODE},
    "state": {"type": "str", "choices": list(STATES), "default": "present"},
    "manager": {"type": "str"},
    "hardware": {"type": "dict", "default": {}},
    "hardware_errors": {"type": "dict", "default": {}},
    "sources": {"type": "list", "elements": "str", "choices": list(SOURCES), "default": list(SOURCES)},
    **specs_of(STATE_OPTIONS),
}


def apply(module: AnsibleModule, client: Client) -> dict[str, Any]:
    fleet, access = fleet_from_options(module.params, client)
    outcome = reconcile(client, fleet, access, module.check_mode, module.log, module.params["apply_digest"])
    return node_report(outcome, module.check_mode, module._diff)


def main() -> None:
    run_cluster_module(OPTIONS, apply)


if __name__ == "__main__":
    main()
