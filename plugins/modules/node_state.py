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
  - Removes only what it has written or adopted itself, and nothing that hangs on a fact which is unknown.
  - The role C(metalpool.k8s.nodes) does the same from an inventory, and its variables are named in the messages.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.changes
  - metalpool.k8s.cluster
  - metalpool.k8s.cluster.group
  - metalpool.k8s.label_keys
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
        choices: [present, absent]
      verify_uuid:
        description: Whether facts are refused when their system UUID differs from the Node's.
        type: bool
        default: true
  state:
    description: V(absent) removes everything that this collection owns on the Nodes.
    type: str
    choices: [present, absent]
    default: present
  hardware:
    description: Facts by machine name, as in RV(metalpool.k8s.hardware_info#module:servers).
    type: dict
    default: {}
  hardware_errors:
    description:
      - The machines whose BMC could not be read, as in RV(metalpool.k8s.hardware_info#module:errors).
      - Their Nodes keep what hangs on the hardware.
    type: dict
    default: {}
  sources:
    description:
      - The sources to apply. What the others own is left alone.
      - So is a source whose input is left out, unless all O(nodes) are absent. That is V(pool) without O(pools),
        V(rules) without O(rules), and the BMC's three without O(hardware). An empty list removes all pools or rules.
    type: list
    elements: str
    choices: [health, security, hardware, custom, pool, rules]
    default: [health, security, hardware, custom, pool, rules]
  pools:
    description:
      - Pools, each with a C(name) and any of C(match), C(labels), C(taints), C(min_nodes), C(external) and C(selector).
      - A Node joins the first that it matches.
    type: list
    elements: dict
  rules:
    description: Rules, each with a C(name), a C(match), and C(labels) or C(taints). Every rule that matches applies.
    type: list
    elements: dict
  owner:
    description: Who manages these Nodes. A Node with another owner is skipped, with a warning.
    type: str
    default: default
  stale_after:
    description: How long a status may be unknown before its label becomes V(Unknown), in seconds or as in V(24h).
    type: str
    default: 24h
  recover_after:
    description: How long readings must be clean before a rule's fence is released, in seconds or as in V(30m).
    type: str
    default: 30m
  max_disruption:
    description: How many of the cluster's managed Nodes may be disrupted within 24 hours, as a count or a share.
    type: str
    default: 25%
  approve:
    description: The Nodes whose held changes to let through, or V(all).
    type: list
    elements: str
  drain:
    description: Whether a change that is held only for its running pods goes ahead, by evicting them first.
    type: bool
    default: false
  drain_timeout:
    description: How long the drain of one Node may take, in seconds or as in V(10m).
    type: str
    default: 10m
  workers:
    description: How many Nodes are written at once.
    type: int
    default: 8
  on_unreadable:
    description: What a machine in O(hardware_errors) leads to, once everything else is applied.
    type: str
    choices: [fail, warn]
    default: fail
  fail_on_degraded:
    description: Whether to fail, after applying, when a Node's health or security has newly become V(Degraded).
    type: bool
    default: false
  apply_digest:
    description: The RV(digest) of an approved check run. If the plan has changed since, nothing is written.
    type: str
  lease_namespace:
    description: The namespace of the Lease through which runs take turns. All runs must use the same.
    type: str
    default: kube-system
  lease_wait:
    description: How long to wait for another run's Lease, in seconds or as in V(15m).
    type: str
    default: 15m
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

- name: Change only labels of your own
  metalpool.k8s.node_state:
    nodes:
      - {name: worker1, labels: {rack: r14}}
"""

RETURN = r"""
cluster:
  description: The C(context) and the C(server) that the task used.
  returned: once the connection options are understood
  type: dict
  sample: {context: production, server: "https://k8s.example.com:6443"}
nodes:
  description:
    - By Node name, its C(host), C(health), C(security) and C(pool) after the run, and whether it C(changed).
    - C(changes) lists each label and taint that was set, adopted or removed, C(held) what a guard held back, and
      C(notes) the rest, such as evictions.
  returned: unless the input was refused
  type: dict
  sample:
    worker3:
      host: worker3.example.com
      health: Degraded
      security: OK
      pool: null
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

from ..module_utils._kube.client import Client
from ..module_utils._kube.module import run_cluster_module
from ..module_utils._model.marks import SOURCES
from ..module_utils._nodes.options import fleet_from_options
from ..module_utils._nodes.result import node_report
from ..module_utils._nodes.run import reconcile

NODE = {
    "name": {"type": "str", "required": True},
    "node_name": {"type": "str"},
    "address": {"type": "str"},
    "labels": {"type": "dict"},
    "taints": {"type": "list", "elements": "raw"},
    "pool": {"type": "str"},
    "state": {"type": "str", "choices": ["present", "absent"]},
    "verify_uuid": {"type": "bool", "default": True},
}
OPTIONS = {
    "nodes": {"type": "list", "elements": "dict", "required": True, "options": NODE},
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "hardware": {"type": "dict", "default": {}},
    "hardware_errors": {"type": "dict", "default": {}},
    "sources": {"type": "list", "elements": "str", "choices": list(SOURCES), "default": list(SOURCES)},
    "pools": {"type": "list", "elements": "dict"},
    "rules": {"type": "list", "elements": "dict"},
    "pool_label": {"type": "str", "default": "nodepool"},
    "health_label": {"type": "str", "default": "health"},
    "security_label": {"type": "str", "default": "security"},
    "owner": {"type": "str", "default": "default"},
    "stale_after": {"type": "str", "default": "24h"},
    "recover_after": {"type": "str", "default": "30m"},
    "max_disruption": {"type": "str", "default": "25%"},
    "approve": {"type": "list", "elements": "str"},
    "drain": {"type": "bool", "default": False},
    "drain_timeout": {"type": "str", "default": "10m"},
    "workers": {"type": "int", "default": 8},
    "on_unreadable": {"type": "str", "choices": ["fail", "warn"], "default": "fail"},
    "fail_on_degraded": {"type": "bool", "default": False},
    "apply_digest": {"type": "str"},
    "lease_namespace": {"type": "str", "default": "kube-system"},
    "lease_wait": {"type": "str", "default": "15m"},
}


def apply(module: AnsibleModule, client: Client) -> dict[str, Any]:
    fleet, access = fleet_from_options(module.params, client)
    outcome = reconcile(client, fleet, access, module.check_mode, module.log, module.params["apply_digest"])
    return node_report(outcome, module.check_mode, module._diff)


def main() -> None:
    run_cluster_module(OPTIONS, apply)


if __name__ == "__main__":
    main()
