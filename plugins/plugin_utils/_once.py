"""Lets the hosts of a play share one run of a task.

`run_once` would go by the first host alone, and so drop another host's `when`, or its different variables.
"""

from __future__ import annotations

import fcntl
import hashlib
import json
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from ansible import constants

Result = dict[str, Any]


def run_file(key: str) -> Path:
    """Each task has a process of its own, but they share a private folder, which Ansible removes at the end."""
    return Path(vars(constants)["DEFAULT_LOCAL_TMP"]) / f"metalpool-{hashlib.sha256(key.encode()).hexdigest()}"


def once_among(batch: Collection[str], host: str, key: str, work: Callable[[], Result]) -> Result:
    """The first host with this `key` does the work. One that comes a second time, as on a retry, does it again."""
    with run_file(key).open("a+", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        shared = json.loads(file.read() or "{}")
        if host in shared.get("waiting", ()):
            result = _second_hand(shared["result"])
        else:
            shared = {"waiting": list(batch), "result": (result := work())}
        file.truncate(0)
        json.dump(shared | {"waiting": [name for name in shared["waiting"] if name != host]}, file)
        return result


def _second_hand(result: Result) -> Result:
    """The same outcome, with nothing more changed and nothing to show again."""
    blame = {"blame": result["blame"] | {"lines": [], "hosts": {}}} if "blame" in result else {}
    return {key: value for key, value in result.items() if key != "diff"} | {"changed": False} | blame
