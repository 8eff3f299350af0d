"""The action behind the BMC modules. It looks pins up on the controller, since a module may run on another host."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ansible.plugins.action.normal import ActionModule as RunModule

from ..module_utils._bmc.addresses import authority, parse_address
from ..module_utils._common import values
from ..module_utils._common.errors import InvalidValueError, MetalpoolError, Problems
from ..module_utils._common.variables import Variables
from ..module_utils._trust.pin_file import TRUST_FILE, load_pins, pin_path, recorded_pins
from ..module_utils._trust.pins import Pin, pinned_host
from ._evaluation import plain
from ._inventory import Inventory

_OPTION = "trust_file"


class BmcModule(RunModule):
    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        try:
            self._task.args = self._with_pins(dict(self._task.args), task_vars or {})
        except MetalpoolError as error:
            return {"failed": True, "changed": False, "msg": str(error)}
        result: dict[str, Any] = RunModule.run(self, tmp, task_vars)
        return result

    def _with_pins(self, task: dict[str, Any], task_vars: Mapping[str, Any]) -> dict[str, Any]:
        """Whatever is wrong with the arguments is left for the module to say."""
        servers = task.get("servers", [task])
        if not isinstance(servers, list) or not any(_takes_pin(task, each) for each in servers):
            return task
        problems = Problems()
        inventory, host = Inventory(self._task, self._templar, task_vars, problems), task_vars["inventory_hostname"]
        if values.is_unset(task.get(_OPTION)):
            settings = Variables(inventory.variables(host, [TRUST_FILE.name]), problems)
            pins = load_pins(pin_path(settings, inventory.sources))
        else:
            settings = Variables({_OPTION: plain(task[_OPTION])}, problems, spelling={TRUST_FILE.name: _OPTION})
            pins = recorded_pins(settings, inventory.sources)
        problems.raise_if_any()
        if "servers" in task:
            return task | {"servers": [_pinned(each, pins) if _takes_pin(task, each) else each for each in servers]}
        if pins and not task.get("name"):
            own = inventory.variables(host, ["bmc_address"]).get("bmc_address")
            name = host if plain_address(own) == plain_address(task.get("address")) else None
            task["name"] = pinned_host(pins, name, plain_address(task.get("address")))
        return _pinned(task, pins)


def _takes_pin(task: Mapping[str, Any], server: object) -> bool:
    """Unless it names the file, a task that turns the check of certificates off is taken at its word."""
    if not isinstance(server, Mapping):
        return False
    options = {name: value for each in (task, server) for name, value in each.items() if not values.is_unset(value)}
    with suppress(InvalidValueError):
        return "fingerprint" not in options and (
            _OPTION in options or values.boolean(options.get("validate_certs", True))
        )
    return False


def _pinned(server: Mapping[str, Any], pins: Mapping[str, Pin]) -> dict[str, Any]:
    host = pinned_host(pins, str(server.get("name")), plain_address(server.get("address")))
    return {**server, **({"fingerprint": pins[host].fingerprint} if host else {})}


def plain_address(given: object) -> str | None:
    with suppress(ValueError):
        return authority(*parse_address(str(given).strip()))
    return None
