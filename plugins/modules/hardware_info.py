#!/usr/bin/python
# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: hardware_info
short_description: Read health, security and hardware facts from many BMCs at once
version_added: 0.1.0
description:
  - Reads all the given servers in parallel, so run it once for a fleet, not once for each host.
  - A server that cannot be read is listed in RV(errors), and doesn't fail the task.
  - When three BMCs have refused a username and password and none has accepted them, they are not tried on the rest.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.bmc
  - metalpool.k8s.bmc.reading
  - metalpool.k8s.bmc.servers
options:
  ca_files:
    description:
      - CA files that are not on the machine where the task runs, as a mapping of each O(ca_path) to its PEM text.
    type: dict
    default: {}
seealso:
  - module: metalpool.k8s.bmc_facts
"""

EXAMPLES = r"""
- name: Read two servers
  metalpool.k8s.hardware_info:
    username: monitor
    password: "{{ vault_bmc_password }}"
    ca_path: /etc/pki/ilo-ca.pem
    servers:
      - name: worker1
        address: ilo1.example.com
      - name: worker2
        address: ilo2.example.com
        fingerprint: "{{ worker2_fingerprint }}"
  register: fleet

- name: Read only health, through a proxy, and leave the spare ports out of the verdict
  metalpool.k8s.hardware_info:
    servers: "{{ rack_servers }}"
    proxy: socks5h://bastion.example.com:1080
    sections: [health]
    spare_ports: ["port 2 of *"]
  register: fleet
  failed_when: fleet.errors | length > 0
"""

RETURN = r"""
servers:
  description:
    - The facts of each server that was read, by name.
    - They have the shape of C(ansible_facts.bmc_hardware) in M(metalpool.k8s.bmc_facts).
  returned: success
  type: dict
  sample:
    worker1:
      vendor: HPE
      model: ProLiant DL380 Gen11
      memory: {gib: 512, persistent_gib: 0}
errors:
  description:
    - For each server that was not read, by name, the C(kind) of error and a C(message) with the cause and the remedy.
    - The kinds are V(unreachable), V(timeout), V(tls), V(proxy), V(auth), V(auth_skipped), V(busy), V(protocol),
      V(system), V(dependency), V(cancelled) and V(internal).
  returned: success
  type: dict
  sample:
    worker2:
      kind: auth
      message: ilo2.example.com:443 refused the login (HTTP 401).
"""

import os
from dataclasses import asdict
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._bmc.arguments import fleet_arguments, parse_fleet
from ..module_utils._bmc.ca_files import unpacked
from ..module_utils._bmc.fleet import read_servers
from ..module_utils._bmc.settings import SERVER_OPTIONS, Server, parse_server


def main() -> None:
    arguments = {**fleet_arguments(*SERVER_OPTIONS), "ca_files": {"type": "dict", "default": {}}}
    module = AnsibleModule(arguments, supports_check_mode=True)
    with unpacked(module.params["ca_files"]) as paths:

        def parse(name: str, options: dict[str, Any]) -> Server:
            ca_path = paths.get(options["ca_path"], options["ca_path"])
            return parse_server(name, options | {"ca_path": ca_path}, os.environ)

        servers = parse_fleet(module, parse)
        readings = read_servers(servers, workers=module.params["workers"], sections=module.params["sections"])
    module.exit_json(changed=False, **asdict(readings))


if __name__ == "__main__":
    main()
