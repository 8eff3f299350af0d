#!/usr/bin/python
# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: flink
short_description: Install the Flink operator and its deployments onto their pools
version_added: 0.1.0
description:
  - The action behind the role C(metalpool.k8s.flink), which is the way to use it.
  - It takes no options. It reads the role's variables, on which all hosts of the inventory must agree.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.charts
"""

EXAMPLES = r"""
- name: Install the operator, and bound what a deployment may ask of it
  metalpool.k8s.flink:
  vars:
    flink_operator_version: 1.15.0
    flink_operator_pool: services
    flink_limits:
      kubernetes.operator.deployment.readiness.timeout: {max: 10 min}
"""

RETURN = r"""
lines:
  description: What was done to the operator and why, where its pods are, and what became of each deployment.
  returned: once the cluster has been read, or when there is nothing to do
  type: list
  elements: str
  sample: ["create FlinkDeployment orders in flink"]
releases:
  description: The operator's release, as in RV(metalpool.k8s.chart#module:releases).
  returned: with RV(lines)
  type: dict
"""
