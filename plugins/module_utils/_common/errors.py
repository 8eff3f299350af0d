"""Errors that are shown to the user as they are, without a traceback."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


class MetalpoolError(Exception):
    """Its message names the cause and the remedy."""


class InvalidValueError(MetalpoolError, ValueError):
    """One value is wrong. Whoever knows where it came from adds that."""


@dataclass(frozen=True)
class Problem:
    host: str | None
    variable: str
    message: str


class InvalidInputError(MetalpoolError):
    """Every problem in the user's input, as one message."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        # A mistake in a group's variables is one line, however many hosts inherit it.
        hosts_by_mistake: dict[str, dict[str, None]] = {}
        for problem in self.problems:
            hosts = hosts_by_mistake.setdefault(f"{problem.variable}: {problem.message}", {})
            if problem.host is not None:
                hosts[problem.host] = None
        self.lines = [
            f"- {', '.join(hosts)}: {what}" if hosts else f"- {what}" for what, hosts in hosts_by_mistake.items()
        ]
        super().__init__("\n".join(["Nothing was written. Fix the following, then run again:", *self.lines]))


class Problems:
    """Collects problems, so that the user sees all of them at once."""

    def __init__(self) -> None:
        self.found: list[Problem] = []
        self._unusable: set[tuple[str | None, str]] = set()

    def add(self, host: str | None, variable: str, message: str) -> None:
        if (host, variable) not in self._unusable:
            self.found.append(Problem(host, variable, message))

    def add_unusable(self, host: str | None, variable: str, message: str) -> None:
        """For a variable that has no value to check, so that it is not reported as missing too."""
        self.add(host, variable, message)
        self._unusable.add((host, variable))

    @contextmanager
    def at(self, host: str | None, variable: str) -> Iterator[None]:
        """Records an InvalidValueError raised in the block, and carries on after it."""
        try:
            yield
        except InvalidValueError as error:
            self.add(host, variable, str(error))

    def raise_if_any(self) -> None:
        if self.found:
            raise InvalidInputError(self.found)
