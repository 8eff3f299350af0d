"""What went wrong, which hosts are at fault, and what to run next."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, zip_longest

from .commands import Invocation
from .text import printable

# Of a list in a message, and of the hosts in a --limit.
_LISTED = 20


@dataclass(frozen=True)
class NextRun:
    """By default, the same run again. It needs to cover only the `hosts`, if there are any."""

    purpose: str = "Once that is put right"
    playbook: str | None = None
    hosts: Sequence[str] = ()
    variables: Mapping[str, object] = field(default_factory=dict)
    check: bool | None = None

    def lines(self, run: Invocation | None) -> list[str]:
        """A module has no `run` to repeat, so it only names the variables."""
        if run is None:
            given = " and ".join(f"{name}={value}" for name, value in self.variables.items() if value)
            return [f"{self.purpose}, run again with {given}."] if given else []
        narrows = 0 < len(self.hosts) <= _LISTED and (self.playbook or run.can_narrow)
        command = run.command(
            self.playbook, limit=self.hosts if narrows else None, variables=self.variables, check=self.check
        )
        return [f"{self.purpose}:", f"  {command}"]


NEW_PLAN = NextRun("To see the new plan", check=True)


@dataclass(frozen=True)
class Failure:
    """`hosts` are those at fault, each with a few words for its line in Ansible's output."""

    text: str
    hosts: Mapping[str, str] = field(default_factory=dict)
    next_runs: Sequence[NextRun] = ()

    def after_writes(self) -> Failure:
        """Whatever refuses to go on knows only of its own writes, not of those that came before it in the run."""
        return replace(self, text=re.sub(r"^Nothing was ", "Nothing more was ", self.text, flags=re.MULTILINE))

    def ending(self, run: Invocation | None) -> list[str]:
        return [line for each in self.next_runs or [NextRun()] for line in each.lines(run)]

    def spelled(self, run: Invocation | None) -> str:
        return "\n".join([self.text, *self.ending(run)])


def shown(failures: Sequence[Failure], run: Invocation, in_full: bool) -> list[str]:
    """The lines for a terminal. Failures that follow each other and have the same next command share it."""
    lines: list[str] = []
    for failure, following in zip_longest(failures, failures[1:]):
        text = failure.text.splitlines()
        lines += ["", *(text if in_full else _shortened(text))]
        if following is None or following.ending(run) != failure.ending(run):
            lines += failure.ending(run)
    return [printable(line) for line in lines[1:]]


def warning_shown(text: str, in_full: bool) -> str:
    """A list keeps its lines."""
    lines = [printable(line) for line in re.split(r"\n(?=- )", text)]
    return "\n".join(lines if in_full else _shortened(lines))


def at_fault(failures: Sequence[Failure]) -> dict[str, str]:
    summaries: dict[str, list[str]] = {}
    for failure in failures:
        for host, summary in failure.hosts.items():
            summaries.setdefault(host, []).append(printable(summary))
    return {host: ". ".join(each) for host, each in summaries.items()}


def _shortened(lines: Sequence[str]) -> Iterator[str]:
    for bullet, found in groupby(lines, lambda line: line.partition("- ")[0]):
        items = list(found)
        is_long_list = not bullet.strip() and len(items) > _LISTED + 1
        yield from items[:_LISTED] if is_long_list else items
        if is_long_list:
            yield f"{bullet}- and {len(items) - _LISTED} more, which -v shows"
