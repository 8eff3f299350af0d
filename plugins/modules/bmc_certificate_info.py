#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: bmc_certificate_info
short_description: Get the certificate fingerprints of many BMCs at once
version_added: 0.1.0
description:
  - Makes one TLS handshake with each BMC, in parallel, and sends it no request and no credential.
  - It verifies nothing. The playbook C(metalpool.k8s.trust) records these fingerprints, and notices when one changes.
  - A BMC that shows no certificate is listed in RV(errors), and doesn't fail the task.
  - It takes all the options of its action group, but uses only O(proxy) and O(timeout) of them.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.bmc
  - metalpool.k8s.bmc.endpoints
requirements:
  - PySocks, for a SOCKS5 proxy
"""

EXAMPLES = r"""
- name: See which certificate an iLO shows
  metalpool.k8s.bmc_certificate_info:
    servers:
      - name: worker1
        address: ilo1.example.com
  register: certificates
"""

RETURN = r"""
servers:
  description: For each server that showed a certificate, by name, its SHA-256 C(fingerprint).
  returned: success
  type: dict
errors:
  description: As RV(metalpool.k8s.hardware_info#module:errors).
  returned: success
  type: dict
"""

from dataclasses import asdict

from ansible.module_utils.basic import AnsibleModule

from ..module_utils._bmc.arguments import fleet_arguments, parse_fleet
from ..module_utils._bmc.certificates import read_certificates
from ..module_utils._bmc.settings import Endpoint, parse_options


def main() -> None:
    module = AnsibleModule(fleet_arguments("proxy", "timeout"), supports_check_mode=True)
    endpoints = parse_fleet(module, lambda name, options: parse_options(Endpoint, name, options, {}))
    readings = read_certificates(endpoints, workers=module.params["workers"])
    module.exit_json(changed=False, **asdict(readings))


if __name__ == "__main__":
    main()
