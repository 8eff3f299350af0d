#!/usr/bin/python
# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: report
short_description: Report on the hardware, Nodes and pools of all the play's hosts
version_added: 0.1.0
description:
  - The action behind the role C(metalpool.k8s.report). It takes no options, and reads that role's variables.
  - It only reads the BMCs and the cluster. The files that it is asked for are written on the controller.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.cluster.action
requirements:
  - jmespath
  - sushy
attributes:
  check_mode:
    description: Returns the same report, and writes no file.
    support: full
  diff_mode:
    description: Shows no difference between an old file and the new one.
    support: none
"""

EXAMPLES = r"""
- name: Write the page, and fail if a server is degraded
  metalpool.k8s.report:
  vars:
    report_html: /srv/www/fleet.html
  run_once: true
  register: fleet
  failed_when: fleet is failed or fleet.totals.health_degraded > 0
"""

RETURN = r"""
table:
  description: The lines of the report, for a terminal.
  returned: success
  type: list
  elements: str
summary:
  description: The lines of the report as it is shown by default, cut to a size that does not grow with the fleet.
  returned: success
  type: list
  elements: str
attention:
  description:
    - The 100 worst troubles, worst first.
    - Each has the C(name), C(host), C(kind), C(level) and C(summary) of its entry in the JSON file.
  returned: success
  type: list
  elements: dict
totals:
  description: Counts over the play's hosts.
  returned: success
  type: dict
  contains:
    machines:
      description: The hosts of the play.
      type: int
    nodes:
      description: Those that have a Node.
      type: int
    health_degraded:
      description: Those whose BMC reports a fault.
      type: int
    security_degraded:
      description: Those whose BIOS differs from the baseline.
      type: int
    unreadable:
      description: Those whose BMC could not be read.
      type: int
    firmware_drift:
      description: The server models within which the BIOS or the BMC's firmware differs.
      type: int
    pending:
      description: The Nodes with changes that are still to be made, held ones included.
      type: int
    held:
      description: The Nodes with a change that a guard holds.
      type: int
    maintenance:
      description: The Nodes that are out for maintenance.
      type: int
"""
