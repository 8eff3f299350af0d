#!/usr/bin/python
# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: stackable
short_description: Install Stackable's operators and products onto their pools
version_added: 0.1.0
description:
  - The action behind the role C(metalpool.k8s.stackable), which is the way to use it.
  - It takes no options. It reads the role's variables, on which all hosts of the inventory must agree.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.charts
"""

EXAMPLES = r"""
- name: Install the NiFi operator, with commons, secret and listener
  metalpool.k8s.stackable:
  vars:
    stackable_release: 26.3.0
    stackable_operators: [nifi]
    stackable_operators_pool: stackable-operators
    stackable_workload_pools: [stackable-workloads]
"""

RETURN = r"""
lines:
  description: What was done to each operator and why, where its pods are, and which products were written.
  returned: once the cluster has been read, or when there is nothing to do
  type: list
  elements: str
  sample: ["stackable-operators/nifi-operator: install nifi-operator 26.3.0", "create NifiCluster flows in default"]
releases:
  description: The operators' releases, as in RV(metalpool.k8s.chart#module:releases).
  returned: with RV(lines)
  type: dict
"""
