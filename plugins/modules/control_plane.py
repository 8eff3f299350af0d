#!/usr/bin/python
# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: control_plane
short_description: Open or close the control plane to ordinary pods
version_added: 0.1.0
description:
  - The action behind the role C(metalpool.k8s.control_plane), which is the way to use it.
  - It takes no options. It reads the role's variables, on which all hosts of the inventory must agree.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.cluster.action
attributes:
  check_mode:
    description: Can say what it would change, with read access alone.
    support: full
  diff_mode:
    description: Shows each Node's taints before and after.
    support: full
"""

EXAMPLES = r"""
- name: Close the control plane once a worker has joined
  metalpool.k8s.control_plane:
  vars:
    control_plane_workloads: auto
"""

RETURN = r"""
lines:
  description: Each change with its reason, then the state of the control plane.
  returned: once the cluster has been read, or when there is nothing to do
  type: list
  elements: str
  sample: ["The control plane is closed to ordinary pods (auto: worker1 can take ordinary pods)"]
changed_nodes:
  description: The Nodes that were written.
  returned: with RV(lines)
  type: list
  elements: str
  sample: [control1]
planned:
  description: In check mode, the C(labels) and C(taints) of each Node that this task or an earlier play would change.
  returned: with RV(lines)
  type: dict
evicted:
  description: The pods that were evicted.
  returned: with RV(lines)
  type: list
  elements: str
  sample: [default/web-5d9c7b6f4-x2k8p]
"""
