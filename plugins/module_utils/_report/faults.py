"""The last faults that each Node has recorded, and the parts that keep failing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from .._model.faults import known_faults
from .._model.node import Json, Node

_TIMES = 3
# A part that has been sound for this long needs nobody any more.
_QUIET = 30 * 24 * 3600


def describe_faults(node: Node, now: int) -> list[dict[str, Any]]:
    faults = known_faults(node)

    def recurs(place: tuple[str, str | None]) -> bool:
        ends = [fault.until or now for fault in faults if fault.place == place]
        return len(ends) >= _TIMES and now - max(ends) < _QUIET

    return [{**fault.as_json(), "recurring": recurs(fault.place)} for fault in faults]


def faults_of(machine: Json) -> list[Json]:
    return list(machine["node"]["faults"]) if machine["node"] else []


def fault_cells(fault: Json) -> tuple[str, str, str]:
    """Which part, from when and to when."""
    what = f"{fault['component']} {fault['severity']}" + (f": {fault['part']}" if fault["part"] else "")
    return what, _minute(fault["since"]), _minute(fault["until"]) if fault["until"] else "not ended"


def fault_line(fault: Json) -> str:
    what, since, until = fault_cells(fault)
    return f"{what}, from {since} to {until} UTC" if fault["until"] else f"{what}, since {since} UTC"


def recurring(faults: Sequence[Json]) -> Iterator[tuple[str, str | None]]:
    """For each part that keeps failing: a summary, and what its serial numbers show."""
    by_part = defaultdict(list)
    for fault in (each for each in faults if each["recurring"]):
        by_part[fault["part"] or fault["component"]].append(fault)
    for part, own in by_part.items():
        serials = list(dict.fromkeys(each["serial"] for each in own if each["serial"]))
        swapped = f"it has had the serial numbers {', '.join(serials)}, so suspect its slot or cable"
        summary = f"{part} keeps failing: {len(own)} faults since {own[0]['since'][:10]}"
        yield summary, swapped if serials[1:] else None


def _minute(timestamp: str) -> str:
    return timestamp.replace("T", " ")[:16]
