# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The action behind the report role."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ..module_utils._common.errors import Problems
from ..module_utils._common.files import write_whole
from ..module_utils._common.text import printable
from ..module_utils._common.variables import Variables, names_of
from ..module_utils._drain.eviction import eviction_obstacle
from ..module_utils._kube.nodes import list_nodes
from ..module_utils._kube.workloads import load_workloads, registered_drivers
from ..module_utils._model.marks import SOURCES
from ..module_utils._model.node import Json
from ..module_utils._report.artifacts import as_artifacts
from ..module_utils._report.document import build_report
from ..module_utils._report.machines import observe
from ..module_utils._report.next_commands import NextCommands
from ..module_utils._report.settings import ReportSettings, read_report_settings
from ..module_utils._report.spreadsheet import as_csv
from ..module_utils._report.terminal import terminal_lines
from ..plugin_utils._fleet import FleetAction
from ..plugin_utils._inventory import Inventory
from ..plugin_utils._page.render import as_html

_FORMATS: Mapping[str, Callable[[Json], str]] = {
    "json": lambda report: json.dumps(report, indent=2) + "\n",
    "csv": as_csv,
    "html": as_html,
}


class ActionModule(FleetAction):
    VARIABLES = (ReportSettings, *FleetAction.VARIABLES)

    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        names = names_of(ReportSettings)
        given = {host: inventory.variables(host, names) for host in inventory.play_hosts}
        settings = read_report_settings(Variables(inventory.shared(given, names), problems))
        with self.open_fleet(inventory, problems, frozenset(SOURCES), writes=False) as (client, fleet, _access):
            nodes, workloads = list_nodes(client), load_workloads(client)
            drivers = workloads.registered_drivers or registered_drivers(client)
            seen = observe(fleet, nodes, workloads, drivers, int(client.now()), partial(eviction_obstacle, client))
            connection = client.connection
            commands = NextCommands(self.invocation, connection.options.get("kubeconfig"), connection.context.name)
            report = build_report(seen, client.host, settings.firmware, commands)

        rows = settings.rows if settings.rows_given or not self.is_verbose else None
        lines = terminal_lines(report, rows, brief=not settings.rows_given)
        for form, path in settings.files.items():
            if not self._task.check_mode:
                write_whole(path, _FORMATS[form](report))
            lines.append(printable(f"{'Would write' if self._task.check_mode else 'Wrote'} {path}"))
        return {"changed": bool(settings.files), "table": lines, "warnings": report["warnings"], **as_artifacts(report)}
