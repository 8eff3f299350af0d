# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Brings the Nodes of all the play's hosts in line, as one task."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..module_utils._common.errors import MetalpoolError, Problems
from ..module_utils._common.variables import Variables
from ..module_utils._kube.cluster import cluster_id
from ..module_utils._model.marks import SOURCES
from ..module_utils._model.planned import describe_planned
from ..module_utils._nodes.result import fleet_report
from ..module_utils._nodes.run import reconcile
from ..module_utils._nodes.settings import APPLY_DIGEST, sources_for_tags
from ..plugin_utils._fleet import FleetAction
from ..plugin_utils._fleet_slips import differs
from ..plugin_utils._inventory import Inventory
from ..plugin_utils._slips import misspelt_tags

_OTHER_PARTS = frozenset({"control_plane", "node_sitter", "stackable", "flink"})


class ActionModule(FleetAction):
    VARIABLES = (*FleetAction.VARIABLES, APPLY_DIGEST)

    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        tags, skip = task_vars["ansible_run_tags"], inventory.skipped_tags
        sources = sources_for_tags(tags, skip, inventory.own_tags)
        slips = misspelt_tags([*tags, *skip], {*SOURCES, *_OTHER_PARTS, *inventory.own_tags})
        meant = sources_for_tags(
            [slips.get(each, each) for each in tags], [slips.get(each, each) for each in skip], inventory.own_tags
        )
        if any(slips.get(each) in inventory.own_tags for each in skip):
            meant = frozenset()
        if not sources:
            skipped = f"Nodes were left alone, since the tags select none of: {', '.join(SOURCES)}"
            warnings = [skipped] if _OTHER_PARTS.isdisjoint(tags) else []  # A misspelt tag must not pass unseen.
            nothing = {"nodes": {}, "planned": {}, "unreadable": {}, "failures": [], "digest": ""}
            return {"changed": False, "table": [skipped], "warnings": warnings, **nothing}
        check_mode = self._task.check_mode
        given = inventory.variables(task_vars["inventory_hostname"], [APPLY_DIGEST.name])
        digest = Variables(given, problems).get(APPLY_DIGEST)
        if digest:  # What comes after a failure is another plan, which needs its own approval.
            unapproved = {name: value for name, value in self.invocation.variables.items() if name != APPLY_DIGEST.name}
            self.invocation = replace(self.invocation, variables=unapproved, check=True)
        with self.open_fleet(inventory, problems, sources) as (client, fleet, access):
            if meant != sources and differs(fleet, replace(fleet.policy, sources=meant), fleet.hosts, client):
                hints = "; ".join(f"{tag} is no tag: did you mean {right}?" for tag, right in slips.items())
                raise MetalpoolError(f"Nothing was written, since a misspelt tag would change the plan. {hints}")
            outcome = reconcile(client, fleet, access, check_mode, self.progress, digest)
            if not (outcome.before.managed or access.cluster_id):
                with suppress(MetalpoolError):  # An account may lack the right to look it up.
                    line = f"metalpool_cluster_id: {cluster_id(client)}"
                    self.progress("So that this inventory refuses any other cluster, add to its group_vars/all:")
                    self.progress(line)
        planned = describe_planned(step.after for step in outcome.applied if check_mode)
        return fleet_report(outcome, check_mode, self._task.diff, self.is_verbose) | {"planned": planned}
