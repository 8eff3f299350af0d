"""What the modules that talk to BMCs have in common."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

from ansible.module_utils.basic import AnsibleModule

from .._common.no_log import withdraw_secrets
from .._common.variables import declared, specs_of
from .facts import ALL_SECTIONS
from .settings import SERVER_OPTIONS, WORKERS, AdminLogin, InvalidServerError

_Parsed = TypeVar("_Parsed")


def common_arguments() -> dict[str, dict[str, Any]]:
    """The options of the action group `bmc`."""
    sections = {"type": "list", "elements": "str", "choices": list(ALL_SECTIONS), "default": list(ALL_SECTIONS)}
    # The action plugin has turned trust_file into fingerprints, since that file is on the controller.
    shared = specs_of([*SERVER_OPTIONS.values(), *declared(AdminLogin)])
    return {**shared, "sections": sections, "trust_file": {"type": "path"}}


def fleet_arguments(*own: str) -> dict[str, dict[str, Any]]:
    """The options of a module that takes many servers. `own` are those that a server may set for itself."""
    required = {"type": "str", "required": True}
    shared = common_arguments()
    each = {name: {key: value for key, value in shared[name].items() if key != "default"} for name in own}
    servers = {"type": "list", "elements": "dict", "required": True}
    options = {"name": required, "address": required, **each}
    return {**shared, "servers": {**servers, "options": options}, "workers": WORKERS.spec}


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
    withdraw_secrets(module, ("password", "admin_password", "proxy"), "address")
