"""What the modules that read BMCs have in common."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

from ansible.module_utils.basic import AnsibleModule

from .._common.no_log import withdraw_secrets
from .facts import ALL_SECTIONS
from .fleet import DEFAULT_WORKERS
from .settings import DEFAULT_TIMEOUT, InvalidServerError
from .verdicts.health import COMPONENTS

_Parsed = TypeVar("_Parsed")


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
    """The options of the action group `bmc`, and of its documentation fragment."""
    arguments = server_arguments()
    arguments["validate_certs"]["default"] = True
    arguments["timeout"]["default"] = DEFAULT_TIMEOUT
    sections = {"type": "list", "elements": "str", "choices": list(ALL_SECTIONS), "default": list(ALL_SECTIONS)}
    # The action plugin has turned trust_file into fingerprints, since that file is on the controller.
    return {**arguments, "sections": sections, "trust_file": {"type": "path"}}


def fleet_arguments(each: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """The options of a module that takes many servers. `each` are those that a server may set for itself."""
    required = {"type": "str", "required": True}
    server = {"name": required, "address": required, **each}
    return {
        "servers": {"type": "list", "elements": "dict", "required": True, "options": server},
        "workers": {"type": "int", "default": DEFAULT_WORKERS},
    }


def parse_fleet(module: AnsibleModule, parse: Callable[[str, dict[str, Any]], _Parsed]) -> list[_Parsed]:
    """The module's servers, after which its secrets are withdrawn. Fails it with every problem at once."""
    servers = []
    params: dict[str, Any] = module.params
    names = Counter(entry["name"] for entry in params["servers"])
    problems = [f"{name}: name is used {times} times" for name, times in names.items() if times > 1]
    if params["workers"] < 1:
        problems.append("workers must be at least 1")
    for entry in params["servers"]:
        own = {option: value for option, value in entry.items() if value not in (None, "")}
        try:
            servers.append(parse(entry["name"], params | own))
        except InvalidServerError as error:
            problems += [f"{entry['name']}: {option} {message}" for option, message in error.problems]
    withdraw_logins(module)
    if problems:
        module.fail_json(msg="\n".join(["No BMC was read, because of:", *problems]))
    return servers


def withdraw_logins(module: AnsibleModule) -> None:
    withdraw_secrets(module, ("password", "proxy"), "address")
