"""Holds a faulty Node's fence when the whole variable that declared it has vanished."""

from __future__ import annotations

from ..._model.marks import RULES
from ..planning.changes import UNFENCE
from ..planning.survey import Survey
from .holds import Hold

VANISHED = "vanished variable"


def unfence(survey: Survey) -> list[Hold]:
    holds = []
    for name, draft in survey.drafts.items():
        if (edits := draft.edits_of(UNFENCE)) and not survey.is_approved(draft):
            gone = sorted({"metalpool_rules" if edit.source_before == RULES else "node_taints" for edit in edits})
            why = (
                f"{' and '.join(gone)} is no longer set, and the Node is Degraded or not known to be sound. "
                "Put the variable back, or set it to [] if you mean that"
            )
            holds.append(Hold(name, UNFENCE, VANISHED, why))
    return holds
