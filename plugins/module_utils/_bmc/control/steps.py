"""The steps that change a server. Each is one short session, which looks first and sends only what is still needed."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, Literal

from ..._common.waiting import Backoff
from ..._model.uuids import canonical_uuid
from ..errors import BmcError, ControlError, ReadError, ResourceError, setting
from ..fleet import unusable, visit_all
from ..readers.machine import Machine, find_machine
from ..resources import link_path, related
from ..settings import Server
from ..transport.logins import LoginGate
from ..transport.session import Session, open_session
from ..transport.tls import TlsContexts
from .bios_plan import IN_POST, BiosPlan, plan_bios, still_to_send
from .bios_view import read_bios
from .locator import find_locator
from .privileges import missing_privileges, needed_privileges
from .state import MachineState, read_state
from .writers import Writer

Step = Literal["read", "privileges", "shut_down", "force_off", "power_on", "light", "darken", "plan_bios", "stage_bios"]
# The privilege that each write takes, and the write in words.
WRITES: dict[Step, tuple[str, str]] = {
    "shut_down": ("power", "shut the server down"),
    "force_off": ("power", "force the server off"),
    "power_on": ("power", "power the server on"),
    "light": ("locator", "light the locator LED"),
    "darken": ("locator", "turn the locator LED off"),
    "stage_bios": ("bios", "set the BIOS"),
}
_SETTLED: dict[Step, tuple[str, ...]] = {
    "shut_down": ("Off", "PoweringOff"),
    "force_off": ("Off",),
    "power_on": ("On", "PoweringOn"),
}
_NOT_NOW = ("InvalidOperationForSystemState", "UnableToModifyDuringSystemPOST")
_LOOKS_AFTER_STAGING = 8
_WHICH_LOGIN = f"If {setting('admin_username')} is set, it and {setting('admin_password')} were used instead."


@dataclass(frozen=True)
class StepResult:
    """`machine` is as it was before the step."""

    changed: bool
    machine: MachineState
    bios: BiosPlan | None = None


def take_step(server: Server, step: Step, uuid: str | None = None, *, check_mode: bool = False) -> StepResult:
    """With a `uuid`, it refuses a BMC that is known to be another machine's."""
    sessions: list[Session] = []

    def visit(server: Server, cancelled: threading.Event, leaving: ExitStack) -> dict[str, Any] | ReadError:
        try:
            session = leaving.enter_context(open_session(server, TlsContexts(), LoginGate(), cancelled))
            sessions.append(session)
            return {"result": _Visit(session, server, uuid, check_mode).take(step)}
        except ResourceError as error:
            if error.status == 401:
                return ReadError("busy", f"{server.address} ended the session. It may be restarting: try again.")
            return unusable(server, error)

    readings = visit_all([server], visit, 1, None)
    if error := readings.errors.get(server.name):
        message = f"{error.message} {_WHICH_LOGIN}" if error.kind == "auth" else error.message
        raise ControlError(error.kind, message, changed=any(session.writes for session in sessions))
    result: StepResult = readings.servers[server.name]["result"]
    return result


