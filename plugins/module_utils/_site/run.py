"""Plans every part, and only then writes them, one after the other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Protocol

from .._common.errors import RerunError
from .._common.failures import NEW_PLAN, Failure, NextRun
from .._common.text import counted
from .._pools.settings import FILL_THE_POOL
from .parts import NODES, PartOutcome, Pass, SitePart
from .plan import digest_of
from .settings import PlanSettings

ONLY_IN_CHECK = dict.fromkeys(("metalpool_plan_for_approval", "metalpool_fail_on_changes"))
_STAYS_EMPTY = (
    "this run would leave it empty. Give a host that node_pool, "
    "or mark the pool `external: true` if something else fills it."
)


class Audience(Protocol):
    """It hears of the parts of a check run, or of those that are written, but not of their rehearsal."""

    def part_begins(self, part: SitePart) -> None: ...

    def part_ends(self, outcome: PartOutcome) -> None: ...

    def about_to_write(self, run: SiteRun) -> None: ...


@dataclass
class SiteRun:
    """It is filled in step by step, so a failed run reports truly too. `done` are those of a run that writes."""

    settings: PlanSettings
    mode: Pass
    planned: list[PartOutcome] = field(default_factory=list)
    done: list[PartOutcome] = field(default_factory=list)
    stops: list[Failure] = field(default_factory=list)
    is_sound: bool = False

    @property
    def outcomes(self) -> list[PartOutcome]:
        """Those to tell the user of."""
        return self.planned if self.mode.check else self.done

    @property
    def digest(self) -> str | None:
        return digest_of(each.plan.seal for each in self.planned or self.done) if self.is_sound else None

    @property
    def failures(self) -> list[Failure]:
        """Those that did not stop the run."""
        if self.stops and not self.done:
            # Under a digest, the holds may have been approved, and the next plan shows those that count.
            # Behind a part that cannot leave, they are for its pods, and must not be approved.
            sound = () if self.settings.digest else takewhile(lambda each: not each.stop, self.planned)
            return [failure for each in sound for failure in each.unlet]
        found = [failure for each in self.outcomes for failure in each.failures]
        changing = [each.plan for each in self.outcomes if each.result.get("changed")]
        if self.mode.check and self.settings.fail_on_changes and changing:
            counts = ", ".join(f"{plan.title} ({counted(len(plan.changes), 'change')})" for plan in changing)
            apply = NextRun("To bring the cluster in line", variables=ONLY_IN_CHECK, check=False)
            found.append(
                Failure(f"This would change, and metalpool_fail_on_changes is set: {counts}.", next_runs=[apply])
            )
        return found

    def run(self, parts: Sequence[SitePart], audience: Audience) -> None:
        """What leaves goes first, the last part first, since it needs what the earlier ones have put in place."""
        ordered = [*(part for part in reversed(parts) if part.leaves), *(part for part in parts if not part.leaves)]
        # A single part checks all before its first write by itself.
        if self.mode.check or len(parts) > 1 or self.settings.digest or self.settings.has_files:
            self._plan(ordered, audience)
            if self.mode.check or self.stops:
                return
            audience.about_to_write(self)
        turn = replace(self.mode, planned={})
        for number, part in enumerate(ordered):
            audience.part_begins(part)
            outcome = part.run(turn, self.planned[number].plan if self.settings.digest else None)
            self.done.append(outcome)
            audience.part_ends(outcome)
            if outcome.stop:
                self.stops.append(outcome.stop)
                return
        self.is_sound = True

    def _plan(self, parts: Sequence[SitePart], audience: Audience) -> None:
        """A part that fails does not keep the later ones from being checked, so that one run shows all."""
        turn = self.mode if self.mode.check else Pass(True, self.mode.progress, rehearses=True)
        for part in parts:
            if turn.rehearses:
                self.planned.append(part.run(turn, None))
            else:
                audience.part_begins(part)
                self.planned.append(part.run(turn, None))
                audience.part_ends(self.planned[-1])
        nodes = next((each for each in self.planned if each.plan.name == NODES and each.plan.essence), None)
        self.stops += (_beside(nodes, each.stop, turn.rehearses) for each in self.planned if each.stop)
        approved = self.settings.digest
        if (
            approved
            and not self.stops
            and (others := [e.plan.title for e in self.planned if e.plan.seal not in approved])
        ):
            raise RerunError(
                f"Nothing was written: the plan has changed since it was approved, in: {', '.join(others)}. The "
                "hardware, the cluster, a chart or the inventory differ, or the run's limit or tags. Plan again with "
                "--check, and approve that.",
                NEW_PLAN,
            )
        self.is_sound = not self.stops


def _beside(nodes: PartOutcome | None, stop: Failure, would_write: bool) -> Failure:
    """A chart's advice to run `nodes` is of no use in a run that includes them. But a fence should not wait for it."""
    if nodes is None:
        return stop
    next_runs = [each for each in stop.next_runs if each.playbook != "nodes"] or [NextRun()]
    if would_write and nodes.plan.changes and not nodes.plan.holds:
        next_runs.insert(0, NextRun("To bring only the Nodes in line meanwhile", "nodes"))
    return replace(stop, text=stop.text.replace(FILL_THE_POOL, _STAYS_EMPTY), next_runs=next_runs)
