"""Reads named variables, noting each problem instead of stopping at the first."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from .._errors import Problems
from . import values

T = TypeVar("T")


@dataclass(frozen=True)
class Variables:
    """`spelling` maps an inventory variable's name to the name that the user wrote, where a module's option differs."""

    given: Mapping[str, Any]
    problems: Problems
    host: str | None = None
    spelling: Mapping[str, str] = field(default_factory=dict)

    def name(self, variable: str) -> str:
        return self.spelling.get(variable, variable)

    def raw(self, variable: str) -> Any:
        value = self.given.get(self.name(variable))
        return None if values.is_unset(value) else value

    def read(self, variable: str, parse: Callable[[Any], T], default: T) -> T:
        value = self.raw(variable)
        if value is not None:
            with self.problems.at(self.host, self.name(variable)):
                return parse(value)
        return default
