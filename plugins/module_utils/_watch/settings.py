"""How often the watcher asks, and for how long."""

from __future__ import annotations

from dataclasses import dataclass

from .._common import values
from .._common.errors import InvalidValueError
from .._common.variables import variable
from .._model.marks import HEALTH, RULES, SECURITY

WATCHED_SOURCES = frozenset({HEALTH, SECURITY, RULES})


def _time(value: object) -> float:
    if not (seconds := values.duration(value)):
        raise InvalidValueError("must be more than 0; give a time such as 10s or 1h, or leave it unset")
    return seconds


@dataclass(frozen=True)
class WatchSettings:
    interval: float = variable(
        "watch_interval", _time, "10s", "How often each BMC is asked, with one request.", on_slip="warn"
    )
    refresh: float = variable(
        "watch_refresh",
        _time,
        "1h",
        "How often all of each BMC's facts are read, and a refused password is tried again.",
        on_slip="warn",
    )
    duration: float | None = variable(
        "watch_duration",
        _time,
        None,
        "How long to watch, though never less than one round. By default, until the run is stopped.",
        on_slip="warn",
    )
