"""Books a failure to the hosts at fault.

One task covers the fleet, and Ansible would book its failure to the first host. So that task only returns its `blame`,
and a later one, which only the hosts at fault run, fails with it.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NoReturn

from ansible.utils.display import Display

from ..module_utils._common.commands import Invocation
from ..module_utils._common.failures import Failure, at_fault, shown
from ._internals.failing import BriefFailure

_ABOVE = "The cause and the next command are above."


def blame_for(
    failures: Sequence[Failure], run: Invocation, task_vars: Mapping[str, Any], in_run: Collection[str], in_full: bool
) -> dict[str, Any]:
    """Only hosts `in_run` can be failed. With none at fault, localhost stands in, or else the task's own host."""
    own = str(task_vars["inventory_hostname"])
    hosts = {host: summary for host, summary in at_fault(failures).items() if host in in_run}
    return {
        "lines": shown(failures, run, in_full),
        "msg": "\n\n".join(failure.spelled(run) for failure in failures),
        "hosts": hosts,
        "patterns": [_pattern(host, task_vars["groups"]) for host in hosts or dict.fromkeys(["localhost", own])],
    }


def fail_host(host: str, summary: str | None) -> NoReturn:
    blameless = "The run failed" if host == "localhost" else "The run failed, through no fault of this host"
    raise BriefFailure(f"{summary or blameless}. {_ABOVE}")


def show(lines: Sequence[str]) -> None:
    if lines:
        Display().display("\n".join(lines))


def _pattern(host: str, groups: Collection[str]) -> str:
    """What matches the host in a play's `hosts`, where a group of its name wins, and punctuation has a meaning."""
    if re.fullmatch(r"\w[\w.-]*", host) and (host == "localhost" or host not in groups):
        return host
    return "~" + re.sub(r"\W", lambda found: f"\\U{ord(found[0]):08x}", host) + "$"
