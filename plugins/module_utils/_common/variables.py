"""Reads named variables, noting each problem instead of stopping at the first."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from . import values
from .errors import Problems

T = TypeVar("T")
D = TypeVar("D")


@dataclass(frozen=True)
class Variables:
    """`spelling` maps an inventory variable's name to the name that the user wrote, where a module's option differs.

    `within` says where in a larger variable these are fields, as in `metalpool_pools[gpu].`.
    """

    given: Mapping[str, Any]
    problems: Problems
    host: str | None = None
    spelling: Mapping[str, str] = field(default_factory=dict)
    within: str = ""

    def name(self, variable: str) -> str:
        return self.within + self.spelling.get(variable, variable)

    def raw(self, variable: str) -> Any:
        value = self.given.get(self.spelling.get(variable, variable))
        return None if values.is_unset(value) else value

    def read(self, variable: str, parse: Callable[[Any], T], default: D) -> T | D:
        value = self.raw(variable)
        if value is not None:
            with self.checking(variable):
                return parse(value)
        return default

    def checking(self, variable: str, item: object = None) -> AbstractContextManager[None]:
        return self.problems.at(self.host, self.name(variable) + ("" if item is None else f"[{item}]"))

    def reject(self, variable: str, message: str) -> None:
        self.problems.add(self.host, self.name(variable), message)
