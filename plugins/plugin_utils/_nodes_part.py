"""Reads the variables and the hardware for the Nodes' part of a run, for the role `nodes` and for `site`."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

from ..module_utils._common.errors import MetalpoolError, Problems
from ..module_utils._common.variables import Declarations, Variables
from ..module_utils._kube.cluster import cluster_id
from ..module_utils._model.marks import SOURCES
from ..module_utils._nodes.run import NodesResult
from ..module_utils._nodes.settings import APPLY_DIGEST, sources_for_tags
from ..module_utils._site.nodes_part import NodesPart
from ..module_utils._site.parts import IdlePart, SitePart
from ..module_utils._site.settings import PlanSettings
from ._fleet import FleetAction
from ._fleet_slips import differs
from ._inventory import Inventory
from ._planning import PlanningAction
from ._slips import misspelt_tags

_OTHER_PARTS = frozenset({"control_plane", "node_sitter", "stackable", "flink"})


class NodesAction(PlanningAction, FleetAction):
    VARIABLES: Declarations = (*FleetAction.VARIABLES, APPLY_DIGEST, PlanSettings)

    def open_nodes(
        self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems, opened: ExitStack
    ) -> SitePart:
        tags, skip, own = task_vars["ansible_run_tags"], inventory.skipped_tags, inventory.own_tags
        sources = sources_for_tags(tags, skip, own)
        slips = misspelt_tags([*tags, *skip], {*SOURCES, *_OTHER_PARTS, *own})
        meant = sources_for_tags(
            [slips.get(each, each) for each in tags], [slips.get(each, each) for each in skip], own
        )
        if any(slips.get(each) in own for each in skip):
            meant = frozenset()
        if not sources:
            problems.raise_if_any()
            skipped = f"Nodes were left alone, since the tags select none of: {', '.join(SOURCES)}"
            warnings = [skipped] if _OTHER_PARTS.isdisjoint(tags) else []  # A misspelt tag must not pass unseen.
            nothing = {"changed": False, "nodes": {}, "planned": {}, "unreadable": {}, "failures": [], "digest": ""}
            return IdlePart(NodesPart.name, NodesPart.title, nothing | {"table": [skipped], "warnings": warnings})

        first = next(iter(inventory.play_hosts), str(task_vars["inventory_hostname"]))
        digest = Variables(inventory.variables(first, [APPLY_DIGEST.name]), problems).get(APPLY_DIGEST)
        if digest:
            self.plan_again_after_failure(APPLY_DIGEST.name)
        client, fleet, access = opened.enter_context(self.open_fleet(inventory, problems, sources, logouts=opened))
        if meant != sources and differs(fleet, replace(fleet.policy, sources=meant), fleet.hosts, client):
            hints = "; ".join(f"{tag} is no tag: did you mean {right}?" for tag, right in slips.items())
            raise MetalpoolError(f"Nothing was written, since a misspelt tag would change the plan. {hints}")

        def suggest_cluster_id(outcome: NodesResult) -> None:
            if not (outcome.before.managed or access.cluster_id):
                with suppress(MetalpoolError):  # An account may lack the right to look it up.
                    line = f"metalpool_cluster_id: {cluster_id(client)}"
                    self.progress("So that this inventory refuses any other cluster, add to its group_vars/all:")
                    self.progress(line)

        return NodesPart(client, fleet, access, self.plan_settings, suggest_cluster_id, digest)
