"""Reads an option's value as Flink does."""

from __future__ import annotations

import re
from collections.abc import Callable

from ..._common.errors import InvalidValueError
from ..._common.text import suggestion

Value = float | str
ORDERED = ("duration", "schedule", "integer", "number")

_UNITS = {
    "ns nano nanos nanosecond nanoseconds": 1,
    "µs micro micros microsecond microseconds": 10**3,
    "ms milli millis millisecond milliseconds": 10**6,
    "s sec secs second seconds": 10**9,
    "m min minute minutes": 60 * 10**9,
    "h hour hours": 3600 * 10**9,
    "d day days": 86400 * 10**9,
}
_NANOSECONDS = {unit: size for units, size in _UNITS.items() for unit in units.split()}
_CRON = re.compile(r"[-0-9*,/]+(\s+[-0-9*,/]+){2}(\s+[-0-9A-Za-z*?,/#]+){3}(\s+[-0-9*,/]+)?")


def parse(kind: str, text: str) -> Value:
    """Values that mean the same come back equal, and those of an ORDERED kind as numbers, but for a cron expression."""
    if "|" in kind:
        return _choice(kind.split("|"), text.strip())
    return _PARSERS[kind](text.strip())


def _duration(text: str) -> int:
    found = re.fullmatch(r"([0-9]{1,18})\s*(\w*)", text)
    size = found and _NANOSECONDS.get(found[2].lower() or "ms")
    if not (found and size):
        raise InvalidValueError(f"{text!r} is no duration; give a whole number and one of ms, s, min, h or d: 90 s")
    return int(found[1]) * size


def _schedule(text: str) -> Value:
    """Quartz wants a `?` for either the day of the month or the day of the week."""
    if _CRON.fullmatch(text) and text.split()[3:6:2].count("?") == 1:
        return text
    try:
        return _duration(text or "0")
    except InvalidValueError:
        raise InvalidValueError(
            f"{text!r} is neither a duration, such as 6 h, nor a Quartz cron expression, such as 0 0 3 * * ?"
        ) from None


def _integer(text: str) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,10}", text) or not -(2**31) <= int(text) < 2**31:
        raise InvalidValueError(f"expected a whole number of 32 bits, not {text!r}")
    return int(text)


def _number(text: str) -> float:
    if not re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?", text):
        raise InvalidValueError(f"expected a number, not {text!r}")
    return float(text)


def _choice(choices: list[str], text: str) -> str:
    if text.lower() not in map(str.lower, choices):
        raise InvalidValueError(f"{text!r} is not a choice; {suggestion(text, choices)}")
    return text.lower()


def _map(text: str) -> str:
    """The message leaves the value out, since HTTP headers hold tokens."""
    unquoted = re.sub(r"""'[^']*'|"[^"]*\"""", ":", text)
    if text and not all(":" in entry for entry in unquoted.split(",")):
        raise InvalidValueError("expected entries such as name:value,other:value")
    return text


_PARSERS: dict[str, Callable[[str], Value]] = {
    "boolean": lambda text: _choice(["true", "false"], text),
    "duration": _duration,
    "integer": _integer,
    "map": _map,
    "number": _number,
    "schedule": _schedule,
    "text": str,
}
