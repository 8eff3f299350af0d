"""When the same facts and Nodes will next give another plan."""

from __future__ import annotations

import math

from .._nodes.planning.plan import Plan

# What a guard holds may be freed by pods that leave, or by a day that passes, and neither shows on a Node.
_HOLDS_JUDGED_EVERY = 60


def next_due(plan: Plan) -> float:
    """By the API server's clock."""
    survey, policy = plan.survey, plan.survey.policy
    times = [survey.now + _HOLDS_JUDGED_EVERY] if plan.holds else []
    for draft in survey.drafts.values():
        times += [since + policy.stale_after for since in draft.declaration.unknown_since.values()]
        times += [since + policy.recover_after for since in draft.declaration.clean_since.values()]
    return min((time for time in times if time > survey.now), default=math.inf)
