"""Reads the variables of the parts that hold for the whole cluster, for their own roles and for `site`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ansible.plugins.loader import module_loader

from ..module_utils._apps.flink import settings as flink
from ..module_utils._apps.flink.run import run_flink
from ..module_utils._apps.node_sitter import settings as node_sitter
from ..module_utils._apps.node_sitter.run import run_node_sitter
from ..module_utils._apps.stackable import settings as stackable
from ..module_utils._apps.stackable.run import run_stackable
from ..module_utils._charts import any_chart
from ..module_utils._charts.helm.program import KubernetesCore
from ..module_utils._charts.result import ChartResult
from ..module_utils._charts.run import ChartRun, chart_store
from ..module_utils._charts.settings import ChartSettings, read_settings
from ..module_utils._common.errors import Problems
from ..module_utils._common.variables import Declarations, Variables, names_of
from ..module_utils._control_plane.result import ControlPlaneResult
from ..module_utils._control_plane.settings import ControlPlaneSettings
from ..module_utils._kube.settings import Access
from ..module_utils._site.cluster_parts import ChartPart, ControlPlanePart
from ..module_utils._site.parts import IdlePart, SitePart
from ..module_utils._site.settings import PlanSettings
from ._action import CLUSTER, ControllerAction
from ._inventory import Inventory

# Connects. It is called only once no part has found a problem in its variables.
Opener = Callable[[ExitStack], SitePart]


class ControlPlaneRole:
    name, title = ControlPlanePart.name, ControlPlanePart.title
    variables: Declarations = (ControlPlaneSettings, Access, CLUSTER, PlanSettings)

    def read(self, action: ControllerAction, inventory: Inventory, host: str, problems: Problems) -> Opener:
        given = Variables(inventory.cluster_settings(names_of(ControlPlaneSettings, Access, CLUSTER)), problems)
        settings, connection = given.load(ControlPlaneSettings, access=given.load(Access)), given.get(CLUSTER)
        action.note_slips(inventory, problems, is_configured=settings.workloads is not None)
        if settings.workloads is None:
            return lambda _opened: IdlePart(self.name, self.title, ControlPlaneResult().as_result() | {"planned": {}})
        return lambda opened: ControlPlanePart(opened.enter_context(action.connected(connection)), settings)


@dataclass(frozen=True)
class ChartJob:
    """`title` is for one that is not known by its role's."""

    run: Callable[[ChartRun], None]
    leaves: bool
    title: str | None = None


@dataclass(frozen=True)
class ChartRole:
    """`job` returns the work to do, or says why there is none. It is also given the variables of every host.

    `parameters` are the variables that differ from call to call, and may use the play's facts.
    """

    name: str
    title: str
    job: Callable[[Variables, ChartSettings, Iterable[Variables]], ChartJob | str]
    own: Declarations = ()
    parameters: Declarations = ()

    @property
    def variables(self) -> Declarations:
        return (*self.parameters, *self.own, ChartSettings, CLUSTER, PlanSettings)

    def read(self, action: ControllerAction, inventory: Inventory, host: str, problems: Problems) -> Opener:
        given = inventory.cluster_settings(names_of(*self.own, ChartSettings, CLUSTER))
        variables = Variables(given | inventory.variables(host, names_of(*self.parameters)), problems)
        settings, connection = read_settings(variables), variables.get(CLUSTER)
        hosts = (Variables(inventory.variables(each, ["node_taints"]), problems, each) for each in inventory.all_hosts)
        job = self.job(variables, settings, hosts)
        action.note_slips(inventory, problems, is_configured=not isinstance(job, str))
        if isinstance(job, str):
            return lambda _opened: IdlePart(self.name, self.title, ChartResult(lines=[job]).as_result())
        return partial(self._open, action, job, settings, connection)

    def _open(
        self,
        action: ControllerAction,
        job: ChartJob,
        settings: ChartSettings,
        connection: Mapping[str, Any] | None,
        opened: ExitStack,
    ) -> SitePart:
        module = module_loader.find_plugin("kubernetes.core.helm")
        core = KubernetesCore.at(Path(module).parents[2] if module else None)
        client = opened.enter_context(action.connected(connection))
        charts = opened.enter_context(chart_store(client, settings, core, os.environ))
        return ChartPart(self.name, job.title or self.title, job.run, job.leaves, client, settings, charts)


def _chart(variables: Variables, settings: ChartSettings, hosts: Iterable[Variables]) -> ChartJob:
    release = any_chart.read_release(variables, settings)
    return ChartJob(lambda run: run.deploy([release]), release.absent, f"Chart {release}")


def _node_sitter(variables: Variables, settings: ChartSettings, hosts: Iterable[Variables]) -> ChartJob | str:
    sitter = node_sitter.read_node_sitter(variables, settings, hosts)
    return ChartJob(partial(run_node_sitter, sitter), sitter.release.absent) if sitter else node_sitter.SKIPPED


def _stackable(variables: Variables, settings: ChartSettings, hosts: Iterable[Variables]) -> ChartJob | str:
    platform = stackable.read_platform(variables, settings)
    if platform is None:
        return "stackable_release is not set, so Stackable is left alone"
    return ChartJob(partial(run_stackable, platform), leaves=not platform.operators)


def _flink(variables: Variables, settings: ChartSettings, hosts: Iterable[Variables]) -> ChartJob | str:
    found = flink.read_flink(variables, settings)
    return ChartJob(partial(run_flink, found), found.release.absent) if found else flink.SKIPPED


CONTROL_PLANE = ControlPlaneRole()
CHART = ChartRole("chart", "Chart", _chart, parameters=any_chart.VARIABLES)
NODE_SITTER = ChartRole("node_sitter", "node-sitter", _node_sitter, node_sitter.VARIABLES)
STACKABLE = ChartRole("stackable", "Stackable", _stackable, stackable.VARIABLES)
FLINK = ChartRole("flink", "Flink", _flink, flink.VARIABLES)
