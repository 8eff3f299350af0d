# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The options of the modules that talk to BMCs."""

from __future__ import annotations

from typing import Any

from ..module_utils._bmc.arguments import common_arguments, fleet_arguments
from ..module_utils._bmc.settings import ADDRESS, SERVER_OPTIONS, WORKERS
from ..plugin_utils._docs import documented, fragment, in_group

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


class ModuleDocFragment:
    DOCUMENTATION = fragment(
        documented(SERVER_OPTIONS.values())
        | {name: common_arguments()[name] | {"description": text} for name, text in _OWN.items()},
        attributes={
            "check_mode": {"description": "Only reads, so it runs the same in check mode.", "support": "full"},
            "diff_mode": {"description": "Changes nothing, so there is no diff.", "support": "none"},
            "action_group": in_group("bmc"),
        },
    )
    READING = fragment(
        {},
        requirements=["sushy >= 5.14", "proliantutils, for iLO 4", "PySocks, for a SOCKS5 proxy"],
        notes=["Reads iLO 4 to 7 and standard Redfish. It opens and closes a session, and changes nothing else."],
    )
    SERVERS = _fleet(*SERVER_OPTIONS)
    ENDPOINTS = _fleet("proxy", "timeout")
