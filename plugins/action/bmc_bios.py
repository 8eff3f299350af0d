# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
from __future__ import annotations

from ..module_utils._bmc.control.tasks import BIOS
from ..plugin_utils._bmc_control import BmcControl


class ActionModule(BmcControl):
    TASK = BIOS
