#!/usr/bin/python
# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: explain
short_description: Say why pods are Pending
version_added: 0.1.0
description:
  - The action behind the playbook C(metalpool.k8s.explain). In your own tasks, use M(metalpool.k8s.placement_info).
  - It takes no options. It reads the playbook's variables, such as C(explain_pod), C(explain_namespace) and
    C(metalpool_cluster).
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.cluster.action
  - metalpool.k8s.cluster.reading
"""

EXAMPLES = r"""
- name: Explain one pod
  metalpool.k8s.explain:
  vars:
    explain_pod: monitoring/prometheus-0
  register: explained
"""

RETURN = r"""
lines:
  description: The explanation, for a person to read.
  returned: success
  type: list
  elements: str
"""
