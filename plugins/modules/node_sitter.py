#!/usr/bin/python
# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: node_sitter
short_description: Install node-sitter onto the preemptible pool
version_added: 0.1.0
description:
  - The action behind the role C(metalpool.k8s.node_sitter), which is the way to use it.
  - It takes no options. It reads the role's variables, on which all hosts of the inventory must agree.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.charts
"""

EXAMPLES = r"""
- name: Configure each preemptible Node before workloads start on it
  metalpool.k8s.node_sitter:
  vars:
    node_sitter_pool: preemptible
    node_sitter_startup_taint: node-sitter
"""

RETURN = r"""
lines:
  description: What was done and why, where the pods are, and which Nodes still wait.
  returned: once the cluster has been read, or when there is nothing to do
  type: list
  elements: str
  sample: ["node-sitter/node-sitter: install node-sitter 0.1.6", "Waiting for node-sitter to be lifted: no Node"]
releases:
  description: The release, as in RV(metalpool.k8s.chart#module:releases).
  returned: with RV(lines)
  type: dict
waiting:
  description: The Nodes that still have the start-up taint, in the pool or not.
  returned: once the chart has passed its checks
  type: list
  elements: str
  sample: [spot3]
"""
