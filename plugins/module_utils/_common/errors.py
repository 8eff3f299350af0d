"""Errors that are shown to the user as they are, without a traceback."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from .failures import Failure, NextRun
from .text import some

_HOSTS = 10


class MetalpoolError(Exception):
    """Its message names the cause and the remedy."""

    def as_failure(self) -> Failure:
        return Failure(str(self))


class RerunError(MetalpoolError):
    """The remedy is another command than the same run again."""

    def __init__(self, message: str, *next_runs: NextRun) -> None:
        super().__init__(message)
        self._next_runs = next_runs

    def as_failure(self) -> Failure:
        return Failure(str(self), next_runs=self._next_runs)


class InvalidValueError(MetalpoolError, ValueError):
    """One value is wrong. Whoever knows where it came from adds that."""


@dataclass(frozen=True)
class Problem:
    host: str | None
    variable: str
    message: str

    @property
    def name(self) -> str:
        """`variable` may go on into a field or an item."""
        return re.split(r"[.\[]", self.variable)[0]


class InvalidInputError(MetalpoolError):
    """Every problem in the user's input, as one message. `locate` says where one was written, if it knows."""

    def __init__(self, problems: Iterable[Problem], locate: Callable[[Problem], str | None] | None = None) -> None:
        self.problems = list(problems)
        # A mistake in a group's variables is one line, however many hosts inherit it.
        self._mistakes: dict[str, dict[str | None, Problem]] = {}
        for problem in self.problems:
            self._mistakes.setdefault(f"{problem.variable}: {problem.message}", {})[problem.host] = problem
        self.lines = []
        for what, found in self._mistakes.items():
            hosts = some(filter(None, found), _HOSTS)
            places = dict.fromkeys(filter(None, map(locate, list(found.values())[:_HOSTS]))) if locate else {}
            where = f" ({some(places, 3, '; ')})" if places else ""
            self.lines.append(f"- {hosts}: {what}{where}" if hosts else f"- {what}{where}")
        super().__init__("\n".join(["Nothing was written. Fix the following, then run again:", *self.lines]))

    def as_failure(self, fleet_size: int = 0, extra_variables: Collection[str] = ()) -> Failure:
        """A mistake that the whole fleet inherits is no one host's."""
        wrong: dict[str, dict[str, None]] = {}
        for found in self._mistakes.values():
            for host, problem in found.items():
                if host is not None and not 1 < fleet_size <= len(found):
                    wrong.setdefault(host, {})[problem.variable] = None
        hosts = {host: f"It has a mistake in {some(names, 3)}" for host, names in wrong.items()}
        if any(problem.name in extra_variables for problem in self.problems):
            return Failure(str(self), hosts, [NextRun("With the right value after -e")])
        return Failure(str(self), hosts)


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
