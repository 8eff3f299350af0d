"""What the modules that read BMCs have in common."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .._policy.verdicts.health import COMPONENTS
from .facts import ALL_SECTIONS
from .server import DEFAULT_TIMEOUT

_MASK = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"


def server_arguments() -> dict[str, dict[str, Any]]:
    """The options that may differ between servers, without defaults."""
    return {
        "username": {"type": "str"},
        # Raw, so that a password that YAML has turned into 1.1 or true is refused instead of tried.
        "password": {"type": "raw", "no_log": True},
        "ca_path": {"type": "path"},
        "fingerprint": {"type": "str"},
        "validate_certs": {"type": "bool"},
        "proxy": {"type": "str", "no_log": True},
        "system": {"type": "str"},
        "timeout": {"type": "float"},
        "health_components": {"type": "list", "elements": "str", "choices": list(COMPONENTS)},
        "security_baseline": {"type": "dict"},
    }


def common_arguments() -> dict[str, dict[str, Any]]:
    """The options of the `bmc` documentation fragment."""
    arguments = server_arguments()
    arguments["validate_certs"]["default"] = True
    arguments["timeout"]["default"] = DEFAULT_TIMEOUT
    sections = {"type": "list", "elements": "str", "choices": list(ALL_SECTIONS), "default": list(ALL_SECTIONS)}
    return {**arguments, "sections": sections}


def withdraw_secrets(module: AnsibleModule) -> None:
    """Call once the parameters are parsed, and before any result.

    Ansible blanks out every occurrence of a secret in a result, so the password `OK` would turn a
    health into asterisks. The parameters are the only place in a result that holds a secret, so it
    is masked there, and Ansible is told to leave the rest alone.
    """
    for options in (module.params, *(module.params.get("servers") or ())):
        secrets = ["password", "proxy", *(["address"] if "@" in (options.get("address") or "") else [])]
        options.update({name: _MASK for name in secrets if options.get(name) is not None})
    module.no_log_values.clear()
