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
        # `make docs` writes the rest, from the declarations in plugins/.
        vendor: {description: The server's maker., type: str}
        model: {description: The server's model., type: str}
        serial: {description: The serial number., type: str}
        uuid: {description: 'The system UUID, in lower case.', type: str}
        power_state: {description: 'The power state, such as V(On).', type: str}
        bmc:
          description: The BMC itself.
          type: dict
          contains:
            model: {description: 'Its model, such as V(iLO 5).', type: str}
            generation: {description: An iLO's generation., type: int}
            firmware: {description: Its firmware's version., type: str}
        bios:
          description: The BIOS.
          type: dict
          contains:
            version: {description: Its version., type: str}
        cpu:
          description: The processors.
          type: dict
          contains:
            architecture: {description: 'As Kubernetes spells it, such as V(amd64).', type: str}
            sockets: {description: How many there are., type: int}
            cores: {description: The installed cores of all of them., type: int}
            enabled_cores: {description: 'Those of the cores that the BIOS leaves on, where the BMC says.',
              type: int}
            threads: {description: The threads of all of them., type: int}
            virtualization: {description: 'The BIOS switch, for which V(Auto) gives V(null).', type: bool}
            iommu: {description: 'The BIOS switch, for which V(Auto) gives V(null).', type: bool}
        memory:
          description: The memory.
          type: dict
          contains:
            gib: {description: Volatile memory., type: int}
            persistent_gib: {description: Persistent memory., type: int}
        gpu:
          description: The GPUs, a baseboard's too, but not the BMC's video chip or integrated graphics.
          type: dict
          contains:
            count: {description: How many there are. V(null) if an Intel chip could be integrated graphics
                too., type: int}
            models: {description: Their distinct models. V(null) for such an Intel chip too., type: list,
              elements: str}
        storage:
          description: The drives. Their facts are V(null) if the BMC sees no controller.
          type: dict
          contains:
            hdd: {description: The number of hard disks., type: int}
            ssd: {description: 'The number of SSDs, without NVMe drives.', type: int}
            nvme: {description: The number of NVMe drives., type: int}
            raid_levels: {description: Those in use. V(null) for a type such as V(StripedWithParity).,
              type: list, elements: str}
        network:
          description: The network.
          type: dict
          contains:
            sriov: {description: Whether the BIOS enables SR-IOV., type: bool}
        health:
          description: The verdict on the server's parts.
          type: dict
          contains:
            status:
              description: The verdict.
              type: str
              choices: [OK, Degraded, Unknown]
            findings:
              description: What is at fault, with the place and the numbers of each part, and what could
                not be read.
              type: list
              elements: dict
              sample:
                - {component: power, status: Critical, part: power supply in bay 2, message: 'power Critical:
                    power supply in bay 2 (spare part 866793-001)', location: bay 2, model: 865438-B21,
                  part_number: null, spare_part_number: 866793-001, serial: 5WBYE0EXAMPLE}
            system:
              description: The BMC's own verdict on the host system.
              type: str
              choices: [OK, Warning, Critical]
            components:
              description: 'Each component''s health: V(OK), V(Warning), V(Critical) or V(null).'
              type: dict
              sample: {bios: OK, fans: OK, temperatures: OK, battery: OK, processors: OK, memory: OK,
                network: OK, storage: OK, power: OK, system: OK}
        security:
          description: The verdict on the BIOS settings.
          type: dict
          contains:
            status:
              description: The verdict.
              type: str
              choices: [OK, Degraded, Unknown]
            findings:
              description: The settings that differ from the baseline, or are unknown.
              type: list
              elements: dict
              sample:
                - {setting: SecureBootStatus, value: Disabled, wanted: Enabled, message: 'SecureBootStatus
                    is Disabled, wanted Enabled'}
            skipped: {description: The baseline's settings that do not apply to this server., type: list,
              elements: str}
            secure_boot: {description: 'Whether Secure Boot is in force, which in SetupMode it is not.',
              type: bool}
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
