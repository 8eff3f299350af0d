"""The report as lines for a terminal."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from .._common.text import counted, printable, some, table
from .._model.node import Json
from .attention import Remark, remarks_by_host, urgency, widespread
from .capacity import after_losing_largest
from .faults import fault_cells, faults_of
from .firmware import FIRMWARE_NAMES
from .next_steps import next_steps
from .versions import CURRENT

_REMARKS = 3
_HISTORIES = 8
_NEVER_CUT = ("not_ready", "held", "fence", "disruption", "recurring", "maintenance")


def terminal_lines(report: Json, rows: int | None, brief: bool = False) -> list[str]:
    """No more than `rows` machines, unless that is None. If there are more, `brief` counts those that need nothing."""
    remarks, machines = remarks_by_host(report), report["machines"]
    counted_only: Mapping[str, list[str]] = {}
    if rows is not None and len(machines) > rows:
        if brief:
            counted_only = widespread(report["attention"])
            remarks = {host: [each for each in own if each.text not in counted_only] for host, own in remarks.items()}
            machines = [machine for machine in machines if any(each.kind for each in remarks[machine["host"]])]
        machines = sorted(machines, key=lambda machine: urgency(remarks[machine["host"]]))[:rows]
    see_all = "add -v" if brief else "set report_rows=all"
    sections = (
        _machines(machines, remarks, cuts=rows is not None) + _left_out(report, machines, see_all),
        [f"On {len(hosts)} machines: {text}" for text, hosts in counted_only.items()],
        _last_faults(report["machines"], rows, see_all),
        _pools(report),
        _capacity(report),
        _firmware(report),
        _other_nodes(report["other_nodes"], rows),
        next_steps(report["attention"], counted_only, rows, see_all),
        [summary(report)],
    )
    return [printable(line) for section in sections if section for line in (*section, "")][:-1]


def summary(report: Json) -> str:
    totals = report["totals"]
    counts = {
        "without a Node": totals["machines"] - totals["nodes"],
        "with degraded health": totals["health_degraded"],
        "with degraded security": totals["security_degraded"],
        "unreadable": totals["unreadable"],
        "with pending changes": totals["pending"],
        "held": totals["held"],
        "out for maintenance": totals["maintenance"],
    }
    return ", ".join([counted(totals["machines"], "machine"), *(f"{n} {what}" for what, n in counts.items() if n)])


def _machines(machines: Sequence[Json], remarks: Mapping[str, list[Remark]], cuts: bool) -> list[str]:
    lines = []
    for machine in machines:
        node, own = machine["node"] or {}, remarks[machine["host"]]
        cells = [cell or "-" for cell in (machine["name"], node.get("pool"), machine["health"], machine["security"])]
        texts = [each.text for place, each in enumerate(own) if place < _REMARKS or each.kind in _NEVER_CUT]
        left = len(own) - len(texts)
        for text in [*texts, f"and {left} more"] if cuts and left > 1 else [each.text for each in own] or ["-"]:
            lines.append([*cells, text])
            cells = [""] * len(cells)
    return table(["NODE", "POOL", "HEALTH", "SECURITY", "REMARKS"], lines) if lines else []


def _left_out(report: Json, shown: Collection[Json], see_all: str) -> list[str]:
    hidden = {each["host"] for each in report["machines"]} - {each["host"] for each in shown}
    if not hidden:
        return []
    needy = len(hidden & {entry["host"] for entry in report["attention"]})
    count = f"{len(hidden)} more" if shown else counted(len(hidden), "machine")
    attention = f"{needy or 'None'} of them {'needs' if needy < 2 else 'need'} attention."
    return [f"{count} not shown; {see_all}, or write a file with report_html. {attention}"]


def _last_faults(machines: Sequence[Json], rows: int | None, see_all: str) -> list[str]:
    """The machine with the latest comes first."""
    having = sorted(filter(faults_of, machines), key=lambda machine: faults_of(machine)[-1]["since"], reverse=True)
    shown = having[: rows and min(rows, _HISTORIES)]
    lines = [
        ["" if number else machine["name"], *fault_cells(fault)]
        for machine in shown
        for number, fault in enumerate(reversed(faults_of(machine)))
    ]
    left = len(having) - len(shown)
    rest = f"{counted(left, 'more machine')} with faults on record; {see_all}, or write a file with report_html."
    return table(["NODE", "LAST FAULTS", "FROM (UTC)", "TO"], lines) + [rest] * bool(left) if lines else []


def _pools(report: Json) -> list[str]:
    rows = [
        [
            pool["name"] or "(none)",
            _pool_size(pool),
            str(sum(pool["pods"].values())),
            ", ".join(f"{name} ({count}/{len(pool['nodes'])})" for name, count in pool["csi_drivers"].items()) or "-",
        ]
        for pool in report["pools"]
    ]
    return table(["POOL", "NODES", "PODS", "CSI DRIVERS"], rows) if rows else []


def _pool_size(pool: Json) -> str:
    covered = len(pool["nodes"])
    size = str(covered) if covered == pool["size"] else f"{covered} of {pool['size']}"
    moves = ", ".join(f"{len(pool[way])} {way}" for way in ("joining", "leaving") if pool[way])
    return f"{size} ({moves})" if moves else size


def _capacity(report: Json) -> list[str]:
    rows = []
    for pool in report["pools"]:
        capacity = pool["capacity"]
        if capacity["largest_node"]:
            pairs = (
                (capacity["requested"][key], capacity["allocatable"][key]) for key in ("cores", "memory_gib", "gpus")
            )
            amounts = [f"{_amount(used)} of {_amount(total)}" if used or total else "-" for used, total in pairs]
            rows.append([pool["name"] or "(none)", *amounts, after_losing_largest(capacity)])
    return table(["REQUESTED IN", "CORES", "MEMORY (GiB)", "GPUS", "WITHOUT ITS LARGEST NODE"], rows) if rows else []


def _amount(number: float) -> str:
    return f"{number:.1f}".removesuffix(".0")


def _firmware(report: Json) -> list[str]:
    def key(entry: Json) -> tuple[str, ...]:
        return (entry["vendor"] or "", entry["model"], entry["component"])

    entries = {key(entry): entry for entry in (*report["firmware_drift"], *report["firmware_baseline"])}
    rows = []
    for _key, entry in sorted(entries.items()):
        cells = [entry["model"], FIRMWARE_NAMES[entry["component"]]]
        if any(each.get("state") != CURRENT for each in entry["versions"]):
            for each in entry["versions"]:
                state = f", {each['state']}" if "state" in each else ""
                rows.append([*cells, each["version"] + state, some(each["hosts"], 2)])
                cells = ["", ""]
    return table(["MODEL", "DIFFERS IN", "VERSION", "HOSTS"], rows) if rows else []


def _other_nodes(nodes: Sequence[Json] | None, rows: int | None) -> list[str]:
    if not nodes:
        return []

    def state(node: Json) -> str:
        return f" ({node['maintenance']['summary']})" if node["maintenance"] else " (not Ready)" * (not node["ready"])

    names = [node["name"] + state(node) for node in sorted(nodes, key=lambda node: not state(node))]
    return [f"No host of the inventory covers {counted(len(nodes), 'Node')}: {some(names, 10 if rows else len(names))}"]
