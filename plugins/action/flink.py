# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The action behind the flink role."""

from __future__ import annotations

from functools import partial

from ..module_utils._apps.flink.run import run_flink
from ..module_utils._apps.flink.settings import SKIPPED, VARIABLES, read_flink
from ..module_utils._charts.settings import ChartSettings
from ..module_utils._common.variables import Variables
from ..plugin_utils._chart_action import SHARED, ChartAction, Job


class ActionModule(ChartAction):
    VARIABLES = (*VARIABLES, *SHARED)

    def read(self, variables: Variables, settings: ChartSettings) -> Job | str:
        flink = read_flink(variables, settings)
        return partial(run_flink, flink) if flink else SKIPPED
