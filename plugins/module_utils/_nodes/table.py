"""The table of a run's Nodes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._common.text import counted, some, table
from .._model.maintenance import describe_out, is_out
from .._model.marks import DEGRADED, HARDWARE, HEALTH, STATUSES, UNKNOWN
from .node_changes import NodeChanges
from .planning.changes import Edit
from .planning.survey import Survey
from .settings import Policy

# Past this many Nodes, the table shows only those that changed or need attention, and no more entries than this.
_ENTRIES = 20
# More than this many hardware labels of a Node, or Nodes with the same entry, are counted.
_FEW = 3

# The cells between a Node's name and its news, and the news.
_Entry = tuple[tuple[str, ...], tuple[str, ...]]


def node_table(nodes: Sequence[NodeChanges], survey: Survey, check_mode: bool, whole: bool = False) -> list[str]:
    policy = survey.policy
    if whole or len(nodes) <= _ENTRIES:
        groups = [([node.after.name], _entry(node, policy, whole)) for node in nodes]
        shown = groups
    else:
        groups = list(_noteworthy(nodes, policy))
        shown = groups[:_ENTRIES]
    header = ["NODE", "HEALTH", "SECURITY", *["POOL"] * bool(policy.pools), "WOULD CHANGE" if check_mode else "CHANGES"]
    rows = [row for names, entry in shown for row in _rows(names, entry)]
    lines = table(header, rows) if rows else []
    if cut := sum(len(names) for names, _ in groups[len(shown) :]):
        lines.append(f"... and {cut} more with changes or faults")

    hidden = len(nodes) - sum(len(names) for names, _ in shown)
    counts = {
        "held": sum(bool(node.holds) for node in nodes),
        "out for maintenance": sum(is_out(node.after) for node in nodes),
        "unreadable": len(survey.unreadable),
        "not shown": hidden,
    }
    totals = [f"{sum(node.changed for node in nodes)} {'would change' if check_mode else 'changed'}"]
    totals += [f"{count} {what}" for what, count in counts.items() if count]
    return [
        *lines,
        f"{counted(len(nodes), 'Node')}, {', '.join(totals)}" + " (-v shows all)" * (len(shown) < len(nodes)),
    ]


def _noteworthy(nodes: Sequence[NodeChanges], policy: Policy) -> Iterator[tuple[list[str], _Entry]]:
    """The most urgent first."""
    names: dict[_Entry, list[str]] = {}
    for node in sorted(nodes, key=lambda node: _urgency(node, policy), reverse=True):
        cells, news = entry = _entry(node, policy, whole=False)
        if news or {DEGRADED, UNKNOWN} & set(cells[: len(STATUSES)]):
            names.setdefault(entry, []).append(node.after.name)
    for entry, alike in names.items():
        yield from [(alike, entry)] if len(alike) > _FEW else (([name], entry) for name in alike)


def _urgency(node: NodeChanges, policy: Policy) -> tuple[bool, ...]:
    return (
        bool(node.holds),
        is_out(node.after),
        any(edit.disruptive for edit in node.edits),
        bool(node.draft and node.draft.host.error),
        node.after.labels.get(policy.status_labels[HEALTH]) == DEGRADED,
        node.changed,
    )


def _entry(node: NodeChanges, policy: Policy, whole: bool) -> _Entry:
    statuses = [node.after.labels.get(policy.status_labels[status]) for status in STATUSES]
    cells = tuple(cell or "-" for cell in (*statuses, *[policy.pool_of(node.after)] * bool(policy.pools)))
    return cells, tuple(_news(node, whole))


def _news(node: NodeChanges, whole: bool) -> Iterator[str]:
    hardware = [edit for edit in node.edits if _is_hardware(edit)]
    folded = hardware if len(hardware) > _FEW and not whole else []
    yield from (str(edit) for edit in node.edits if not (folded and _is_hardware(edit)))
    if folded:
        yield f"{len(folded)} hardware labels {'removed' if all(edit.after is None for edit in folded) else 'set'}"
    yield from node.events
    if is_out(node.after):
        yield describe_out(node.after)
    if node.draft:
        for hold in node.holds:
            yield f"HELD by {hold.guard}: {', '.join(edit.summary for edit in node.draft.edits_of(hold.change))}"
        yield from node.draft.declaration.notes
        if node.draft.host.error:
            yield "its BMC could not be read"


def _is_hardware(edit: Edit) -> bool:
    return HARDWARE in (edit.source, edit.source_before)


def _rows(names: Sequence[str], entry: _Entry) -> Iterator[list[str]]:
    cells, news = entry
    first = [names[0] if len(names) == 1 else f"{len(names)} Nodes", *cells]
    lines = [*(news or ["-"]), *([f"these are {some(names, _FEW)}"] if len(names) > 1 else [])]
    for number, line in enumerate(lines):
        yield [*([""] * len(first) if number else first), line]
