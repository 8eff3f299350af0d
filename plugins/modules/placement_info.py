#!/usr/bin/python
# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: placement_info
short_description: Find the Nodes that pods or manifests fit, and why they do not fit the others
version_added: 0.1.0
description:
  - Matches node selectors, required node affinity, taints and cordons as kube-scheduler does.
  - Looks at one pod, at the workloads in O(manifests), or, given neither, at every Pending pod.
  - Resources, volumes and the rules between pods are not judged. For a Pending pod, RV(placements[].message) has the
    scheduler's word on those.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.cluster
  - metalpool.k8s.cluster.group
  - metalpool.k8s.cluster.reading
options:
  name:
    description: A pod, as C(name) or C(namespace/name). Without a namespace, it is looked for in all of them.
    type: str
  namespace:
    description: Where to look for pods. With O(manifests), the namespace to report for those that name none.
    type: str
  manifests:
    description:
      - A Kubernetes object, YAML text with any number of documents, or a list of either.
      - Pods, Deployments, ReplicaSets, ReplicationControllers, StatefulSets, DaemonSets, Jobs, CronJobs and custom
        resources with a C(spec.template.spec.containers) are judged. Other objects are passed over.
      - Set C(no_log) on the task if they hold Secrets.
    type: raw
"""

EXAMPLES = r"""
- name: Explain every Pending pod
  metalpool.k8s.placement_info:
  register: pending

- name: Judge manifests before applying them
  metalpool.k8s.placement_info:
    manifests: "{{ lookup('ansible.builtin.file', 'app.yml') }}"
  register: placed

- name: Stop if a workload fits no Node
  ansible.builtin.assert:
    that: placed.placements | selectattr('fits', 'eq', []) | length == 0
    fail_msg: "{{ placed.lines }}"
"""

RETURN = r"""
cluster:
  description: As RV(metalpool.k8s.node_state#module:cluster).
  returned: once the connection options are understood
  type: dict
lines:
  description: The explanation, for a person to read. Pods with the same answer share a paragraph.
  returned: success
  type: list
  elements: str
  sample: ["default/web: Pending, fits no Node", "  Not on worker1:", "    cordoned"]
placements:
  description: One for each pod or workload.
  returned: success
  type: list
  elements: dict
  contains:
    kind: {description: The object's kind., type: str, sample: Deployment}
    namespace: {description: Its namespace if it has one., type: str}
    name: {description: Its name., type: str}
    phase: {description: A pod's phase. V(null) for a manifest., type: str, sample: Pending}
    node: {description: The Node that a pod is scheduled to if any., type: str}
    message:
      description: For a Pending pod, what the scheduler says or, once it has a Node, what the kubelet says.
      type: str
      sample: "0/2 nodes are available: 2 Insufficient memory."
    fits:
      description: The Nodes from which no selector, affinity, taint or cordon keeps it.
      type: list
      elements: str
    excluded:
      description: The other Nodes, grouped by their obstacles. The groups with the fewest obstacles come first.
      type: list
      elements: dict
      contains:
        nodes: {description: The Nodes' names., type: list, elements: str}
        obstacles:
          description: All that rules these Nodes out.
          type: list
          elements: dict
          contains:
            kind:
              description: The kind of obstacle.
              type: str
              choices: [selector, affinity, taint, cordon, node_name]
            reason: {description: What is in the way., type: str, sample: the nodeSelector needs the label nodepool=gpu}
            fix: {description: What would remove it., type: str}
"""

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._kube.client import Client
from ..module_utils._kube.module import run_cluster_module
from ..module_utils._placement.run import explain_manifests, explain_pods


def perform(module: AnsibleModule, client: Client) -> dict[str, Any]:
    name, namespace = module.params["name"] or None, module.params["namespace"] or None
    if module.params["manifests"] is not None:
        return explain_manifests(client, [module.params["manifests"]], namespace)
    return explain_pods(client, name, namespace)


def main() -> None:
    options = {"name": {"type": "str"}, "namespace": {"type": "str"}, "manifests": {"type": "raw"}}
    run_cluster_module(options, perform, mutually_exclusive=[("name", "manifests")])


if __name__ == "__main__":
    main()
