# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The action behind the stackable role."""

from __future__ import annotations

from functools import partial

from ..module_utils._apps.stackable.run import run_stackable
from ..module_utils._apps.stackable.settings import VARIABLES, read_platform
from ..module_utils._charts.settings import ChartSettings
from ..module_utils._common.variables import Variables
from ..plugin_utils._chart_action import SHARED, ChartAction, Job


class ActionModule(ChartAction):
    VARIABLES = (*VARIABLES, *SHARED)

    def read(self, variables: Variables, settings: ChartSettings) -> Job | str:
        platform = read_platform(variables, settings)
        if platform is None:
            return "stackable_release is not set, so Stackable is left alone"
        return partial(run_stackable, platform)
