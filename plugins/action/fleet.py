# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Brings the Nodes of all the play's hosts in line, as one task."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

from ..module_utils._common.errors import Problems
from ..module_utils._site.parts import SitePart
from ..plugin_utils._inventory import Inventory
from ..plugin_utils._nodes_part import NodesAction


class ActionModule(NodesAction):
    def open_parts(
        self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems, opened: ExitStack
    ) -> Sequence[SitePart]:
        return [self.open_nodes(inventory, task_vars, problems, opened)]
