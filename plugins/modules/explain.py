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
  - It takes no options. It reads the playbook's variables, such as C(explain_pod) and C(explain_namespace).
author: The metalpool.k8s maintainers
requirements:
  - kubernetes
attributes:
  action:
    description: Runs on the controller, and logs in to no host.
    support: full
  check_mode:
    description: Only reads, so it does the same in check mode.
    support: full
  diff_mode:
    description: Changes nothing, so there is no difference to show.
    support: N/A
    details: This action does not modify state.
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
