"""The base of the actions that install charts."""

from __future__ import annotations

import os
from abc import abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ansible.plugins.loader import module_loader

from ..module_utils._charts.helm.program import KubernetesCore
from ..module_utils._charts.run import ChartResult, ChartRun, Mode, chart_run
from ..module_utils._charts.settings import SHARED_VARIABLES, ChartSettings, read_settings
from ..module_utils._common.errors import Problems
from ..module_utils._common.variables import Variables
from ..module_utils._model.planned import PLANNED_NODES
from ._action import CLUSTER_VARIABLE, ControllerAction, connection_options
from ._inventory import Inventory

Job = Callable[[ChartRun], None]


class ChartAction(ControllerAction):
    """`VARIABLES` hold for the whole cluster. `PARAMETERS` differ from call to call, and may use the play's facts."""

    VARIABLES: tuple[str, ...] = ()
    PARAMETERS: tuple[str, ...] = ()

    @abstractmethod
    def read(self, variables: Variables, settings: ChartSettings) -> Job | str:
        """Returns the work to do, or says why there is none. It is started only if `variables` had no problem."""

    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        given = inventory.cluster_settings((*self.VARIABLES, *SHARED_VARIABLES, CLUSTER_VARIABLE))
        given |= inventory.variables(str(task_vars["inventory_hostname"]), (*self.PARAMETERS, PLANNED_NODES))
        variables = Variables(given, problems)
        settings, connection = read_settings(variables), connection_options(variables)
        job = self.read(variables, settings)
        problems.raise_if_any()
        if isinstance(job, str):
            return ChartResult(lines=[job]).as_result()

        module = module_loader.find_plugin("kubernetes.core.helm")
        core = KubernetesCore.at(Path(module).parents[2] if module else None)
        mode = Mode(bool(self._task.check_mode), bool(self._task.diff), self.progress)
        with (
            self.connected(connection) as client,
            chart_run(client, settings, core, mode, os.environ) as run,
        ):
            job(run)
        return run.outcome.as_result()
