# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Runs the module of this name, with the pins that the trust playbook has recorded."""

from __future__ import annotations

from ..plugin_utils._bmc_action import BmcAction


class ActionModule(BmcAction):
    pass
