#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: bmc_power
short_description: Shut down, power on or reboot one server through its BMC, or light its locator LED
version_added: 0.2.0
description:
  - It asks the operating system to shut down, and never cuts the power unless O(force) or O(state=forced_off) says so.
  - It knows nothing of the cluster. For a Node, the playbook C(metalpool.k8s.reboot) drains it first.
  - With neither O(state) nor O(locator), it only reads.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.bmc.changing
options:
  state:
    description:
      - V(powered_off) shuts the server down gracefully, and V(forced_off) cuts its power at once.
      - V(rebooted) shuts it down, sees it Off, and powers it on. A server that is off is only powered on.
    type: str
    choices: [powered_on, powered_off, forced_off, rebooted]
  force:
    description: Cuts the power of a server that is still on after O(shutdown_timeout).
    type: bool
    default: false
  shutdown_timeout:
    description: How long the server may take to be Off, in seconds or as in V(5m).
    type: str
    default: 10m
  boot_timeout:
    description: How long it may take to be On and past its power-on test. Some BMCs do not show that test.
    type: str
    default: 20m
  locator:
    description: Whether the locator LED is lit. It is set before the power is.
    type: bool
  privileges:
    description: Also asks the BMC what the account may not do, for RV(machine.missing_privileges).
    type: bool
    default: false
notes:
  - An iLO 4 shuts down only by its power button, which also turns a server on. A task presses it once, and only while
    the server is On. Do not repeat the task while the server is shutting down.
seealso:
  - module: metalpool.k8s.bmc_bios
"""

EXAMPLES = r"""
- name: Reboot this host's server, with the BMC settings of the inventory
  metalpool.k8s.bmc_power:
    state: rebooted

- name: Shut a server down, provided that it is the right one, and light its LED
  metalpool.k8s.bmc_power:
    address: ilo1.example.com
    admin_username: operator
    admin_password: "{{ vault_bmc_admin_password }}"
    uuid: 30373237-3132-4753-4834-3439574e4c33
    state: powered_off
    locator: true
  delegate_to: localhost
"""

RETURN = r"""
machine:
  description: The server as it was last seen. With O(wait=false) or in check mode, that is before the change.
  returned: when the BMC has answered
  type: dict
  contains:
    power: {description: 'The power state, such as V(On) or V(Off).', type: str}
    in_post: {description: Whether the BMC shows the server in its power-on test., type: bool}
    uuid: {description: 'The system UUID, in lower case.', type: str}
    serial: {description: The serial number., type: str}
    locator: {description: Whether the locator LED is lit. V(null) if the BMC shows none., type: bool}
    shutdown_toggles: {description: Whether the only graceful way to shut down is the power button., type: bool}
    missing_privileges:
      description: With O(privileges), what the account is known to lack for C(power), C(bios) and C(locator).
      type: dict
      sample: {locator: iLOConfigPriv}
kind:
  description: The kind of error. V(wrong_server), V(privilege), V(refused), or as in M(metalpool.k8s.hardware_info).
  returned: when the server did not do as it was asked
  type: str
"""

from ..module_utils._bmc.control.module import run_control_module
from ..module_utils._bmc.control.tasks import POWER


def main() -> None:
    run_control_module(POWER)


if __name__ == "__main__":
    main()
