"""Arranges the report for the page's templates."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ...module_utils._bmc.verdicts.health import COMPONENTS
from ...module_utils._common.text import counted
from ...module_utils._model.marks import DEGRADED, OK, UNKNOWN
from ...module_utils._model.node import Json
from .index import SearchIndex
from .machines import machine_rows
from .overview import overview

# From the worst to the best, which is how a column of them sorts. None is a machine or a part with nothing to read.
_STATES = ("Critical", DEGRADED, "Warning", UNKNOWN, OK, None)


def page_view(report: Json) -> dict[str, Any]:
    index, rows = SearchIndex(report), machine_rows(report)
    return {
        **overview(report, index),
        "report": report,
        "time": report["generated_at"].replace("T", " ")[:16] + " UTC",
        "index": index.as_json(),
        "rows": rows,
        "cases": [row for row in rows if row["urgent_steps"]],
        "unsearched": list(_unsearched(report)),
        "components": COMPONENTS,
        "rank": _STATES.index,
    }


def _unsearched(report: Json) -> Iterator[str]:
    """What a filter cannot find, so that its list does not pass for the whole truth."""
    if unreadable := report["totals"]["unreadable"]:
        yield f"the facts of {counted(unreadable, 'unreadable BMC')}"
    if others := report["other_nodes"]:
        yield f"{counted(len(others), 'Node')} of no host"
