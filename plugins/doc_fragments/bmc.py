# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  username:
    description:
      - The BMC account. It needs no privilege beyond logging in.
      - Defaults to E(BMC_USERNAME) in the environment.
    type: str
  password:
    description:
      - The account's password. Quote one that YAML would take for a number or a boolean.
      - Defaults to E(BMC_PASSWORD) in the environment.
    type: raw
  ca_path:
    description: A PEM file, or a hashed directory, with the CAs to trust in place of the system's.
    type: path
  fingerprint:
    description:
      - The SHA-256 fingerprint of the BMC's certificate, with or without colons. Only that certificate is accepted,
        whatever O(ca_path) and O(validate_certs) say.
      - The error for an untrusted certificate shows its fingerprint.
    type: str
  trust_file:
    description:
      - The file on the controller in which the playbook C(metalpool.k8s.trust) has recorded fingerprints. A server
        without a O(fingerprint) gets the one recorded for its name, or else for its address.
      - By default, the file that the playbooks use, but only for a server with neither O(ca_path) nor
        O(validate_certs=false).
    type: path
  validate_certs:
    description: If V(false), the password goes to whoever answers at the address. Prefer O(fingerprint).
    type: bool
    default: true
  proxy:
    description:
      - The URL of an C(http), C(socks5) or C(socks5h) proxy, with credentials if it needs them. With C(socks5h) and
        C(http) the proxy resolves names.
      - Proxy variables in the environment are ignored.
    type: str
  system:
    description: The Id of the System to read, on a BMC that manages several hosts.
    type: str
  timeout:
    description: The most seconds to spend on one server, from connecting to logging out.
    type: float
    default: 60
  health_components:
    description: The components that decide C(health.status). All of them by default.
    type: list
    elements: str
    choices: [bios, fans, temperatures, battery, processors, memory, network, storage]
  security_baseline:
    description:
      - BIOS settings and their wanted values, which decide C(security.status). It replaces the default, which wants
        C(SecureBootStatus), C(UefiShellScriptVerification) and C(ProcAes) enabled, C(AssetTagProtection) locked and
        C(UefiShellStartup) disabled.
      - C(SecureBootStatus) and C(ProcAes) are also understood on servers that name them otherwise.
    type: dict
  sections:
    description:
      - What to read besides the vendor, model, serial number, UUID and power state. Fewer sections take fewer requests.
      - The facts of the other sections are V(null) or V(Unknown).
    type: list
    elements: str
    choices: [health, security, hardware]
    default: [health, security, hardware]
attributes:
  check_mode:
    description: Can run in check mode.
    support: full
    details: It only reads.
  diff_mode:
    description: Returns what has changed, in diff mode.
    support: N/A
    details: It changes nothing.
  action_group:
    description: Takes its defaults from C(group/metalpool.k8s.bmc) in C(module_defaults).
    support: full
    membership: [metalpool.k8s.bmc, metalpool.k8s.all]
"""

    READING = r"""
options: {}
requirements:
  - sushy >= 5.14
  - proliantutils, for iLO 4
  - PySocks, for a SOCKS5 proxy
notes:
  - Reads iLO 4 to 7 and standard Redfish. Apart from opening and closing its session, it changes nothing on a BMC.
"""
