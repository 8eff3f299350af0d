"""Reads from a deployment's status whether it runs as its spec says, never will, or is on its way."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, Literal

from ..._charts.changes import contains
from ..._common.documents import dig
from ..._model.node import Json
from .deployments import BLUE_GREEN_KIND, spec_of

_UNSEEN = "the operator has not taken up its spec"


@dataclass(frozen=True)
class Standing:
    """`words` complete a sentence about the deployment."""

    verdict: Literal["done", "waiting", "failed"]
    words: str


def standing(live: Json, before: Json | None) -> Standing:
    """`before` is the object before this run's changes, if there were any. An error that it had says nothing of them.

    The operator leaves observedGeneration behind when it rejects a spec, so that cannot date an error.
    """
    if "deletionTimestamp" in live["metadata"]:
        return Standing("failed", "is being deleted")
    error = dig(live, "status", "error")
    is_fresh = bool(error) and error != dig(before, "status", "error")
    if live["kind"] == BLUE_GREEN_KIND:
        return _of_blue_green(live, before, is_fresh)

    spec, lifecycle = spec_of(live), dig(live, "status", "lifecycleState")
    job, manager = dig(live, "status", "jobStatus", "state"), dig(live, "status", "jobManagerDeploymentStatus")
    is_seen = dig(live, "status", "observedGeneration") == live["metadata"]["generation"]
    phase = dig(live, "status", "reconciliationStatus", "state") if is_seen else None
    is_suspended = dig(spec, "job", "state") == "suspended"
    # During an upgrade, the job's state is still that of the old job, which a savepoint leaves FINISHED.
    if phase == "DEPLOYED" and not is_suspended:
        if spec.get("job") is None and manager == "READY":
            return Standing("done", "is ready for jobs")
        if job in ("RUNNING", "FINISHED"):
            return Standing("done", "is running" if job == "RUNNING" else "has finished")
        if job == "FAILED" or (lifecycle == "FAILED" and is_fresh):
            return Standing("failed", "has failed")
    if is_fresh and str(_parsed(error).get("type")).endswith(".ValidationException"):
        return Standing("failed", "is rejected by the operator")
    # The operator records neither a job that starts out suspended, nor an edit of one that is.
    if is_suspended and (lifecycle == "SUSPENDED" or not last_spec(live)):
        return Standing("done", "is suspended")
    if phase == "ROLLED_BACK":
        return Standing("failed", "did not become stable, and the operator rolled it back")
    states = {"it": lifecycle, "its JobManager": manager, "its job": job}
    said = ", ".join(f"{part} is {state}" for part, state in states.items() if state)
    return Standing("waiting", said if is_seen else _UNSEEN)


def _of_blue_green(live: Json, before: Json | None, is_fresh: bool) -> Standing:
    job, state = dig(live, "status", "jobStatus", "state"), dig(live, "status", "blueGreenState")
    if job == "FAILING" and is_fresh:
        return Standing("failed", "has failed")
    if dig(spec_of(live), "job", "state") == "suspended":
        return Standing("done", "is suspended") if job == "SUSPENDED" else Standing("waiting", f"its job is {job}")
    if not state or (before and _awaits_transition(live, before)):
        return Standing("waiting", _UNSEEN)
    if state.startswith("ACTIVE") and job == "RUNNING":
        return Standing("done", "is running")
    return Standing("waiting", f"it is {state}, its job is {job}")


def _awaits_transition(live: Json, before: Json) -> bool:
    """This kind has no observedGeneration, and the operator overlooks an edit that only spells out a default."""
    new, old, recorded = spec_of(live), spec_of(before), dig(live, "status", "lastReconciledSpec")
    if new == old or recorded != dig(before, "status", "lastReconciledSpec"):
        return False
    return not (contains(new, old) and contains(dig(_parsed(recorded), "spec", "template", "spec"), new))


def last_spec(live: Json) -> Json | None:
    """The spec that the operator last acted on."""
    return _parsed(dig(live, "status", "reconciliationStatus", "lastReconciledSpec")).get("spec")


def error_of(live: Json) -> str | None:
    """`status.error` is plain text, or an exception and its causes as JSON."""
    error = dig(live, "status", "error")
    if not (thrown := _parsed(error)):
        return error or None
    said: list[str] = []
    for each in (thrown, *(thrown.get("throwableList") or ())):
        message = str(each.get("message") or each.get("type"))
        said += [] if any(message in earlier for earlier in said) else [message]
    return " Caused by: ".join(said)


def _parsed(text: object) -> dict[str, Any]:
    try:
        found = json.loads(str(text))
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}
