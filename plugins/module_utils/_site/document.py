"""The plan as its JSON file has it. docs/plans.md describes the format; add keys, but change none within a version."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict

from .._model.node import Json
from .plan import digest_of
from .run import SiteRun

VERSION = 1


def document_of(run: SiteRun, follows_writes: bool = False) -> Json:
    """A part that was written lists what was done, and any other what was planned."""
    shown = [*run.done, *run.planned[len(run.done) :]]
    parts = []
    for number, outcome in enumerate(shown):
        plan, is_done = outcome.plan, number < len(run.done)
        status = "failed" if outcome.stop else "skipped" if not plan.essence else "applied" if is_done else "planned"
        parts.append(
            {
                "name": plan.name,
                "title": plan.title,
                "status": status,
                **{key: list(map(asdict, getattr(plan, key))) for key in ("changes", "holds", "stays")},
                "warnings": list(outcome.result.get("warnings", ())),
            }
        )
    has_written = follows_writes or any(each.result.get("changed") for each in run.done)
    return {
        "version": VERSION,
        "check": run.mode.check,
        "changed": any(part["changes"] for part in parts),
        "digest": run.digest,
        "approve": [name for each in shown for name in each.plan.approve],
        "parts": parts,
        "failures": [(each.after_writes() if has_written else each).text for each in (*run.stops, *run.failures)],
    }


def joined(documents: Sequence[Json]) -> Json:
    """One document for a play that has used several roles."""
    digests = [each["digest"] for each in documents]
    seals = (seal for digest in digests for seal in digest.partition("-")[2].split("."))
    return {
        "version": VERSION,
        "check": all(each["check"] for each in documents),
        "changed": any(each["changed"] for each in documents),
        "digest": digest_of(seals) if all(digests) else None,
        "approve": sorted({name for each in documents for name in each["approve"]}),
        **{key: [item for each in documents for item in each[key]] for key in ("parts", "failures")},
    }
