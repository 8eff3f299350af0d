"""Holds a faulty Node's fence, or its pool's taint, when a slip may be what takes it away."""

from __future__ import annotations

from ..planning.survey import Survey
from .holds import Hold

SLIP = "slip"


def unfence(survey: Survey) -> list[Hold]:
    holds = []
    for name, draft in survey.drafts.items():
        for change in () if survey.is_approved(draft) else draft.changes:
            if doubts := sorted({edit.doubt for edit in draft.edits_of(change) if edit.doubt}):
                why = f"{' and '.join(doubts)}, and the Node is Degraded or not known to be sound"
                holds.append(Hold(name, change, SLIP, why))
    return holds
