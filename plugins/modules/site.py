#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: site
short_description: Plan the Nodes, the control plane and the charts, and then write them
version_added: 0.2.0
description:
  - The action behind the playbook C(metalpool.k8s.site), which is the way to use it.
  - It takes no options. It reads the variables of the roles C(nodes), C(control_plane), C(node_sitter), C(stackable)
    and C(flink), and checks all of them before its first write.
  - The parts after the first run only if localhost is among the play's hosts.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.charts
"""

EXAMPLES = r"""
- name: Plan the whole site
  hosts: localhost:all
  gather_facts: false
  tasks:
    - name: Find out what would change
      metalpool.k8s.site:
      check_mode: true
      run_once: true
      register: site_result
"""

RETURN = r"""
digest:
  description: Stands for the whole plan. A run that gets it as C(metalpool_apply_digest) writes no other.
  returned: if every part could be planned
  type: str
approve:
  description: The Nodes that the plan lets past the guards.
  returned: always
  type: list
  elements: str
summary:
  description: The lines that each part has printed, and the changes that wait for approval.
  returned: always
  type: list
  elements: str
parts:
  description: For each part that ran, by the name of its role, what that role would register.
  returned: always
  type: dict
planned:
  description: As RV(metalpool.k8s.fleet#module:planned).
  returned: always
  type: dict
failures:
  description: What went wrong without stopping the run, such as a held change. It is for the caller to fail with these.
  returned: if there are any
  type: list
  elements: str
"""
