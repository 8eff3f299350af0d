#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: fleet
short_description: Bring the Nodes of all the play's hosts in line with their hardware and the inventory
version_added: 0.1.0
description:
  - The action behind the role C(metalpool.k8s.nodes), whose variables it reads for every host of the play.
    Use the role, or M(metalpool.k8s.node_state) to give everything as options.
  - It reads the BMCs and talks to the cluster from the controller, and logs in to no host.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.changes
requirements:
  - jmespath
  - kubernetes
  - sushy
"""

EXAMPLES = r"""
- name: Bring the Nodes in line, and decide for yourself what fails the play
  metalpool.k8s.fleet:
  run_once: true
  register: result
"""

RETURN = r"""
nodes:
  description: As RV(metalpool.k8s.node_state#module:nodes).
  returned: success
  type: dict
unreadable:
  description: The cause and the remedy for each host whose BMC could not be read.
  returned: success
  type: dict
table:
  description: The lines of a table of the Nodes and their changes.
  returned: success
  type: list
  elements: str
digest:
  description: As RV(metalpool.k8s.node_state#module:digest).
  returned: success
  type: str
planned:
  description: In check mode, the C(labels), C(taints) and C(cordoned) that each changed Node would have.
  returned: success
  type: dict
failures:
  description:
    - What went wrong once the input had been accepted, such as a held change or an unreadable BMC.
    - The action leaves it to its caller to fail with these.
  returned: success
  type: list
  elements: str
"""
