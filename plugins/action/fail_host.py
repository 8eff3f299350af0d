# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Fails a host that one of the roles has found at fault."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase
from ansible.template import trust_as_template

from ..plugin_utils._blame import fail_host, show


class ActionModule(ActionBase):
    TRANSFERS_FILES = False
    _requires_connection = False
    _VALID_ARGS = frozenset[str]()

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        host, batch = (task_vars or {})["inventory_hostname"], (task_vars or {})["ansible_play_batch"]
        at_fault = self._blame("hosts")
        is_first = host not in at_fault or host == next(name for name in batch if name in at_fault)
        if is_first and not self._task.no_log:
            show(self._blame("lines"))
        fail_host(host, at_fault.get(host))

    def _blame(self, key: str) -> Any:
        """One part at a time, since every host at fault comes here, and there may be a thousand."""
        return self._templar.evaluate_expression(trust_as_template(f"_metalpool_blame.{key}"))
