# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Brings the Nodes of all the play's hosts in line, as one task."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..module_utils._errors import Problems
from ..module_utils._policy.marks import SOURCES
from ..module_utils._policy.policy import sources_for_tags
from ..module_utils._run.node_report import node_report
from ..module_utils._run.reconcile import reconcile
from ..plugin_utils._fleet import FleetAction
from ..plugin_utils._inventory import Inventory


class ActionModule(FleetAction):
    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        sources = sources_for_tags(task_vars["ansible_run_tags"], task_vars["ansible_skip_tags"], self._task.tags)
        if not sources:
            skipped = f"Nodes were left alone, since the tags select none of: {', '.join(SOURCES)}"
            return {"changed": False, "nodes": {}, "unreadable": {}, "table": [skipped], "failures": []}
        with self.open_fleet(inventory, problems, sources) as (client, fleet, access):
            outcome = reconcile(client, fleet, access, self._task.check_mode, self.progress)
        return node_report(outcome, self._task.check_mode, self._task.diff)
