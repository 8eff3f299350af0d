#!/usr/bin/python
# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: bmc_facts
short_description: Gather one server's health, security and hardware facts from its BMC
version_added: 0.1.0
description:
  - Sets C(ansible_facts.bmc_hardware), and fails if the BMC cannot be read.
  - For a fleet, M(metalpool.k8s.hardware_info) is much faster, and stops trying a wrong password.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.bmc
  - metalpool.k8s.bmc.reading
options:
  address:
    description: The BMC, as C(host), C(host:port), an IPv6 address or an https URL.
    type: str
    required: true
  name:
    description:
      - The host under which O(trust_file) has this BMC.
      - By default, the task's host if O(address) is its C(bmc_address), or else the host recorded at O(address).
    type: str
attributes:
  facts:
    description: Returns an C(ansible_facts) dictionary that updates the host's facts.
    support: full
seealso:
  - module: metalpool.k8s.hardware_info
"""

EXAMPLES = r"""
- name: Gather facts from this host's iLO
  metalpool.k8s.bmc_facts:
    address: "{{ bmc_address }}"
    username: monitor
    password: "{{ vault_bmc_password }}"
    ca_path: /etc/pki/ilo-ca.pem
  delegate_to: localhost

- name: Go on only with healthy hardware
  ansible.builtin.assert:
    that: ansible_facts.bmc_hardware.health.status == "OK"
    fail_msg: "{{ ansible_facts.bmc_hardware.health.findings | map(attribute='message') | join('; ') }}"
"""

RETURN = r"""
kind:
  description: The kind of error, as in M(metalpool.k8s.hardware_info).
  returned: when the BMC cannot be read
  type: str
  sample: tls
ansible_facts:
  description: Facts to add to the host.
  returned: success
  type: dict
  contains:
    bmc_hardware:
      description:
        - Every key is always present. What could not be read is V(null).
        - A count is V(null), never too low, when part of its evidence cannot be read.
      type: dict
      contains:
        vendor: {description: The server's maker., type: str, sample: HPE}
        model: {description: The server's model., type: str, sample: ProLiant DL380 Gen11}
        serial: {description: The serial number., type: str}
        uuid: {description: The system UUID in lower case., type: str}
        power_state: {description: The power state., type: str, sample: "On"}
        bmc:
          description: The BMC's C(model) and C(firmware), and an iLO's C(generation).
          type: dict
          sample: {model: iLO 5, generation: 5, firmware: "2.72"}
        bios:
          description: The BIOS C(version).
          type: dict
          sample: {version: U30 v2.80 (01/25/2024)}
        cpu:
          description:
            - The C(architecture), the number of C(sockets), and the C(cores) and C(threads) of all of them.
            - C(virtualization) and C(iommu) are BIOS switches, for which V(Auto) gives V(null).
          type: dict
          sample: {architecture: amd64, sockets: 2, cores: 32, threads: 64, virtualization: true, iommu: true}
        memory:
          description: Volatile memory in C(gib), and persistent memory in C(persistent_gib).
          type: dict
          sample: {gib: 512, persistent_gib: 0}
        gpu:
          description:
            - The C(count) of GPUs and their distinct C(models). Those of a baseboard count. The BMC's video chip and a
              CPU's integrated graphics do not.
            - They are V(null) if an Intel chip could be either kind.
          type: dict
          sample: {count: 2, models: [NVIDIA H100 NVL]}
        storage:
          description:
            - The number of C(hdd), C(ssd) and C(nvme) drives, and the C(raid_levels) in use. An NVMe drive is not also
              an C(ssd). They are V(null) if the BMC sees no controller.
            - C(raid_levels) is V(null) if a volume has only an ambiguous type, such as V(StripedWithParity).
          type: dict
          sample: {hdd: 0, ssd: 2, nvme: 4, raid_levels: [RAID1]}
        network:
          description: C(sriov) says whether the BIOS enables SR-IOV.
          type: dict
          sample: {sriov: true}
        health:
          description: The verdict on the server's parts.
          type: dict
          contains:
            status: {description: The verdict., type: str, choices: [OK, Degraded, Unknown]}
            findings:
              description: What is at fault, and what could not be read.
              type: list
              elements: dict
              sample:
                - component: storage
                  status: Critical
                  part: drive in box 1 bay 3
                  message: "storage Critical: drive in box 1 bay 3"
            system:
              description: The BMC's own verdict, which also covers other parts such as power supplies.
              type: str
              choices: [OK, Warning, Critical]
            components:
              description: V(OK), V(Warning), V(Critical) or V(null) for each choice of O(health_components).
              type: dict
        security:
          description: The verdict on the BIOS settings.
          type: dict
          contains:
            status: {description: The verdict., type: str, choices: [OK, Degraded, Unknown]}
            findings:
              description: The settings that differ from the baseline, and those that could not be read.
              type: list
              elements: dict
              sample:
                - setting: SecureBootStatus
                  value: Disabled
                  wanted: Enabled
                  message: SecureBootStatus is Disabled, wanted Enabled
            skipped:
              description: The baseline's settings that this iLO generation lacks.
              type: list
              elements: str
            secure_boot: {description: Whether Secure Boot is in force., type: bool}
            tpm: {description: Whether a TPM is present and enabled., type: bool}
"""

import os

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._bmc.arguments import common_arguments, withdraw_logins
from ..module_utils._bmc.fleet import read_servers
from ..module_utils._bmc.settings import InvalidServerError, parse_server


def main() -> None:
    module = AnsibleModule(
        argument_spec={**common_arguments(), "address": {"type": "str", "required": True}, "name": {"type": "str"}},
        supports_check_mode=True,
    )
    options = dict(module.params)
    withdraw_logins(module)
    try:
        server = parse_server(options["name"] or "HOST", options, os.environ)
    except InvalidServerError as error:
        module.fail_json(msg=str(error))
    readings = read_servers([server], sections=options["sections"])
    if failure := readings.errors.get(server.name):
        module.fail_json(msg=failure.message, kind=failure.kind)
    module.exit_json(changed=False, ansible_facts={"bmc_hardware": readings.servers[server.name]})


if __name__ == "__main__":
    main()
