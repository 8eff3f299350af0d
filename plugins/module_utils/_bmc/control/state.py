"""What a server is doing now."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..readers.machine import Machine
from ..readers.reader import usable_uuid
from ..resources import label, mapping, sequence, text
from .locator import find_locator


@dataclass(frozen=True)
class MachineState:
    """`power` is Redfish's word. `in_post` is false on a BMC that does not show the power-on test.

    With `shutdown_toggles`, the only graceful way is the power button, which also turns a server on.
    `missing_privileges` maps "power", "bios" and "locator" to what the account is known to lack, if that was asked.
    """

    power: str | None
    in_post: bool
    uuid: str | None
    serial: str | None
    locator: bool | None
    shutdown_toggles: bool
    missing_privileges: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_off(self) -> bool:
        return self.power == "Off"

    @property
    def is_up(self) -> bool:
        """On, and past its power-on test."""
        return self.power == "On" and not self.in_post

    def __str__(self) -> str:
        return "in its power-on test" if self.in_post else self.power or "in an unknown power state"


def read_state(machine: Machine) -> MachineState:
    power, locator = machine.power_state, find_locator(machine)
    return MachineState(
        power=power,
        in_post=power in ("On", "PoweringOn") and machine.why_idle is not None,
        uuid=usable_uuid(text(machine.system, "UUID")),
        serial=label(machine.system, "SerialNumber"),
        locator=locator.is_lit if locator else None,
        shutdown_toggles=_has_only_a_button(machine),
    )


def _has_only_a_button(machine: Machine) -> bool:
    if machine.is_ilo4:
        return True
    action = mapping(machine.system, "Actions", "#ComputerSystem.Reset")
    offered = sequence(action, "ResetType@Redfish.AllowableValues")
    for info in () if offered else machine.browser.one(action.get("@Redfish.ActionInfo")).members:
        parameters = (each for each in sequence(info, "Parameters") if text(each, "Name") == "ResetType")
        offered = sequence(next(parameters, None), "AllowableValues")
    return "GracefulShutdown" not in offered and "PushPowerButton" in offered
