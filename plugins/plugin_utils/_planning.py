"""The base of the actions that write to the cluster: it runs their parts, and writes the plan's files."""

from __future__ import annotations

import fcntl
import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from ..module_utils._common.errors import MetalpoolError, Problems
from ..module_utils._common.files import write_whole
from ..module_utils._common.variables import Variables, names_of
from ..module_utils._site.document import document_of, joined
from ..module_utils._site.markdown import as_markdown
from ..module_utils._site.parts import PartOutcome, Pass, SitePart
from ..module_utils._site.run import SiteRun
from ..module_utils._site.settings import PlanSettings, read_plan_settings
from ._action import WRITTEN, ControllerAction
from ._inventory import Inventory
from ._once import run_file


class PlanningAction(ControllerAction):
    """Its `VARIABLES` must include PlanSettings."""

    plan_settings = PlanSettings()

    @abstractmethod
    def open_parts(
        self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems, opened: ExitStack
    ) -> Sequence[SitePart]:
        """In the order of installing. It raises for everything in `problems` before it contacts anything."""

    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        check_mode, names = bool(self._task.check_mode), names_of(PlanSettings)
        # Where localhost leads the play, it alone would miss a variable of any group but `all`.
        hosts = task_vars["ansible_play_batch"][:2] if self._task.run_once else [task_vars["inventory_hostname"]]
        given = inventory.shared({str(host): inventory.variables(str(host), names) for host in hosts}, names)
        self.plan_settings = settings = read_plan_settings(Variables(given, problems), check_mode)
        if settings.digest:
            self.plan_again_after_failure("metalpool_apply_digest")
        earlier = self.planned_earlier(inventory, str(task_vars["inventory_hostname"]), problems)
        run = SiteRun(
            settings, Pass(check_mode, self.progress, bool(self._task.diff), self.is_verbose, planned=earlier)
        )
        try:
            with ExitStack() as opened:
                parts = self.open_parts(inventory, task_vars, problems, opened)
                run.run(parts, self)
        except MetalpoolError as error:
            run.stops.append(self.failure_of(error, inventory, task_vars))
        try:
            _write_files(run, is_final=True)  # Also after a failure, or an older file would pass for this run's.
        except MetalpoolError as error:
            run.stops.append(error.as_failure())
        result = self.result_of(run)
        failures = {"failures": run.failures} if run.failures or "failures" in result else {}
        return result | failures | {"stops": run.stops}

    def planned_earlier(self, inventory: Inventory, host: str, problems: Problems) -> dict[str, Any]:
        """The Nodes as an earlier task of a check run would leave them."""
        return {}

    def plan_again_after_failure(self, approval: str) -> None:
        """What comes after a failure is another plan, which needs its own approval."""
        unapproved = {name: value for name, value in self.invocation.variables.items() if name != approval}
        self.invocation = replace(self.invocation, variables=unapproved, check=True)

    def part_begins(self, part: SitePart) -> None:
        """A single part needs no heading."""

    def part_ends(self, outcome: PartOutcome) -> None:
        """A single part is shown with the task's result."""

    def about_to_write(self, run: SiteRun) -> None:
        _write_files(run, is_final=False)

    def result_of(self, run: SiteRun) -> dict[str, Any]:
        return dict(run.outcomes[0].result) if run.outcomes else {"changed": False}


def _write_files(run: SiteRun, is_final: bool) -> None:
    """The roles of one run share its files, each adding its parts."""
    settings = run.settings
    if not settings.has_files:
        return
    with run_file(f"plan {settings.json} {settings.markdown}").open("a+", encoding="utf-8") as earlier:
        fcntl.flock(earlier, fcntl.LOCK_EX)
        earlier.seek(0)
        own = document_of(run, run_file(WRITTEN).exists())
        document = joined([*map(json.loads, earlier), own])
        if is_final:
            earlier.write(json.dumps(own) + "\n")
        if settings.json:
            write_whole(settings.json, json.dumps(document, indent=2) + "\n")
        if settings.markdown:
            write_whole(settings.markdown, as_markdown(document))
