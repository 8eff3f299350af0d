"""One server's power, LED and BIOS, by its own route, and the waiting for them."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..._common.waiting import Backoff, Progress, throttled
from ..._model.uuids import canonical_uuid
from ..errors import ControlError
from ..routes import StartModule, run_via
from ..settings import Server
from .bios_plan import BiosPlan
from .state import MachineState
from .steps import WRITES, Step, StepResult, take_step

# Each step as the module call that takes it on a jump host.
_MODULES: dict[Step, tuple[str, dict[str, Any]]] = {
    "read": ("bmc_power", {}),
    "privileges": ("bmc_power", {"privileges": True}),
    "shut_down": ("bmc_power", {"state": "powered_off"}),
    "force_off": ("bmc_power", {"state": "forced_off"}),
    "power_on": ("bmc_power", {"state": "powered_on"}),
    "light": ("bmc_power", {"locator": True}),
    "darken": ("bmc_power", {"locator": False}),
    "plan_bios": ("bmc_bios", {"state": "compared"}),
    "stage_bios": ("bmc_bios", {"state": "staged"}),
}
_SAY_EVERY = 30.0


class StateNotReachedError(ControlError):
    """`last` is the state that the BMC showed at the end, if it answered then."""

    def __init__(self, message: str, last: MachineState | None) -> None:
        super().__init__("timeout", message)
        self.last = last


@dataclass
class RemoteControl:
    """Every call refuses a BMC whose UUID disagrees with `uuid`. A write returns whether it sent anything.

    A BMC that has answered once may be away for `patience` seconds, as when it restarts. A step is then taken anew,
    from looking at the server: no request is ever repeated unseen.
    """

    server: Server
    uuid: str | None = None
    start_module: StartModule | None = None
    progress: Progress = lambda message: None
    patience: float = 300.0
    check_mode: bool = False
    # Raises if the write, which may come long after it was asked for, is no longer wanted.
    before_write: Callable[[], None] = lambda: None
    has_changed: bool = field(default=False, init=False)
    last: MachineState | None = field(default=None, init=False)

    def state(self) -> MachineState:
        return self._take("read").machine

    def missing_privileges(self) -> dict[str, str]:
        return dict(self._take("privileges").machine.missing_privileges)

    def shut_down(self, *, again: bool = False) -> bool:
        """`again` says that this may have been asked before. A button that toggles is then not pressed."""
        if again and self.state().shutdown_toggles:
            return False
        return self._take("shut_down").changed

    def force_off(self) -> bool:
        return self._take("force_off").changed

    def power_on(self) -> bool:
        return self._take("power_on").changed

    def set_locator(self, lit: bool) -> bool:
        return self._take("light" if lit else "darken").changed

    def plan_bios(self) -> BiosPlan:
        return self._take("plan_bios").bios or BiosPlan()

    def stage_bios(self) -> BiosPlan:
        return self._take("stage_bios").bios or BiosPlan()

    def wait_until_off(self, seconds: float) -> MachineState:
        return self._wait(lambda state: state.is_off, "to power off", seconds)

    def wait_until_up(self, seconds: float) -> MachineState:
        return self._wait(lambda state: state.is_up, "to finish its power-on test", seconds)

    def _wait(self, is_reached: Callable[[MachineState], bool], what: str, seconds: float) -> MachineState:
        pauses = self._pauses(f"Waiting for {self.server.name} {what}", seconds)
        while True:
            try:
                last = self._once("read").machine
                if is_reached(last):
                    return last
                news, shown = f"It is {last}.", last
            except ControlError as error:
                if not error.may_pass:
                    raise
                news, shown = str(error), None
            if not pauses(news):
                raise StateNotReachedError(f"Waited {seconds:g} s for {self.server.name} {what}. {news}", shown)

    def _take(self, step: Step) -> StepResult:
        pauses, may_have_acted = self._pauses(f"Waiting for the BMC of {self.server.name}", self.patience), False
        while True:
            if step in WRITES:
                self.before_write()
            try:
                if step == "shut_down" and may_have_acted and (seen := self._once("read")).machine.shutdown_toggles:
                    return StepResult(True, seen.machine)
                result = self._once(step)
                return StepResult(result.changed or may_have_acted, result.machine, result.bios)
            except ControlError as error:
                error.changed = may_have_acted = may_have_acted or (error.changed and step in WRITES)
                self.has_changed |= may_have_acted
                if not (error.may_pass and (self.last or may_have_acted) and pauses(str(error))):
                    raise

    def _once(self, step: Step) -> StepResult:
        if self.server.via and self.start_module:
            module, arguments = _MODULES[step]
            arguments = {**arguments, "uuid": self.uuid if canonical_uuid(self.uuid) else None, "wait": False}
            answer = run_via(self.start_module, self.server, module, arguments, self.server.timeout)
            plan = BiosPlan.from_json(answer["bios"]) if "bios" in answer else None
            result = StepResult(answer["changed"], MachineState(**answer["machine"]), plan)
        else:
            result = take_step(self.server, step, self.uuid, check_mode=self.check_mode)
        self.last = result.machine
        self.has_changed |= result.changed
        return result

    def _pauses(self, what: str, seconds: float) -> Callable[[str], bool]:
        """What it returns tells the news now and then, and waits a little. It gives False once the time is up."""
        end, backoff, say = time.monotonic() + seconds, Backoff(0.2, 4, 1.4), throttled(self.progress, _SAY_EVERY)

        def pause(news: str) -> bool:
            if (left := end - time.monotonic()) <= 0:
                return False
            say(f"{what}, for up to {left:.0f} s more. {news}")
            backoff.wait(lambda pause: time.sleep(min(pause, left)))
            return True

        return pause
