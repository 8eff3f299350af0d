# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Fails a host that one of the roles has found at fault."""

from __future__ import annotations

from typing import Any

from ansible.plugins.action import ActionBase

from ..plugin_utils._blame import fail_host


class ActionModule(ActionBase):
    TRANSFERS_FILES = False
    _requires_connection = False
    _VALID_ARGS = frozenset[str]()

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        task_vars = task_vars or {}
        blame, host = self._templar.template(task_vars["_metalpool_blame"]), task_vars["inventory_hostname"]
        first = next((name for name in task_vars["ansible_play_batch"] if name in blame["hosts"]), host)
        fail_host(blame, host, with_text=host == first and not self._task.no_log)
