"""What bmc_power and bmc_bios do, wherever they run."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from ..._common import values
from ..._common.errors import InvalidValueError, Problems
from ..._common.variables import Variables
from ..errors import ControlError
from ..settings import InvalidServerError
from .remote import RemoteControl, StateNotReachedError

_Options = Mapping[str, Any]
_POWER_AFTER = {"powered_on": "On", "powered_off": "Off", "forced_off": "Off", "rebooted": "On, after a reboot"}
_TIMEOUTS = {"shutdown_timeout": "10m", "boot_timeout": "20m"}


@dataclass(frozen=True)
class ControlTask:
    """`arguments` are the module's own options."""

    arguments: Mapping[str, dict[str, Any]]
    act: Callable[[RemoteControl, _Options], dict[str, Any]]

    def run(self, control: RemoteControl, options: _Options) -> dict[str, Any]:
        """The module's result. Invalid options raise before the BMC is asked anything."""
        options = _checked(options)
        control = replace(control, uuid=options["uuid"], patience=control.patience if options["wait"] else 0)
        try:
            if options["wait"]:
                control.state()  # A BMC that has answered once is waited for.
            result = self.act(control, options)
        except ControlError as error:
            result = {"failed": True, "msg": str(error), "kind": error.kind}
        return {"changed": control.has_changed, **({"machine": asdict(control.last)} if control.last else {}), **result}


def _checked(options: _Options) -> dict[str, Any]:
    given = Variables(options, Problems())
    if options["uuid"] is not None:  # Empty too: a template that came to nothing must not turn the check off.
        with given.checking("uuid"):
            _check_uuid(options["uuid"])
    if not options["wait"] and (options["state"] == "rebooted" or options.get("force")):
        given.reject("wait", "cannot be false for a reboot or with force, since both must first see the server Off")
    timeouts = {name: given.read(name, values.duration, values.duration(time)) for name, time in _TIMEOUTS.items()}
    if given.problems.found:
        raise InvalidServerError(given.problems)
    return {**options, **timeouts}


def _check_uuid(text: str) -> None:
    try:
        uuid.UUID(text)
    except ValueError:
        raise InvalidValueError(f"must be the server's system UUID, such as its Node shows, not {text!r}") from None


def _set_power(control: RemoteControl, options: _Options) -> dict[str, Any]:
    state, locator = options["state"], options["locator"]
    missing = control.missing_privileges() if options["privileges"] else {}
    before = control.last
    is_relit = locator is not None and control.set_locator(locator)
    is_switched = state is not None and _switch(control, state, options)
    if control.last is None or (is_relit and options["wait"] and state is None):
        control.state()
    machine = asdict(control.last or control.state())
    shown = {
        "power": before.power if before else machine["power"],
        "locator": not locator if is_relit else machine["locator"],
    }
    after = shown | ({"power": _POWER_AFTER[state]} if is_switched else {}) | ({"locator": locator} if is_relit else {})
    return {"machine": machine | {"missing_privileges": missing}, "diff": {"before": shown, "after": after}}


def _switch(control: RemoteControl, state: str, options: _Options) -> bool:
    waits, changed = options["wait"] and not control.check_mode, False
    if state != "powered_on":
        changed = control.force_off() if state == "forced_off" else control.shut_down()
        if waits:
            _see_off(control, options)
    if state in ("powered_on", "rebooted"):
        # In check mode, a reboot has left the server as it was.
        changed = (control.check_mode and changed) or control.power_on() or changed
        if waits:
            control.wait_until_up(options["boot_timeout"])
    return changed


def _see_off(control: RemoteControl, options: _Options) -> None:
    try:
        control.wait_until_off(options["shutdown_timeout"])
    except StateNotReachedError as error:
        if error.last is None or options["state"] == "forced_off":
            raise
        if not options["force"]:
            remedy = "It was not forced off. Look at its console, raise shutdown_timeout, or set force: true."
            raise ControlError(error.kind, f"{error} {remedy}") from None
        control.force_off()
        control.wait_until_off(control.patience)


def _set_bios(control: RemoteControl, options: _Options) -> dict[str, Any]:
    plan = control.stage_bios() if options["state"] == "staged" else control.plan_bios()
    changes = plan.changes if control.has_changed else ()
    before = {change.setting: change.current for change in changes}
    return {
        "bios": {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(plan).items()},
        "reboot_required": control.has_changed or plan.is_staged,
        "diff": {"before": before, "after": {change.setting: change.wanted for change in changes}},
    }


POWER = ControlTask(
    {
        "state": {"type": "str", "choices": list(_POWER_AFTER)},
        "force": {"type": "bool", "default": False},
        "locator": {"type": "bool"},
        "privileges": {"type": "bool", "default": False},
        **{name: {"type": "str", "default": default} for name, default in _TIMEOUTS.items()},
    },
    _set_power,
)
BIOS = ControlTask({"state": {"type": "str", "choices": ["staged", "compared"], "default": "staged"}}, _set_bios)
