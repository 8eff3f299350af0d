"""Holds a faulty Node's fence, or its pool's taint, when the whole variable that declared it has vanished."""

from __future__ import annotations

from ..planning.survey import Survey
from .holds import Hold

VANISHED = "vanished variable"


def unfence(survey: Survey) -> list[Hold]:
    holds = []
    for name, draft in survey.drafts.items():
        for change in () if survey.is_approved(draft) else draft.changes:
            if gone := sorted({edit.vanished for edit in draft.edits_of(change) if edit.vanished}):
                or_else = "" if "node_pool" in gone else ", or set it to [] if you mean that"
                why = f"{' and '.join(gone)} is no longer set, and the Node is Degraded or not known to be sound"
                holds.append(Hold(name, change, VANISHED, f"{why}. Put the variable back{or_else}"))
    return holds
