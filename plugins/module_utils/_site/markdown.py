"""The plan as a comment on a pull request.

Whatever a user, a BMC or the cluster has worded stands in code, where it can neither format, link nor mention anyone.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from .._common.text import counted, printable
from .._model.marks import HARDWARE
from .._model.node import Json

# GitHub takes 65,536 characters, and GitLab more. The rest is room for a job's own words.
LONGEST = 60_000
MARKER = "<!-- metalpool.k8s plan -->"
# Rows that show without a click, and the variants of one label's change that get a row each.
_OPEN, _VARIANTS = 12, 5
K = TypeVar("K")
V = TypeVar("V")


@dataclass(frozen=True)
class _Room:
    """How many rows a list may have, how many names a row, and how many characters a text."""

    rows: int
    names: int
    width: int


_ROOMS = (_Room(500, 30, 1000), _Room(150, 10, 400), _Room(40, 5, 300), _Room(10, 3, 200), _Room(2, 1, 100))


def as_markdown(document: Json) -> str:
    """As much as fits. At worst that is the counts alone."""
    texts = ("\n".join(_lines(document, room)) + "\n" for room in _ROOMS)
    counts_alone = "\n".join([MARKER, _headline(document), "", "It is too long for a comment. See its JSON file.", ""])
    return next((text for text in texts if len(text.encode()) <= LONGEST), counts_alone)


def _headline(document: Json) -> str:
    parts = document["parts"]
    changes = sum(len(part["changes"]) for part in parts)
    holds = Counter(hold["planned"] for part in parts for hold in part["holds"])
    counts = [counted(changes, "change") if changes else "no changes" if document["digest"] else "not complete"]
    counts += [f"{holds[False]} held"] * bool(holds[False]) + [f"{holds[True]} to approve"] * bool(holds[True])
    is_applied = any(part["status"] == "applied" for part in parts)
    verdict = "failed" if document["failures"] else "applied" if is_applied else ""
    return f"### metalpool.k8s plan{f' ({verdict})' if verdict else ''}: {', '.join(counts)}"


def _lines(document: Json, room: _Room) -> Iterator[str]:
    yield from (MARKER, _headline(document))
    if said := [line for failure in document["failures"] for line in (*failure.splitlines(), "")][:-1]:
        shown = [_cut(line, room.width) for line in said[: room.rows]] + ["..."] * (len(said) > room.rows)
        fence = _ticks("".join(shown), 3)
        # Indented, since GitLab runs a line that starts with a slash as a command.
        yield from ("", f"{fence}text", *(f" {line}".rstrip() for line in shown), fence)
    for part in document["parts"]:
        if part["status"] == "failed" or any(part[key] for key in ("changes", "holds", "stays", "warnings")):
            yield from _part(part, room, document["check"])
    quiet = [part for part in document["parts"] if part["status"] in ("planned", "applied") and not part["changes"]]
    if quiet:
        yield from ("", f"Unchanged: {', '.join(part['title'] for part in quiet)}.")
    if document["digest"]:
        yield from ("", f"Digest: `{document['digest']}`")
    if document["approve"]:
        yield from ("", f"It lets these Nodes past the guards: {_names(document['approve'], room)}")


def _part(part: Json, room: _Room, is_check: bool) -> Iterator[str]:
    state = {"planned": "" if is_check else ", not applied", "failed": ", failed"}.get(part["status"], "")
    yield from ("", f"#### {part['title']}: {counted(len(part['changes']), 'change')}{state}")
    for planned, heading in ((False, "Held by the guards"), (True, "Goes through only if this plan is approved")):
        holds = _grouped(
            ((f"{_code(each['change'], room)}, {each['guard']} guard: {_code(each['reason'], room)}"), each["node"])
            for each in part["holds"]
            if each["planned"] == planned
        )
        yield from _section(f"**{heading}:**", [_row(what, "Node", names, room) for what, names in holds.items()], room)
    heading = "**Changes:**" if part["holds"] else ""
    yield from _section(heading, list(_changes(part["changes"], room)), room)
    stays = _grouped(((each["kind"], each["reason"]), _name(each)) for each in part["stays"])
    rows = [f"- {_code(kind, room)}, since {why}: {_names(names, room)}" for (kind, why), names in stays.items()]
    yield from _section("**Stays on purpose:**", rows, room)
    yield from _section("**Warnings:**", [f"- {_code(each, room)}" for each in part["warnings"]], room)


def _changes(changes: Sequence[Json], room: _Room) -> Iterator[str]:
    """What takes something away comes first, and the hardware's labels last, since the end is folded or cut."""
    ordered = sorted(changes, key=lambda each: (not each["disruptive"], each["source"] == HARDWARE))
    by_key = _grouped(
        ((not each["disruptive"], each["kind"], each["key"] or each["summary"], each["action"]), each)
        for each in ordered
    )
    for (is_mild, kind, key, action), alike in by_key.items():
        variants = _grouped(((each["summary"], each["reason"]), _name(each)) for each in alike)
        if is_mild and alike[0]["key"] and len(variants) > _VARIANTS:
            what = f"{action} {_code(key, room)}, in {len(variants)} ways that the JSON file lists"
            yield _row(what, kind, list(map(_name, alike)), room)
        else:
            for (summary, reason), names in variants.items():
                yield _row(f"{_code(summary, room)} ({_code(reason, room)})", kind, names, room)


def _section(heading: str, rows: Sequence[str], room: _Room) -> Iterator[str]:
    if not rows:
        return
    yield from ("", heading) if heading else ()
    opened = min(_OPEN, room.rows)
    yield from ("", *rows[:opened])
    if folded := rows[opened : room.rows]:
        yield from ("", f"<details><summary>{len(folded)} more</summary>", "", *folded, "", "</details>")
    if cut := len(rows[room.rows :]):
        yield from ("", f"And {cut} more, which the JSON file lists.")


def _row(what: str, kind: str, names: Sequence[str], room: _Room) -> str:
    noun = kind if kind.isalnum() else "object"
    return f"- {counted(len(names), noun) if len(names) > 1 else noun} {_names(names, room)}: {what}"


def _names(names: Sequence[str], room: _Room) -> str:
    rest = len(names) - room.names
    return ", ".join(_code(name, room) for name in names[: room.names]) + (f" and {rest} more" if rest > 0 else "")


def _name(entry: Json) -> str:
    return "/".join(filter(None, (entry["namespace"], entry["name"])))


def _grouped(pairs: Iterable[tuple[K, V]]) -> dict[K, list[V]]:
    groups: dict[K, list[V]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def _code(text: str, room: _Room) -> str:
    shown = _cut(text, room.width).strip() or "-"
    ticks, gap = _ticks(shown, 1), " " * ("`" in shown)
    return f"{ticks}{gap}{shown}{gap}{ticks}"


def _cut(text: str, width: int) -> str:
    return printable(text if len(text) <= width else f"{text[: width - 3]}...")


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
