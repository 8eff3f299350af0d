"""The terminal's last section: what a ticket needs of each troubled machine, and the commands to run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from .._common.text import counted, some
from .._model.node import Json
from .attention import PART_FIELDS, ROUTINE

_MOST_MACHINES = 12
_PART_LABELS = ("location", "model", "part number", "spare part", "serial")
_REASONS = {"not_ready": "Not Ready", "held": "Held", "fence": "Fence", "disruption": "Change", "unreadable": "BMC"}


def next_steps(attention: Sequence[Json], common: Collection[str], rows: int | None, see_all: str) -> list[str]:
    """The table has said what is wrong. What is routine, or has a `common` summary, gets one step for all."""
    by_host: dict[str, list[Json]] = defaultdict(list)
    shared: dict[str, list[Json]] = defaultdict(list)
    for entry in attention:
        if entry["kind"] in ROUTINE or entry["summary"] in common:
            shared[entry["advice" if entry["kind"] in ROUTINE else "summary"]].append(entry)
        else:
            by_host[entry["host"]].append(entry)
    shown = list(by_host.values())[: rows and min(rows, _MOST_MACHINES)]
    blocks = [[*_heading(entries[0], cuts=rows is not None), *_steps(entries)] for entries in shown]
    if left := len(by_host) - len(shown):
        blocks.append([f"{counted(left, 'more machine')} to look at; {see_all}, or write a file with report_html."])
    for entries in shared.values():
        first, *others = dict.fromkeys(entry["name"] for entry in entries)
        blocks.append([first + (f", and likewise {some(others, 1)}" if others else ""), *_steps(entries[:1])])
    return ["NEXT STEPS, WORST FIRST", *(line for block in blocks for line in ("", *block))] if blocks else []


def _heading(entry: Json, cuts: bool) -> Iterator[str]:
    server = ", ".join(filter(None, (entry["model"], entry["serial"] and f"serial {entry['serial']}")))
    yield entry["name"] + (f" ({server})" if server else "")
    if pods := entry["pods"]:
        yield f"  Pods: {some(pods, 3 if cuts else len(pods))}"


def _steps(entries: Sequence[Json]) -> Iterator[str]:
    by_command = defaultdict(list)
    for entry in entries:
        by_command[entry["command"]].append(entry)
    for command, sharing in by_command.items():
        for entry in sharing:
            if entry["part"] and entry["part"]["name"]:
                yield "; ".join(filter(None, (f"  Faulty: {_part(entry['part'])}", entry["reason"])))
            elif entry["kind"] in _REASONS and entry["reason"]:
                yield f"  {_REASONS[entry['kind']]}: {entry['reason']}"
            elif entry["kind"] not in ROUTINE:
                yield "; ".join(filter(None, (f"  {entry['summary']}", entry["reason"])))
        yield from (f"  {sharing[0]['advice']}", f"    {command}")


def _part(part: Json) -> str:
    """What a vendor asks about it, as far as the BMC says, and its name does not."""
    name = part["name"]
    known = ((label, part[field]) for field, label in zip(PART_FIELDS, _PART_LABELS, strict=True) if part[field])
    return ", ".join(
        [name, *(f"{label} {text}" for label, text in known if f" {text} ".lower() not in f" {name} ".lower())]
    )
