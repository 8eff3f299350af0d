"""The report as lines for a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from .._common.text import counted, printable, some, table
from .._model.node import Json
from .attention import remarks_by_host, urgency
from .firmware import FIRMWARE_NAMES

_REMARKS = 3


def terminal_lines(report: Json, rows: int | None) -> list[str]:
    """No list gets more than `rows` entries, unless that is None."""
    sections = (
        _machines(report, rows),
        _pools(report),
        _firmware(report),
        _unreadable(report, rows),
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
    }
    return ", ".join([counted(totals["machines"], "machine"), *(f"{n} {what}" for what, n in counts.items() if n)])


def _machines(report: Json, rows: int | None) -> list[str]:
    remarks = remarks_by_host(report)
    machines = report["machines"]
    if rows is not None and len(machines) > rows:
        machines = sorted(machines, key=lambda machine: urgency(remarks[machine["host"]]))[:rows]
    lines = []
    for machine in machines:
        node = machine["node"] or {}
        cells = [cell or "-" for cell in (machine["name"], node.get("pool"), machine["health"], machine["security"])]
        texts = [remark.text for remark in remarks[machine["host"]]]
        if len(texts) > _REMARKS + 1 and rows is not None:
            texts[_REMARKS:] = [f"and {len(texts) - _REMARKS} more"]
        for text in texts or ["-"]:
            lines.append([*cells, text])
            cells = [""] * len(cells)
    return table(["NODE", "POOL", "HEALTH", "SECURITY", "REMARKS"], lines) + _left_out(report["machines"], rows)


def _pools(report: Json) -> list[str]:
    rows = [
        [
            pool["name"] or "(none)",
            pool_size(pool),
            str(sum(pool["pods"].values())),
            ", ".join(f"{name} ({count}/{len(pool['nodes'])})" for name, count in pool["csi_drivers"].items()) or "-",
        ]
        for pool in report["pools"]
    ]
    return table(["POOL", "NODES", "PODS", "CSI DRIVERS"], rows) if rows else []


def pool_size(pool: Json) -> str:
    covered = len(pool["nodes"])
    size = str(covered) if covered == pool["size"] else f"{covered} of {pool['size']}"
    moves = ", ".join(f"{len(pool[way])} {way}" for way in ("joining", "leaving") if pool[way])
    return f"{size} ({moves})" if moves else size


def _firmware(report: Json) -> list[str]:
    rows = []
    for entry in report["firmware_drift"]:
        cells = [entry["model"], FIRMWARE_NAMES[entry["component"]]]
        for each in entry["versions"]:
            rows.append([*cells, each["version"], some(each["hosts"], 2)])
            cells = ["", ""]
    return table(["MODEL", "DIFFERS IN", "VERSION", "HOSTS"], rows) if rows else []


def _unreadable(report: Json, rows: int | None) -> list[str]:
    causes = [[machine["host"], machine["bmc_error"]] for machine in report["machines"] if machine["bmc_error"]]
    return table(["UNREADABLE", "CAUSE"], causes[:rows]) + _left_out(causes, rows) if causes else []


def _left_out(entries: Sequence[object], rows: int | None) -> list[str]:
    if rows is None or len(entries) <= rows:
        return []
    return [f"{len(entries) - rows} more not shown; set report_rows=all, or write a file with report_html."]
