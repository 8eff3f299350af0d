# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The action behind the node_sitter role."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from ..module_utils._apps.node_sitter.run import run_node_sitter
from ..module_utils._apps.node_sitter.settings import SKIPPED, VARIABLES, read_node_sitter
from ..module_utils._charts.settings import ChartSettings
from ..module_utils._common.errors import Problems
from ..module_utils._common.variables import Variables
from ..plugin_utils._chart_action import SHARED, ChartAction, Job
from ..plugin_utils._inventory import Inventory


class ActionModule(ChartAction):
    VARIABLES = (*VARIABLES, *SHARED)
    _hosts: Iterable[Variables] = ()

    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        self._hosts = (
            Variables(inventory.variables(host, ["node_taints"]), problems, host) for host in inventory.all_hosts
        )
        return super().perform(inventory, task_vars, problems)

    def read(self, variables: Variables, settings: ChartSettings) -> Job | str:
        sitter = read_node_sitter(variables, settings, self._hosts)
        return partial(run_node_sitter, sitter) if sitter else SKIPPED
