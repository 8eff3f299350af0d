# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The action behind the stackable role."""

from __future__ import annotations

from ..plugin_utils._chart_action import ChartAction
from ..plugin_utils._cluster_parts import STACKABLE


class ActionModule(ChartAction):
    ROLE, VARIABLES = STACKABLE, STACKABLE.variables
