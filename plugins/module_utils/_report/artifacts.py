"""The report as a job's artifacts. AWX stores them and hands them to every later step, so they are kept small."""

from __future__ import annotations

from typing import Any

from .._common.text import counted, printable
from .._model.node import Json
from .terminal import terminal_lines

_MACHINES = 40
_LINES = 400
_TROUBLES = 100
_WIDTH = 400
_ABOUT_A_TROUBLE = ("name", "host", "kind", "level", "summary")


def as_artifacts(report: Json) -> dict[str, Any]:
    *lines, totals = terminal_lines(report, _MACHINES, brief=True)
    if len(lines) > _LINES:
        lines[_LINES:] = [f"The job's output has the rest: {counted(len(lines) - _LINES, 'more line')}.", ""]
    return {
        "summary": [*map(_cut, lines), totals],
        "totals": report["totals"],
        "attention": [{key: _cut(each[key]) for key in _ABOUT_A_TROUBLE} for each in report["attention"][:_TROUBLES]],
    }


def _cut(text: str) -> str:
    """A BMC chooses the length of what it says."""
    text = printable(text)
    return text if len(text) <= _WIDTH else f"{text[: _WIDTH - 3]}..."
