"""The base of the actions that install charts."""

from __future__ import annotations

import os
from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ansible.plugins.loader import module_loader

from ..module_utils._charts.helm.program import KubernetesCore
from ..module_utils._charts.result import ChartResult
from ..module_utils._charts.run import ChartRun, Mode, run_charts
from ..module_utils._charts.settings import ChartSettings, read_settings
from ..module_utils._common.errors import Problems
from ..module_utils._common.variables import Declarations, Variables, names_of
from ..module_utils._model.planned import PLANNED_NODES
from ._action import CLUSTER, ControllerAction
from ._internals.executor import identity_of
from ._inventory import Inventory
from ._once import once_among

Job = Callable[[ChartRun], None]
SHARED: Declarations = (ChartSettings, CLUSTER)


class ChartAction(ControllerAction):
    """`PARAMETERS` are the variables that differ from call to call, and may use the play's facts."""

    PARAMETERS: Declarations = ()

    @abstractmethod
    def read(self, variables: Variables, settings: ChartSettings) -> Job | str:
        """Returns the work to do, or says why there is none. It is started only if `variables` had no problem."""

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

    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        own = [*names_of(*self.PARAMETERS), PLANNED_NODES]
        given = inventory.cluster_settings([name for name in names_of(*self.VARIABLES) if name not in own])
        given |= inventory.variables(str(task_vars["inventory_hostname"]), own)
        variables = Variables(given, problems)
        settings, connection = read_settings(variables), variables.get(CLUSTER)
        job = self.read(variables, settings)
        self.refuse_bad_input(inventory, problems, is_configured=not isinstance(job, str))
        if isinstance(job, str):
            return ChartResult(lines=[job]).as_result()

        module = module_loader.find_plugin("kubernetes.core.helm")
        core = KubernetesCore.at(Path(module).parents[2] if module else None)
        mode = Mode(bool(self._task.check_mode), bool(self._task.diff), self.progress)
        with self.connected(connection) as client:
            outcome = run_charts(job, client, settings, core, mode, os.environ)
        return outcome.as_result() | ({"next_runs": outcome.failure.next_runs} if outcome.failure else {})
