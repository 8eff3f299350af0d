# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Watches the play's hosts, as one task that runs until it is stopped."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from ansible import context

from ..module_utils._bmc.routes import Routes
from ..module_utils._bmc.settings import Server
from ..module_utils._common.errors import Problems
from ..module_utils._common.variables import Variables, names_of
from ..module_utils._model.marks import SOURCES
from ..module_utils._nodes.hosts import Host
from ..module_utils._nodes.result import fleet_report
from ..module_utils._nodes.run import Fleet, reconcile
from ..module_utils._nodes.settings import sources_for_tags
from ..module_utils._trust.pin_file import TRUST_FILE, pin_path
from ..module_utils._watch.inventory_files import InventoryFiles, first_read_by
from ..module_utils._watch.rounds import Watch
from ..module_utils._watch.run import Outlets, WatchResult, watch_fleet
from ..module_utils._watch.scope import watchable
from ..module_utils._watch.settings import WATCHED_SOURCES, WatchSettings
from ..plugin_utils._fleet import FleetAction
from ..plugin_utils._internals.long_task import ended_by_signals, prepare_controller
from ..plugin_utils._inventory import Inventory
from ..plugin_utils._once import run_file

_OWN = (WatchSettings, Outlets)
_PID_FILE = partial(run_file, "watcher")
prepare_controller(_PID_FILE)


class ActionModule(FleetAction):
    VARIABLES = (*_OWN, *FleetAction.VARIABLES)

    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        sources = sources_for_tags(task_vars["ansible_run_tags"], inventory.skipped_tags, inventory.own_tags)
        if not sources:
            return {"changed": False, "warnings": ["Nothing is watched, since the tags leave the watcher out."]}
        if sources != frozenset(SOURCES):
            problems.add(None, "--tags or --skip-tags", "cannot pick the watcher's sources; leave them out")
        if len(task_vars["ansible_play_batch"]) < len(task_vars["ansible_play_hosts"]):
            problems.add(None, "serial", "would have only the first batch watched; take it off the play")
        if self._task.check_mode:
            return self._first_plan(inventory, problems)
        result = WatchResult()
        with ended_by_signals(_PID_FILE()):
            variables = self._variables(inventory, problems)
            settings, outlets = variables.load(WatchSettings), variables.load(Outlets)
            files = self._files(inventory, variables)
            with self.open_fleet(inventory, problems, frozenset(SOURCES)) as (client, fleet, access):
                fleet, servers, warnings = watchable(fleet, self._servers)
                self.show({"warnings": warnings})
                watch = Watch(client, fleet, access, servers, self._workers, settings, files)
                watch_fleet(watch, outlets, self.progress, result)
        return {"changed": bool(result.writes), **asdict(result)}

    def read_hardware(self, fleet: Fleet, servers: Sequence[Server], routes: Routes) -> Sequence[Host]:
        """The watcher reads them on sessions of its own."""
        self._servers, self._workers = servers, routes.workers
        if not self._task.check_mode:
            return fleet.hosts
        fleet, servers, warnings = watchable(fleet, servers)
        self.show({"warnings": warnings})
        return super().read_hardware(fleet, servers, routes)

    def _first_plan(self, inventory: Inventory, problems: Problems) -> dict[str, Any]:
        variables = self._variables(inventory, problems)
        for settings in _OWN:
            variables.load(settings)
        with self.open_fleet(inventory, problems, WATCHED_SOURCES) as (client, fleet, access):
            outcome = reconcile(client, fleet, access, True, self.progress)
        return fleet_report(outcome, True, bool(self._task.diff), self.is_verbose)

    @staticmethod
    def _variables(inventory: Inventory, problems: Problems) -> Variables:
        names = names_of(*_OWN)
        given = {host: inventory.variables(host, [*names, TRUST_FILE.name]) for host in inventory.play_hosts}
        first = given[inventory.play_hosts[0]] if given else {}
        return Variables({**first, **inventory.shared(given, names)}, problems)

    @staticmethod
    def _files(inventory: Inventory, variables: Variables) -> InventoryFiles:
        extra = [Path(each[1:]) for each in context.CLIARGS.get("extra_vars") or () if each.startswith("@")]
        playbooks = [str(each) for each in context.CLIARGS.get("args") or ()]
        pins = pin_path(replace(variables, problems=Problems()), inventory.sources)
        return InventoryFiles([*inventory.sources, *playbooks], [*extra, pins], first_read_by(os.getppid()))
