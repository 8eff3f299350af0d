"""Decides what must be set for a BIOS to meet a baseline, and what stands in the way."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..._common.errors import InvalidValueError
from ..._common.text import some
from ..._common.values import as_switch
from ..verdicts.security import SecurityFinding, agree

SECURE_BOOT = "SecureBootStatus"
IN_POST = "The server is in its power-on test, when its BIOS can be neither judged nor set. Wait until it has booted."
# For a BMC that serves no registry.
_READ_ONLY = (SECURE_BOOT, "TpmState")
_SWITCHES = (("Disabled", "Enabled"), ("Disable", "Enable"), ("Off", "On"), ("No", "Yes"))


@dataclass(frozen=True)
class BiosChange:
    """`setting` is as the baseline names it, and `attribute` as the BIOS does: None is the SecureBoot resource.

    `pending` is what the next boot would make of it, if that is not `current`. `value` is `wanted` as it is sent.
    """

    setting: str
    current: str
    wanted: str
    pending: str | None = None
    attribute: str | None = None
    value: str | int | bool | None = None

    @property
    def is_pending(self) -> bool:
        return self.pending is not None and agree(self.pending, self.wanted)

    def __str__(self) -> str:
        return f"{self.setting}: {self.current} -> {self.wanted}"


@dataclass(frozen=True)
class BiosPlan:
    """`changes` are the settings that differ now, pending or not. With `is_staged`, one reboot applies them all.

    `others` names what somebody else has left for the next boot. It is among the `refusals` if there are changes.
    """

    changes: tuple[BiosChange, ...] = ()
    refusals: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    is_staged: bool = False

    @classmethod
    def from_json(cls, plan: Mapping[str, Any]) -> BiosPlan:
        changes = tuple(BiosChange(**each) for each in plan["changes"])
        return cls(changes, tuple(plan["refusals"]), tuple(plan["others"]), plan["is_staged"])


@dataclass(frozen=True)
class AttributeRule:
    is_read_only: bool = False
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class BiosJob:
    """One of iDRAC's jobs that has not ended."""

    name: str
    state: str
    is_for_bios: bool


@dataclass(frozen=True)
class BiosView:
    """`pending` is None if settings cannot be left for the next boot, and `jobs` if that takes no job.

    `aliases` maps a baseline's names to this BIOS's.
    """

    current: Mapping[str, Any]
    pending: Mapping[str, Any] | None
    aliases: Mapping[str, str] = field(default_factory=dict)
    rules: Mapping[str, AttributeRule] = field(default_factory=dict)
    secure_boot: Mapping[str, Any] = field(default_factory=dict)
    is_secure_now: bool | None = None
    is_legacy_boot: bool = False
    jobs: Sequence[BiosJob] | None = None

    def rule(self, attribute: str) -> AttributeRule:
        return self.rules.get(attribute) or AttributeRule(attribute in _READ_ONLY)

    def waiting(self) -> dict[str, str]:
        """What the next boot would change. iLO lists every setting as pending, and Dell only these."""
        found = {
            name: str(value)
            for name, value in (self.pending or {}).items()
            if value is not None and self.current.get(name) is not None and not self.rule(name).is_read_only
            if str(value).strip() != str(self.current[name]).strip()  # proliantutils toggles a trailing space.
        }
        enable = self.secure_boot.get("SecureBootEnable")
        if SECURE_BOOT not in self.aliases and isinstance(enable, bool) and self.is_secure_now is (not enable):
            found[SECURE_BOOT] = _SWITCHES[0][enable]
        return found


def plan_bios(findings: Sequence[SecurityFinding], view: BiosView) -> BiosPlan:
    changes, refusals, waiting = [], [], view.waiting()
    for finding in findings:
        if finding.setting is None or finding.value is None or finding.wanted is None:
            refusals.append(
                f"{finding.message[0].upper()}{finding.message[1:]}. Give this server a baseline that fits it."
            )
            continue
        name = view.aliases.get(finding.setting, finding.setting)
        attribute = None if name == SECURE_BOOT else name
        change = BiosChange(finding.setting, finding.value, finding.wanted, waiting.get(name), attribute)
        if change.is_pending:
            del waiting[name]
        try:
            change = replace(change, value=_value(change, view))
        except InvalidValueError as error:
            refusals.append(f"{change.setting} cannot be set to {change.wanted}: {error}.")
        changes.append(change)
    all_pending = bool(changes) and all(change.is_pending for change in changes)
    ours = [job for job in view.jobs or () if job.is_for_bios and all_pending]
    others = (*waiting, *(f"job {job.name} ({job.state})" for job in view.jobs or () if job not in ours))
    if changes and others:
        refusals.append(
            f"The reboot would also apply what somebody else has left pending: {some(others)}. "
            "Discard that on the BMC, or reboot the server first."
        )
    is_scheduled = view.jobs is None or any(job.state == "Scheduled" for job in ours)
    return BiosPlan(tuple(changes), tuple(refusals), others, all_pending and is_scheduled)


def still_to_send(plan: BiosPlan, view: BiosView) -> Iterator[BiosChange]:
    """On an iDRAC, pending values without a job would stay pending for ever."""
    return (change for change in plan.changes if not change.is_pending or view.jobs == [])


def _value(change: BiosChange, view: BiosView) -> str | int | bool:
    switch = as_switch(change.wanted)
    if change.setting == SECURE_BOOT or change.attribute == view.aliases.get(SECURE_BOOT):
        _check_secure_boot(switch, view)
    if change.attribute is None:
        if not isinstance(view.secure_boot.get("SecureBootEnable"), bool):
            raise InvalidValueError("this BMC has no switch for Secure Boot. Set it in the BIOS's own setup")
        return bool(switch)
    if view.pending is None:
        raise InvalidValueError("this BMC takes no BIOS settings. Set it in the BIOS's own setup")
    rule = view.rule(change.attribute)
    if rule.is_read_only:
        raise InvalidValueError("it is read-only. Take it out of the baseline, or set what it depends on")
    return _as_this_bios_spells(change.wanted, view.current.get(change.attribute), rule.choices)


def _check_secure_boot(switch: bool | None, view: BiosView) -> None:
    if switch is None:
        raise InvalidValueError("use Enabled or Disabled")
    if switch and view.is_legacy_boot:
        raise InvalidValueError("the server boots in legacy mode. Install its operating system for UEFI first")
    if switch and (mode := view.secure_boot.get("SecureBootMode")) in ("SetupMode", "AuditMode"):
        raise InvalidValueError(f"the server is in {mode}, without a platform key. Enrol its keys first")


def _as_this_bios_spells(wanted: str, current: object, choices: tuple[str, ...]) -> str | int | bool:
    switch = as_switch(wanted)
    if isinstance(current, bool):
        if switch is None:
            raise InvalidValueError("use true or false")
        return switch
    if isinstance(current, int):
        if not wanted.removeprefix("-").isdecimal():
            raise InvalidValueError("use a whole number")
        return int(wanted)
    if choices:
        fitting = sorted((each for each in choices if agree(each, wanted)), key=lambda each: each != wanted)
        if not fitting:
            raise InvalidValueError(f"use one of {some(choices)}")
        return fitting[0]
    return next((pair[switch] for pair in _SWITCHES if current in pair and switch is not None), wanted)
