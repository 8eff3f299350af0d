#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: bmc_bios
short_description: Set one server's BIOS to a baseline, from its next boot on
version_added: 0.2.0
description:
  - Leaves the settings of O(security_baseline) that differ pending, so that one reboot applies all. It never reboots.
  - It sets nothing if a setting is unknown, read-only or given a value that the BIOS does not offer, if Secure Boot is
    wanted in SetupMode or legacy boot, or if somebody else's settings or jobs are pending.
  - A BIOS can report success and ignore a setting, so use O(state=compared) after the reboot.
  - For Nodes, the playbook C(metalpool.k8s.harden) does all of that, and drains them first.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.bmc.changing
options:
  state:
    description: V(compared) only reads, and returns its refusals instead of failing.
    type: str
    choices: [staged, compared]
    default: staged
seealso:
  - module: metalpool.k8s.bmc_power
"""

EXAMPLES = r"""
- name: Turn SR-IOV on in this host's BIOS
  metalpool.k8s.bmc_bios:
    security_baseline: {Sriov: Enabled}
  register: staged

- name: Reboot if that is needed
  metalpool.k8s.bmc_power:
    state: rebooted
  when: staged.reboot_required

- name: See that it took
  metalpool.k8s.bmc_bios:
    security_baseline: {Sriov: Enabled}
    state: compared
  register: compared
  until: not compared.bios.changes and not compared.bios.refusals
  retries: 30
  delay: 20
"""

RETURN = r"""
reboot_required:
  description: Whether the settings wait for a reboot, also if an earlier task left them pending.
  returned: success
  type: bool
bios:
  description: How the BIOS stands against the baseline.
  returned: success
  type: dict
  contains:
    changes:
      description:
        - The settings that differ now. C(pending) is what the next boot would make of one, if anything else.
        - C(attribute) and C(value) are as this BIOS spells them. Secure Boot's own switch has no C(attribute).
      type: list
      elements: dict
      sample: [{setting: Sriov, current: Disabled, wanted: Enabled, pending: Enabled, attribute: Sriov, value: Enabled}]
    refusals: {description: 'Why the baseline cannot be set, and what would help.', type: list, elements: str}
    others: {description: The settings and jobs that somebody else has left pending., type: list, elements: str}
    is_staged: {description: 'Whether there are changes, and the next boot applies them all.', type: bool}
machine:
  description: As RV(metalpool.k8s.bmc_power#module:machine).
  returned: when the BMC has answered
  type: dict
kind:
  description: As RV(metalpool.k8s.bmc_power#module:kind).
  returned: when the server did not do as it was asked
  type: str
"""

from ..module_utils._bmc.control.module import run_control_module
from ..module_utils._bmc.control.tasks import BIOS


def main() -> None:
    run_control_module(BIOS)


if __name__ == "__main__":
    main()
