#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: node_info
short_description: List Nodes with their role, readiness, pool, labels, taints, CSI drivers and pods
version_added: 0.1.0
description:
  - Reads the cluster's Nodes, and groups them and their pods by pool.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.cluster
  - metalpool.k8s.cluster.group
  - metalpool.k8s.cluster.reading
  - metalpool.k8s.nodes.label_keys
options:
  names:
    description: The Nodes to return. By default, all.
    type: list
    elements: str
  label_selector:
    description: Returns only the Nodes that this selects, spelled as for C(kubectl --selector).
    type: str
  pods:
    description: Whether to list pods, which is slow on a large cluster and needs the right to list them.
    type: bool
    default: true
  pools:
    description: As O(metalpool.k8s.node_state#module:pools). Needed only for empty pools and those with a selector.
    type: list
    elements: dict
"""

EXAMPLES = r"""
- name: Find the degraded Nodes
  metalpool.k8s.node_info:
    label_selector: health=Degraded
  register: degraded

- name: Name them
  ansible.builtin.debug:
    msg: "{{ degraded.nodes | list }}"
"""

RETURN = r"""
cluster:
  description: As RV(metalpool.k8s.node_state#module:cluster).
  returned: once the connection options are understood
  type: dict
nodes:
  description:
    - The Nodes by name. C(pods) leaves out finished pods, and is null when O(pods=false).
    - C(owner) is null for a Node that this collection does not manage. C(owned) lists what it owns by source, and
      C(held) the changes that its guards hold.
    - C(maintenance) is null for a Node in service. For one that is out, it has C(since), C(reason), C(operation)
      (V(start), V(reboot) or V(harden)), C(step), and a C(summary) of them. If its annotation cannot be read, all but
      the summary are null.
  returned: success
  type: dict
  sample:
    worker1:
      name: worker1
      role: worker
      ready: true
      schedulable: true
      pool: gpu
      health: OK
      security: OK
      labels: {health: OK, nodepool: gpu, security: OK}
      taints: [{key: nvidia.com/gpu, value: present, effect: NoSchedule}]
      addresses: [worker1.example.com]
      system_uuid: 36383150-3630-584d-5132-333930524857
      kubelet_version: v1.34.3
      csi_drivers: [secrets.stackable.tech]
      pods: [default/training-0]
      owner: default
      owned: {health: [health], pool: [nodepool, "nvidia.com/gpu:NoSchedule"], security: [security]}
      held: {}
      maintenance: null
pools:
  description: The C(nodes) and C(pods) of each pool, among the Nodes returned.
  returned: success
  type: dict
  sample:
    gpu: {nodes: [worker1], pods: [default/training-0]}
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._common.variables import specs_of
from ..module_utils._kube.client import Client
from ..module_utils._kube.module import run_cluster_module
from ..module_utils._nodes.listing import describe_nodes
from ..module_utils._nodes.options import LABEL_KEYS, policy_from_options

OPTIONS = {
    "names": {"type": "list", "elements": "str"},
    "label_selector": {"type": "str"},
    "pods": {"type": "bool", "default": True},
    "pools": {"type": "list", "elements": "dict"},
    **specs_of(LABEL_KEYS),
}


def describe(module: AnsibleModule, client: Client) -> dict[str, Any]:
    options = module.params
    return describe_nodes(
        client, policy_from_options(options), options["names"], options["label_selector"] or "", options["pods"]
    )


def main() -> None:
    run_cluster_module(OPTIONS, describe)


if __name__ == "__main__":
    main()