class _Visit:
    def __init__(self, session: Session, server: Server, uuid: str | None, check_mode: bool) -> None:
        self._session, self._server, self._check_mode = session, server, check_mode
        self._machine = self._look()
        self._state = read_state(self._machine)
        self._writer = Writer(session, self._machine)
        self._check_identity(uuid)

    def take(self, step: Step) -> StepResult:
        if step == "read":
            return StepResult(False, self._state)
        if step == "privileges":
            return StepResult(False, replace(self._state, missing_privileges=self._missing()))
        if step in ("plan_bios", "stage_bios"):
            return self._bios(step)
        return StepResult(self._power(step) if step in _SETTLED else self._locate(step), self._state)

    def _look(self) -> Machine:
        return find_machine(self._session, self._server.system)

    def _missing(self) -> dict[str, str]:
        return missing_privileges(self._session, self._machine, self._server.username)

    def _check_identity(self, uuid: str | None) -> None:
        ours, expected = canonical_uuid(self._state.uuid), canonical_uuid(uuid)
        if ours and expected and ours != expected:
            raise BmcError(
                "wrong_server",
                f"{self._server.address} reports the system UUID {self._state.uuid}, not {uuid}, so it is another "
                f"machine's BMC. Nothing was sent to it. Correct {setting('address')}.",
            )
        # The System that could not be read may be the host that was meant.
        if (problem := self._machine.boards.problem) and not (self._server.system or (ours and expected)):
            remedy = f"Try again, or name the server's in {setting('system')}."
            raise BmcError("busy", f"{self._server.address} has several Systems, and {problem}. {remedy}")

    def _power(self, step: Step) -> bool:
        power = self._state.power
        if power in _SETTLED[step]:
            return False
        if step != "force_off" and power != ("Off" if step == "power_on" else "On"):
            cause = f"Cannot {WRITES[step][1]}: {self._server.address} shows it as {self._state.power or 'unknown'}."
            raise BmcError("busy", f"{cause} Try again once it is On or Off.")
        graceful = "PushPowerButton" if self._state.shutdown_toggles else "GracefulShutdown"
        reset_type = {"shut_down": graceful, "force_off": "ForceOff", "power_on": "On"}[step]
        self._write(step, lambda: self._writer.reset(reset_type))
        return True

    def _locate(self, step: Step) -> bool:
        locator = find_locator(self._machine)
        if locator is None and step == "light":
            raise BmcError("refused", f"{self._server.address} shows no locator LED. Find the server by its serial.")
        if locator is None or locator.is_lit == (step == "light"):
            return False
        value = locator.on if step == "light" else locator.off
        self._write(step, lambda: self._writer.set_indicator(locator.holder, locator.keys, value))
        return True

    def _bios(self, step: Step) -> StepResult:
        if self._state.in_post:
            if step == "stage_bios":
                raise BmcError("busy", IN_POST)
            return StepResult(False, self._state, BiosPlan(refusals=(IN_POST,)))
        findings, view = read_bios(self._machine, self._server.security_baseline)
        plan = plan_bios(findings, view)
        if step == "stage_bios" and plan.refusals:
            raise BmcError("refused", " ".join([f"The BIOS of {self._server.address} was not set.", *plan.refusals]))
        if step == "plan_bios" or plan.is_staged or not plan.changes:
            return StepResult(False, self._state, plan)
        unsent = list(still_to_send(plan, view))
        # Secure Boot goes last, so that it is never left pending after the rest was refused.
        if attributes := {change.attribute: change.value for change in unsent if change.attribute}:
            self._write(step, lambda: self._writer.set_attributes(attributes))
        if switches := [bool(change.value) for change in unsent if not change.attribute]:
            self._write(step, lambda: self._writer.set_secure_boot(switches[0]))
        return StepResult(bool(unsent), self._state, plan if self._check_mode else self._staged())

    def _staged(self) -> BiosPlan:
        """iDRAC takes a moment to schedule its job, and a reboot before that would apply nothing."""
        backoff = Backoff(self._server.timeout / 300, self._server.timeout / 12)
        for _look in range(_LOOKS_AFTER_STAGING):
            findings, view = read_bios(self._look(), self._server.security_baseline)
            plan = plan_bios(findings, view)
            if plan.is_staged or not plan.changes:  # A few BMCs apply a setting at once.
                return plan
            backoff.wait(self._session.pause)
        lost = ", ".join(change.setting for change in plan.changes if not change.is_pending)
        cause = f"does not show {lost} as pending" if lost else "has not scheduled the job that applies them"
        raise BmcError("refused", f"{self._server.address} took the BIOS settings, but {cause}. Look at its log.")

    def _write(self, step: Step, send: Callable[[], None]) -> None:
        work, words = WRITES[step]
        account = f"The account {self._server.username} may not {words} on {self._server.address}."
        remedy = f"Give it {needed_privileges(self._machine)[work]}, or name another in {setting('admin_username')}."
        if self._check_mode:
            if work in self._missing():
                raise BmcError("privilege", f"{account} {remedy}")
            return
        try:
            send()
        except ResourceError as error:
            if error.status == 401:  # Some say that for a missing privilege. If the session has ended, this fails too.
                self._session.exchange("GET", link_path(related(self._machine.root, "Systems")) or "")
            if "privilege" in error.code.lower() or (error.status in (401, 403) and not error.is_not_offered):
                raise BmcError("privilege", f"{account} {remedy}") from None
            cause = f"{self._server.address} did not {words}: {error}."
            if error.busy or error.is_stumble or error.status == 409 or error.code in _NOT_NOW:
                raise BmcError("busy", f"{cause} It cannot do so at present: try again.") from None
            raise BmcError("refused", f"{cause} Look that message up in the BMC's log or manual.") from None
