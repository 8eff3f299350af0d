#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: trust
short_description: Record the certificate fingerprints of the BMCs of all the play's hosts
version_added: 0.1.0
description:
  - The action behind the role C(metalpool.k8s.trust), whose variables it reads for every host of the play.
    Use the role, or M(metalpool.k8s.bmc_certificate_info) to give everything as options.
  - It sends no credential to a BMC, and does not talk to the cluster.
author: The metalpool.k8s maintainers
attributes:
  check_mode:
    description: Asks the BMCs for their certificates, and writes no file.
    support: full
  diff_mode:
    description: Shows the file of fingerprints before and after.
    support: full
"""

EXAMPLES = r"""
- name: Record new fingerprints, and decide for yourself what fails the play
  metalpool.k8s.trust:
  run_once: true
  register: result
"""

RETURN = r"""
path:
  description: The file of fingerprints.
  returned: success
  type: str
hosts:
  description:
    - For each host with a BMC, its C(address), the C(fingerprint) that it shows, and a C(state).
    - The states are V(new), V(known), V(accepted), V(changed) and V(unreadable). The last two leave the file as it was.
  returned: success
  type: dict
table:
  description: The lines of a table of the BMCs that are not V(known), and a summary.
  returned: success
  type: list
  elements: str
failures:
  description: The changed and the unreadable BMCs, in words. The action leaves it to its caller to fail with these.
  returned: success
  type: list
  elements: str
"""
