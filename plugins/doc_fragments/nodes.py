# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The options that are variables of the nodes role too."""

from __future__ import annotations

from ..module_utils._nodes.options import LABEL_KEYS, STATE_OPTIONS
from ..plugin_utils._docs import documented, fragment


class ModuleDocFragment:
    DOCUMENTATION = fragment(documented(STATE_OPTIONS))
    LABEL_KEYS = fragment(documented(LABEL_KEYS))
