#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: maintenance
short_description: Take the play's servers out for maintenance, and bring them back
version_added: 0.2.0
description:
  - The action behind the role C(metalpool.k8s.maintenance), and behind the playbooks C(maintenance_start),
    C(maintenance_end), C(reboot) and C(harden). Use one of those.
  - It talks to the BMCs and the cluster from the controller, and logs in to no host.
author: The metalpool.k8s maintainers
attributes:
  check_mode:
    description: Shows the order, the pods that would move, the BIOS changes and every refusal.
    support: full
  diff_mode:
    description: Shows the BIOS changes.
    support: partial
    details: The table shows the rest.
requirements:
  - jmespath
  - kubernetes
  - sushy
"""

EXAMPLES = r"""
- name: Take the server out
  ansible.builtin.import_role:
    name: metalpool.k8s.maintenance
    tasks_from: start
"""

RETURN = r"""
nodes:
  description: By the name of each host's Node, what happened to it.
  returned: success
  type: dict
  contains:
    host:
      description: Its host in the inventory.
      type: str
    result:
      description: The word in the table, such as V(out), V(back), V(rebooted), V(skipped), V(refused) or V(failed).
      type: str
    changed:
      description: Whether the Node was written to, or would be.
      type: bool
    out:
      description: Whether it is out now.
      type: bool
    pods:
      description: The pods that were evicted, or would be, each as C(namespace/name).
      type: list
      elements: str
    bios:
      description: By setting, its value C(before) and C(after).
      type: dict
table:
  description: The lines of a table of the servers.
  returned: success
  type: list
  elements: str
failures:
  description: Each refusal and failure, with the next command. The role fails with these.
  returned: success
  type: list
  elements: str
"""
