"""The right-hand side of a `match`: a literal, a list of them, or operators."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from .._common import values
from .._common.errors import InvalidValueError
from .._common.text import suggestion
from .fields import ANYTHING, BOOLEAN, NUMBER, TEXT

_ORDER: Mapping[str, Callable[[Any, Any], bool]] = {
    "gt": operator.gt,
    "ge": operator.ge,
    "lt": operator.lt,
    "le": operator.le,
}
OPERATORS = (*_ORDER, "not", "regex", "exists")


@dataclass(frozen=True)
class Test:
    """`name` is an operator, or `in` for literals. The operand of `not` is a tuple of Tests."""

    name: str
    operand: Any

    def passes(self, value: object) -> bool:
        """A list passes when one of its items does."""
        if self.name == "exists":
            return bool((value is not None) == self.operand)
        if self.name == "not":
            return not all(test.passes(value) for test in self.operand)
        items = value if isinstance(value, list) else [value]
        return any(self._passes_item(item) for item in items if item is not None)

    def _passes_item(self, item: object) -> bool:
        if self.name == "in":
            return any(_text(item) == _text(wanted) for wanted in self.operand)
        if self.name == "regex":
            return bool(self.operand.search(_text(item)))
        number = _number(item)
        if number is not None and not isinstance(self.operand, str):
            return _ORDER[self.name](number, self.operand)
        return bool(_version(item)) and _ORDER[self.name](_version(item), _version(self.operand))


def parse_tests(wanted: object, field: Any) -> tuple[Test, ...]:
    """`field` says what the value under test holds, so that a test which could never pass is refused."""
    if not isinstance(wanted, Mapping):
        literals = wanted if isinstance(wanted, list) else [wanted]
        if not literals:
            raise InvalidValueError("an empty list matches nothing; list the values, or drop this key")
        return (Test("in", tuple(_literal(each, field) for each in literals)),)
    if not wanted:
        raise InvalidValueError(f"give a value, or one of {', '.join(OPERATORS)}")
    return tuple(_operator(str(name), operand, field) for name, operand in wanted.items())


def _operator(name: str, operand: object, field: Any) -> Test:
    if name not in OPERATORS:
        raise InvalidValueError(f"{name} is not an operator; {suggestion(name, OPERATORS)}")
    if name == "exists":
        return Test(name, values.boolean(operand))
    if name == "not":
        return Test(name, parse_tests(operand, field))
    if name == "regex":
        try:
            return Test(name, re.compile(values.text(operand)))
        except re.error as error:
            raise InvalidValueError(f"{operand!r} is not a regular expression: {error}") from None
    if field not in (NUMBER, TEXT, ANYTHING):
        raise InvalidValueError(f"{name} compares numbers and versions, and this field holds neither")
    bound = _literal(operand, field) if field != TEXT or not isinstance(operand, int) else operand
    if isinstance(bound, bool) or not _version(bound):
        raise InvalidValueError(f"{name} needs a number or a version, not {operand!r}")
    return Test(name, bound)


def _literal(value: object, field: Any) -> object:
    if value is None:
        raise InvalidValueError("null never matches; use {exists: false}")
    if isinstance(field, Mapping) or isinstance(value, Mapping | list):
        raise InvalidValueError("compare one field with a value, or with a list of values")
    if field == NUMBER:
        if _number(value) is None:
            raise InvalidValueError(f"this field is a number, and {value!r} is not; give one, without a unit")
        return _number(value)
    if field == BOOLEAN:
        return values.boolean(value)
    if isinstance(field, tuple):
        return values.one_of(*field)(value)
    return value if field == ANYTHING else values.text(value)


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _number(value: object) -> float | None:
    return float(str(value)) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", str(value).strip()) else None


def _version(value: object) -> tuple[int, ...]:
    """The first dotted number: (2, 34) in `U46 v2.34 (03/11/2025)`. Trailing zeros don't count."""
    found = re.search(r"[0-9]+(\.[0-9]+)+", _text(value)) or re.search(r"[0-9]+", _text(value))
    return tuple(map(int, re.sub(r"(\.0+)+$", "", found[0]).split("."))) if found else ()
