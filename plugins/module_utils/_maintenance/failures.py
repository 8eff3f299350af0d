"""What a run of maintenance fails for, and how to carry on."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from .._common import values
from .._common.commands import Invocation
from .._common.failures import Failure, NextRun
from .._common.text import counted, some
from .._model.maintenance import HARDEN, REBOOT, START, is_out
from .outcome import Outcome, RefusedError, SetbackError, TakenOverError, Turn
from .settings import END
from .targets import Refusal, listed

_PLAYBOOKS = {START: "maintenance_start", END: "maintenance_end", REBOOT: "reboot", HARDEN: "harden"}
_WAIVABLE = ("out", "quorum", "pod", "data")
_LISTED = 20


def failures_of(outcome: Outcome, run: Invocation) -> list[Failure]:
    advice = _Advice(outcome, run)
    turns = outcome.turns.values()
    failures = [advice.refused()] if outcome.refusals else []
    blocked = {turn.host: "Its Node could not be drained" for turn in turns if turn.node.name in outcome.blocked}
    failures += [Failure(text, blocked) for text in outcome.forecast]
    return failures + [advice.failed(turn) for turn in turns if turn.error and not isinstance(turn.error, RefusedError)]


@dataclass(frozen=True)
class _Advice:
    outcome: Outcome
    run: Invocation

    @property
    def _is_roll(self) -> bool:
        return self.outcome.operation in (REBOOT, HARDEN)

    @property
    def _unfinished(self) -> list[str]:
        return [host for host, turn in self.outcome.turns.items() if not (turn.is_done or turn.is_idle)]

    def refused(self) -> Failure:
        outcome, refusals = self.outcome, self.outcome.refusals
        hosts = {each.host: "Its maintenance is refused" for each in refusals if each.kind != "out"}
        if outcome.check_mode:
            heading = "A real run would be refused" + ", and change nothing" * (outcome.operation != END)
        elif not any(turn.changed for turn in outcome.turns.values()):
            heading = "Refused, and nothing was changed"
        else:
            heading = "The roll stopped, since this is refused now" if self._is_roll else "Refused"
        text = "\n".join([f"{heading}:", *listed(refusals)])
        if any(each.kind == "crowd" for each in refusals):  # That is the command's fault, and no server's.
            first = next(each.host for each in refusals if each.kind == "crowd")
            return Failure(text, {}, [self._again("To try it for one server, such as the first", [first], check=True)])
        return Failure(text, hosts, list(self._past_refusals(refusals)))

    def _past_refusals(self, refusals: Sequence[Refusal]) -> Iterator[NextRun]:
        kinds, refused = {each.kind for each in refusals}, {each.host for each in refusals}
        if untrusted := [each.host for each in refusals if each.kind == "untrusted"]:
            yield NextRun("To see the certificates, and record those that are new", "trust", untrusted)
        if others := list(dict.fromkeys(host for each in refusals for host in each.others if host not in self._rolled)):
            yield NextRun(f"When the work on {some(others, 3)} is done", "maintenance_end", others)
        if "data" in kinds:
            yield NextRun("To let the emptyDir data go", variables={"maintenance_delete_emptydir": "true"})
        if kinds & {"quorum", "pod"}:
            names = [each.name for each in refusals if each.kind in _WAIVABLE]
            approval = {"maintenance_approve": self._with_given("maintenance_approve", names)}
            yield NextRun(
                "To go ahead all the same" + ", evicting those pods too" * ("pod" in kinds), variables=approval
            )
        if self._is_roll and (rest := self._without(refused)):
            yield self._again(f"To leave {'it' if len(refused) == 1 else 'them'} out of the roll", rest)
        if not kinds <= {"quorum", "pod", "data"}:
            yield NextRun("Then, to try again" if others else NextRun.purpose)

    @property
    def _rolled(self) -> set[str]:
        """The hosts that are not out yet, and that only this run's own plan has out."""
        return {host for host, turn in self.outcome.turns.items() if not is_out(turn.node)}

    def failed(self, turn: Turn) -> Failure:
        error, name, stays_out = turn.error, turn.node.name, is_out(turn.node)
        setback = error if isinstance(error, SetbackError) else None
        is_taken = isinstance(error, TakenOverError)
        standing = f"{name} stays out" if stays_out and not is_taken else name
        lines = [f"{standing}: {error}"]
        left = [host for host in self._unfinished if host != turn.host]
        if self._is_roll and left:
            lines.append(f"The roll stopped there, with {counted(len(left), 'server')} not begun.")
        if is_taken:
            return Failure("\n".join(lines), {}, [NextRun("To see where things stand", check=True)])
        hosts = {turn.host: setback.summary} if setback else {}
        return Failure("\n".join(lines), hosts, list(self._past_failure(turn, setback.remedy if setback else None)))

    def _past_failure(self, turn: Turn, remedy: str | None) -> Iterator[NextRun]:
        name, stays_out = turn.node.name, is_out(turn.node)
        if remedy == "maintenance_force_off":  # For this server alone, and not for those that follow it.
            force = dict.fromkeys([*["maintenance_power_off"] * (not self._is_roll), remedy], "true")
            yield self._again("To cut its power, which may damage data on it", [turn.host], force)
        elif remedy:
            yield NextRun(f"To take {name} back as it is", "maintenance_end", [turn.host], {remedy: name})
        if self._is_roll and (rest := self._without({turn.host})):
            out = {name} | {each.name for each in self.outcome.before.values() if is_out(each)}
            out -= {each.node.name for each in self.outcome.turns.values() if each.is_done}
            room = {"maintenance_max_nodes": str(len(out) + 1)} if stays_out else {}
            purpose = f"To leave {name} {'out' if stays_out else 'as it is'}, and carry on with the rest"
            yield self._again(purpose, rest, room)
        yield NextRun("Once that is put right, to carry on", hosts=self._unfinished)

    def _without(self, hosts: Collection[str]) -> list[str]:
        """A --limit for the unfinished hosts but these, if it can be short."""
        rest = [host for host in self._unfinished if host not in hosts]
        if len(rest) <= _LISTED:
            return rest
        return [self.run.limit or "all", *(f"!{host}" for host in hosts)] if len(hosts) < _LISTED else []

    def _again(
        self, purpose: str, hosts: Sequence[str], more: Mapping[str, str] | None = None, check: bool | None = None
    ) -> NextRun:
        """By the playbook's name, since a --limit is otherwise left as it was in AWX and in the user's own playbook."""
        given = {name: value for name, value in self.run.variables.items() if name.startswith("maintenance_")}
        playbook = _PLAYBOOKS[self.outcome.operation]
        return NextRun(purpose, playbook, hosts, given | dict(more or {}), check or self.outcome.check_mode)

    def _with_given(self, variable: str, names: Sequence[str]) -> str:
        given = self.run.variables.get(variable)
        earlier = values.names(given) if isinstance(given, str | list) else []
        return ",".join(dict.fromkeys([*earlier, *names]))
