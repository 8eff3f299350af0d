# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The action behind the chart role."""

from __future__ import annotations

from ..module_utils._charts.any_chart import VARIABLES, read_release
from ..module_utils._charts.settings import ChartSettings
from ..module_utils._common.variables import Variables
from ..plugin_utils._chart_action import SHARED, ChartAction, Job


class ActionModule(ChartAction):
    PARAMETERS = VARIABLES
    VARIABLES = (*PARAMETERS, *SHARED)

    def read(self, variables: Variables, settings: ChartSettings) -> Job:
        release = read_release(variables, settings)
        return lambda run: run.deploy([release])
