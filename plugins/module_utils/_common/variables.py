"""Declares a variable once, and reads it, noting each problem instead of stopping at the first.

The roles' argument specs, the modules' options and the reference are all drawn from these declarations.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Literal, TypeVar

from . import values
from .errors import Problems

T = TypeVar("T")
D = TypeVar("D")
Parse = Callable[[Any], Any]


@dataclass(frozen=True, eq=False)
class Variable:
    """`default` is as a user would write it. A `secret` one may hold a password.

    `on_slip` says whether a misspelling of its name stops the run, only warns, or is weighed by what it would change.
    """

    name: str
    parse: Parse
    default: object
    description: str
    secret: bool = False
    on_slip: Literal["stop", "weigh", "warn"] = "weigh"

    def __str__(self) -> str:
        return self.name

    @cached_property
    def unset(self) -> Any:
        return None if self.default is None else self.parse(self.default)

    @property
    def option(self) -> str:
        """Its name in a module, which is without the prefix."""
        return self.name.partition("_")[2]

    @property
    def spec(self) -> dict[str, Any]:
        """As an option of a module."""
        default = {} if self.default in (None, "", [], {}) else {"default": self.default}
        return {**values.kind_of(self.parse), **default}

    def as_field(self) -> Any:
        return field(default_factory=lambda: self.unset, repr=not self.secret, metadata={Variable: self})


# Each is a variable, or a dataclass with some among its fields.
Declarations = tuple[type | Variable, ...]


def variable(name: str, parse: Parse, default: object, description: str, **more: Any) -> Any:
    """A field of a dataclass, which `Variables.load` fills."""
    return Variable(name, parse, default, description, **more).as_field()


def declared(*settings: type | Variable) -> list[Variable]:
    return [one for each in settings for one in ([each] if isinstance(each, Variable) else _fields(each).values())]


def names_of(*settings: type | Variable) -> list[str]:
    return [each.name for each in declared(*settings)]


def specs_of(variables: Iterable[Variable]) -> dict[str, dict[str, Any]]:
    """As a module's argument spec."""
    return {each.option: each.spec | {"no_log": each.secret} for each in variables}


def _fields(settings: type) -> dict[str, Variable]:
    return {each.name: each.metadata[Variable] for each in fields(settings) if Variable in each.metadata}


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

    def name(self, variable: str | Variable) -> str:
        return self.within + self.spelling.get(str(variable), str(variable))

    def raw(self, variable: str | Variable) -> Any:
        value = self.given.get(self.spelling.get(str(variable), str(variable)))
        return None if values.is_unset(value) else value

    def read(self, variable: str, parse: Callable[[Any], T], default: D) -> T | D:
        value = self.raw(variable)
        if value is not None:
            with self.checking(variable):
                return parse(value)
        return default

    def get(self, variable: Variable, then: Parse = lambda value: value) -> Any:
        """`then` checks or converts a given value further, by what only the caller knows."""
        return self.read(variable.name, lambda value: then(variable.parse(value)), variable.unset)

    def load(self, settings: type[T], then: Mapping[str, Parse] | None = None, **others: Any) -> T:
        """Fills a dataclass. `then` is as for `get`, by field, and `others` are fields that are not to be read."""
        found = {
            name: self.get(each, then[name]) if then and name in then else self.get(each)
            for name, each in _fields(settings).items()
            if name not in others
        }
        return settings(**found, **others)

    def unset(self, *variables: Variable) -> frozenset[str]:
        return frozenset(each.name for each in variables if self.raw(each) is None)

    def require(self, variable: str, what: str) -> None:
        if self.raw(variable) is None:
            self.reject(variable, f"is not set; set it to {what}")

    def checking(self, variable: str | Variable, item: object = None) -> AbstractContextManager[None]:
        return self.problems.at(self.host, self.name(variable) + ("" if item is None else f"[{item}]"))

    def reject(self, variable: str | Variable, message: str) -> None:
        self.problems.add(self.host, self.name(variable), message)
