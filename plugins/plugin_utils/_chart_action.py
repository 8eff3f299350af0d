"""The base of the actions that have one part, which holds for the whole cluster."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

from ..module_utils._common import values
from ..module_utils._common.errors import Problems
from ..module_utils._common.variables import Variables, names_of
from ..module_utils._model.planned import PLANNED_NODES
from ..module_utils._site.parts import SitePart
from ._cluster_parts import ChartRole, ControlPlaneRole
from ._internals.executor import identity_of
from ._inventory import Inventory
from ._once import once_among
from ._planning import PlanningAction


class ClusterAction(PlanningAction):
    ROLE: ControlPlaneRole | ChartRole

    def planned_earlier(self, inventory: Inventory, host: str, problems: Problems) -> dict[str, Any]:
        return Variables(inventory.variables(host, [PLANNED_NODES]), problems).read(PLANNED_NODES, values.mapping, {})

    def open_parts(
        self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems, opened: ExitStack
    ) -> Sequence[SitePart]:
        open_part = self.ROLE.read(self, inventory, str(task_vars["inventory_hostname"]), problems)
        problems.raise_if_any()
        return [open_part(opened)]


class ChartAction(ClusterAction):
    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        """Hosts that ask for the same get one run between them."""
        work = partial(super().run, tmp, task_vars)
        if not task_vars or len(task_vars["ansible_play_hosts_all"]) < 2:
            return work()
        host, task, problems = str(task_vars["inventory_hostname"]), self._task, Problems()
        given = Inventory(task, self._templar, task_vars, problems).variables(host, names_of(*self.VARIABLES))
        unusable = [each.variable for each in problems.found]  # Or its host would pass for one that lacks it.
        environment = self._templar.template(task.environment)
        asked = (identity_of(task), given, unusable, environment, task.check_mode, task.diff)
        return once_among(task_vars["ansible_play_batch"], host, repr(asked), work)
