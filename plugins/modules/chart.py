#!/usr/bin/python
# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: chart
short_description: Install a Helm chart onto pools, having proved that its pods land there
version_added: 0.1.0
description:
  - The action behind the role C(metalpool.k8s.chart), which is the way to use it.
  - It takes no options. It reads the role's variables.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.charts
"""

EXAMPLES = r"""
- name: Install a chart onto the pool services
  metalpool.k8s.chart:
  vars:
    chart_name: web
    chart_source: oci://registry.example.com/charts
    chart_pools: [services]
"""

RETURN = r"""
lines:
  description: Each change with its reason, then where the pods are.
  returned: once the cluster has been read, or when there is nothing to do
  type: list
  elements: str
  sample: ["web/web: upgrade web 1.1.0 (1.0.0 → 1.1.0)", "Deployment web runs on worker1"]
releases:
  description:
    - For each release's name, its C(namespace), its C(version) and the C(action) taken, if any.
    - C(drift) says what people have edited in its objects. With C(metalpool_repair_drift), that has been put back.
    - After a run that waited, C(workloads) has the Nodes of each workload's pods.
  returned: with RV(lines)
  type: dict
  sample: {web: {namespace: web, version: 1.1.0, action: upgrade, drift: [], workloads: {Deployment web: [worker1]}}}
"""
