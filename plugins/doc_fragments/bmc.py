# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The options of the modules that talk to BMCs."""

from __future__ import annotations

from typing import Any

from ..module_utils._bmc.arguments import common_arguments, fleet_arguments
from ..module_utils._bmc.control.module import TARGET_ARGUMENTS
from ..module_utils._bmc.settings import ADDRESS, SERVER_OPTIONS, WORKERS, AdminLogin
from ..module_utils._common.variables import declared
from ..plugin_utils._docs import described, documented, fragment, in_group

_OWN = {
    "trust_file": "The file on the controller in which the playbook C(metalpool.k8s.trust) has recorded fingerprints. "
    "A server without a O(fingerprint) gets the one recorded for its name, or else for its address. By default, the "
    "file that the playbooks use, but not for a server with O(validate_certs=false). A pin outranks a CA.",
    "sections": "What to read besides the vendor, model, serial number, UUID and power state. Fewer sections take "
    "fewer requests. The facts of the others are V(null) or V(Unknown).",
}


def _fleet(*own: str) -> str:
    words = {"name": "The server's key in the result, such as its host's name.", "address": ADDRESS.description}
    servers: dict[str, Any] = fleet_arguments(*own)["servers"]
    servers["suboptions"] = {
        name: {key: value for key, value in spec.items() if key != "no_log"}
        | {"description": words.get(name, f"Overrides O({name}).")}
        for name, spec in servers.pop("options").items()
    }
    return fragment({"servers": servers | {"description": "The BMCs."}, **documented([WORKERS])})


_TARGET = {
    "address": "The BMC, as C(host), C(host:port), an IPv6 address or an https URL. The module then runs where the "
    "task does, so delegate it. If omitted, it is the host's own BMC, reached as the playbooks do: with "
    "the host's variables for the options that are not given, from the controller or through C(bmc_via).",
    "name": "With O(address), the host under which O(trust_file) has this BMC, as in M(metalpool.k8s.bmc_facts).",
    "uuid": "The server's system UUID, in either byte order. A BMC that reports another is sent nothing. A factory's "
    "placeholder on either side proves nothing, and is let through.",
    "wait": "If V(false), the task asks once and ends. It waits neither for the server nor for a BMC that restarts.",
    "ca_files": "Maps an O(ca_path) that is not on the machine where the task runs to its PEM text.",
}
_SHARED = documented([*SERVER_OPTIONS.values(), *declared(AdminLogin)]) | {
    name: common_arguments()[name] | {"description": text} for name, text in _OWN.items()
}
_REQUIREMENTS = ["sushy >= 5.14", "proliantutils, for iLO 4", "PySocks, for a SOCKS5 proxy"]


class ModuleDocFragment:
    CHANGING = fragment(
        _SHARED | described(TARGET_ARGUMENTS, _TARGET),
        attributes={
            "check_mode": {
                "description": "Sends nothing, and fails for a privilege known to be lacking.",
                "support": "full",
            },
            "diff_mode": {"description": "Shows what changes.", "support": "full"},
            "action_group": in_group("bmc"),
        },
        requirements=_REQUIREMENTS,
        notes=[
            "An iLO 4 needs proliantutils 2.6 or later.",
            "It takes O(sections), O(health_components) and O(spare_ports) only for its action group's sake.",
            "A task whose O(address) is its host's C(bmc_address) also gets that host's C(bmc_admin_username), "
            "C(bmc_admin_password) and C(bmc_system).",
        ],
    )
    DOCUMENTATION = fragment(
        _SHARED,
        attributes={
            "check_mode": {"description": "Only reads, so it runs the same in check mode.", "support": "full"},
            "diff_mode": {"description": "Changes nothing, so there is no diff.", "support": "none"},
            "action_group": in_group("bmc"),
        },
    )
    READING = fragment(
        {},
        requirements=_REQUIREMENTS,
        notes=[
            "Reads iLO 4 to 7 and standard Redfish. It opens and closes a session, and changes nothing else.",
            "It takes O(admin_username) and O(admin_password) for its action group's sake, and never uses them.",
        ],
    )
    SERVERS = _fleet(*SERVER_OPTIONS)
    ENDPOINTS = _fleet("proxy", "timeout")
