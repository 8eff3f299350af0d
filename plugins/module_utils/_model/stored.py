"""What the annotations' formats share."""

from __future__ import annotations

import json
from datetime import datetime
from typing import Any

from .node import Json

# All that reading a damaged annotation can raise.
DAMAGE = (AttributeError, KeyError, OverflowError, RecursionError, TypeError, ValueError)


def compact(stored: Json) -> str:
    return json.dumps(stored, separators=(",", ":"), sort_keys=True)


def seconds_at(text: str) -> int:
    return int(datetime.fromisoformat(text).timestamp())


def typed(value: object, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError(value)
    return value
