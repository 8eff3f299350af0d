# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The action behind the report role."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ..module_utils._common import values
from ..module_utils._common.errors import InvalidValueError, Problems
from ..module_utils._common.text import printable
from ..module_utils._common.variables import Variables
from ..module_utils._drain.eviction import eviction_obstacle
from ..module_utils._kube.nodes import list_nodes
from ..module_utils._kube.workloads import load_workloads, registered_drivers
from ..module_utils._model.marks import SOURCES
from ..module_utils._model.node import Json
from ..module_utils._report.document import build_report
from ..module_utils._report.files import read_destinations, write_whole
from ..module_utils._report.machines import observe
from ..module_utils._report.spreadsheet import as_csv
from ..module_utils._report.terminal import terminal_lines
from ..plugin_utils._fleet import FleetAction
from ..plugin_utils._inventory import Inventory
from ..plugin_utils._page.render import as_html

_FORMATS: Mapping[str, Callable[[Json], str]] = {
    "report_json": lambda report: json.dumps(report, indent=2) + "\n",
    "report_csv": as_csv,
    "report_html": as_html,
}
_VARIABLES = (*_FORMATS, "report_rows")


class ActionModule(FleetAction):
    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        given = {host: inventory.variables(host, _VARIABLES) for host in inventory.play_hosts}
        variables = Variables(inventory.shared(given, _VARIABLES), problems)
        destinations, rows = read_destinations(variables, _FORMATS), variables.read("report_rows", _rows, 40)
        with self.open_fleet(inventory, problems, frozenset(SOURCES)) as (client, fleet, _access):
            nodes, workloads = list_nodes(client), load_workloads(client)
            drivers = workloads.registered_drivers or registered_drivers(client)
            seen = observe(fleet, nodes, workloads, drivers, int(client.now()), partial(eviction_obstacle, client))
            report = build_report(seen, client.host)

        lines = terminal_lines(report, rows)
        for variable, path in destinations.items():
            if not self._task.check_mode:
                write_whole(path, _FORMATS[variable](report))
            lines.append(printable(f"{'Would write' if self._task.check_mode else 'Wrote'} {path}"))
        return {"changed": bool(destinations), "table": lines, **{key: report[key] for key in ("totals", "warnings")}}


def _rows(value: object) -> int | None:
    try:
        return None if str(value).strip() == "all" else values.count(value, least=1)
    except InvalidValueError:
        raise InvalidValueError(f"expected all, or a whole number from 1 up, not {value!r}") from None
