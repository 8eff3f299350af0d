#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: fail_host
short_description: Fail a host that one of the roles has found at fault
version_added: 0.2.0
description:
  - The roles and playbooks end with this action when something went wrong. It is of no use in other tasks.
  - It takes no options. It prints the failure once, as plain text, and gives each host one line.
author: The metalpool.k8s maintainers
"""

EXAMPLES = r"""
- name: Keep the Nodes in line, and fail the hosts at fault
  ansible.builtin.import_role:
    name: metalpool.k8s.nodes
"""

RETURN = r"""
msg:
  description: What is wrong with this host, in a few words.
  returned: always
  type: str
"""
