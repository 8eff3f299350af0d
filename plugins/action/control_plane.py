# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The action behind the control_plane role."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..module_utils._common import values
from ..module_utils._common.errors import Problems
from ..module_utils._common.variables import Variables, names_of
from ..module_utils._control_plane.result import ControlPlaneResult
from ..module_utils._control_plane.run import run_control_plane
from ..module_utils._control_plane.settings import ControlPlaneSettings
from ..module_utils._kube.settings import Access
from ..module_utils._model.planned import PLANNED_NODES, describe_planned
from ..plugin_utils._action import CLUSTER, ControllerAction
from ..plugin_utils._inventory import Inventory


class ActionModule(ControllerAction):
    VARIABLES = (ControlPlaneSettings, Access, CLUSTER)

    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        variables = Variables(inventory.cluster_settings(names_of(*self.VARIABLES)), problems)
        settings, connection = (
            variables.load(ControlPlaneSettings, access=variables.load(Access)),
            variables.get(CLUSTER),
        )
        earlier = Variables(inventory.variables(str(task_vars["inventory_hostname"]), [PLANNED_NODES]), problems)
        planned: dict[str, Any] = earlier.read(PLANNED_NODES, values.mapping, {})
        self.refuse_bad_input(inventory, problems, is_configured=settings.workloads is not None)
        if settings.workloads is None:
            return ControlPlaneResult().as_result() | {"planned": planned}
        with self.connected(connection) as client:
            outcome = run_control_plane(client, settings, bool(self._task.check_mode), self.progress, planned)
        planned |= describe_planned(change.after for change in outcome.changes if self._task.check_mode)
        return outcome.as_result(diff=bool(self._task.diff)) | {"planned": planned}
