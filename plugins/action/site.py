# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Plans the Nodes, the control plane and the charts, and only then writes them, as one task."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from ..module_utils._common.errors import Problems
from ..module_utils._site.nodes_part import NodesPart
from ..module_utils._site.parts import IdlePart, PartOutcome, SitePart
from ..module_utils._site.result import closing_lines, opening_line, site_result, unapproved_beside
from ..module_utils._site.run import SiteRun
from ..module_utils._site.settings import parts_for_tags
from ..plugin_utils._cluster_parts import CONTROL_PLANE, FLINK, NODE_SITTER, STACKABLE, ChartRole, ControlPlaneRole
from ..plugin_utils._inventory import Inventory
from ..plugin_utils._nodes_part import NodesAction

_ROLES: Sequence[ControlPlaneRole | ChartRole] = (CONTROL_PLANE, NODE_SITTER, STACKABLE, FLINK)
_LIMITED = (
    "The control plane, node-sitter, Stackable and Flink were skipped, since they hold for the whole cluster. "
    "To include them, add localhost to --limit."
)


class ActionModule(NodesAction):
    VARIABLES = tuple(dict.fromkeys((*NodesAction.VARIABLES, *(each for role in _ROLES for each in role.variables))))
    _notes: Sequence[str] = ()
    _nodes_digest: str | None = None

    def open_parts(
        self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems, opened: ExitStack
    ) -> Sequence[SitePart]:
        localhost = str(task_vars["hostvars"]["localhost"]["inventory_hostname"])  # An inventory may call it 127.0.0.1.
        batch, known = inventory.play_hosts, frozenset(inventory.all_hosts)
        skipped = set(inventory.skipped_tags)
        names = parts_for_tags(
            [role.name for role in _ROLES], task_vars["ansible_run_tags"], skipped, inventory.own_tags
        )
        selected = [role for role in _ROLES if role.name in names]
        if selected and localhost not in batch:
            selected, self._notes = [], ["", _LIMITED]
        openers = {
            role.name: role.read(self, inventory.part(role.name, role.variables, [localhost]), localhost, problems)
            for role in selected
        }

        nodes: SitePart = IdlePart(NodesPart.name, NodesPart.title)
        if skipped.isdisjoint({NodesPart.name, "always"}) and (hosts := [host for host in batch if host in known]):
            of_nodes = inventory.part(NodesPart.name, NodesAction.VARIABLES, hosts)
            nodes = self.open_nodes(of_nodes, task_vars, problems, opened)
        problems.raise_if_any()
        self._nodes_digest = nodes.digest if isinstance(nodes, NodesPart) else None
        others = (
            openers[each.name](opened) if each in selected else IdlePart(each.name, each.title) for each in _ROLES
        )
        return [nodes, *others]

    def part_begins(self, part: SitePart) -> None:
        if not isinstance(part, IdlePart) or part.result:
            self.show({"lines": ["", f"== {part.title}"]})

    def part_ends(self, outcome: PartOutcome) -> None:
        self.show(dict(outcome.result))

    def about_to_write(self, run: SiteRun) -> None:
        super().about_to_write(run)
        self.show({"lines": [opening_line(run)], "warnings": unapproved_beside(run, self._nodes_digest)})

    def result_of(self, run: SiteRun) -> dict[str, Any]:
        warnings = unapproved_beside(run, self._nodes_digest) if run.mode.check else []
        lines = [*self._notes, *closing_lines(run, self.invocation)]
        return site_result(run, self.invocation) | {"lines": lines, "warnings": warnings}
