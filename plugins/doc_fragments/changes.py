# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""What holds for every task that changes Nodes."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
attributes:
  check_mode:
    description: Shows what a real run would change, hold and evict. Needs no write access.
    support: full
  diff_mode:
    description: Shows each changed label and taint, with its reason.
    support: full
"""
