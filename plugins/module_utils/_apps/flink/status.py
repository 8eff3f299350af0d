"""Reads from a deployment's status whether it runs as its spec says, never will, or is on its way."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, Literal

from ..._charts.changes import contains
from ..._common.documents import dig
from ..._model.node import Json
from .deployments import BLUE_GREEN_KIND, SESSION_JOB, spec_of

_UNSEEN = "the operator has not taken up its spec"


@dataclass(frozen=True)
class Standing:
    """`words` complete a sentence about the deployment."""

    verdict: Literal["done", "waiting", "failed"]
    words: str


def standing(live: Json, before: Json | None, is_early: bool = False) -> Standing:
    """`before` is the object before this run's changes, if there were any. An error that it had says nothing of them.

    The operator leaves observedGeneration behind when it rejects a spec, so that cannot date an error. While it
    `is_early`, the operator may not have read the spec yet.
    """
    if "deletionTimestamp" in live["metadata"]:
        return Standing("failed", "is being deleted")
    error = dig(live, "status", "error")
    is_fresh = bool(error) and error != dig(before, "status", "error")
    if live["kind"] == BLUE_GREEN_KIND:
        return _of_blue_green(live, before, is_fresh)

    spec, lifecycle = spec_of(live), dig(live, "status", "lifecycleState")
    job, manager = dig(live, "status", "jobStatus", "state"), dig(live, "status", "jobManagerDeploymentStatus")
    phase = _phase(live, is_early and bool(before))
    is_suspended = dig(spec, "job", "state") == "suspended"
    # A session job keeps its error even once its spec has been put back.
    may_be_left_over = live["kind"] == SESSION_JOB and before is None and is_observed(live)
    if is_fresh and has_rejection(live) and not may_be_left_over:
        return Standing("failed", "is rejected by the operator")
    # During an upgrade, the job's state is still that of the old job, which a savepoint leaves FINISHED.
    if phase == "DEPLOYED" and not is_suspended and (job == "FAILED" or (lifecycle == "FAILED" and is_fresh)):
        return Standing("failed", "has failed")
    if phase == "DEPLOYED" and not is_suspended and (is_observed(live) or not error):
        state = manager if spec.get("job") is None else job
        if (state or lifecycle) in ("READY", "RUNNING", "FINISHED", "STABLE"):
            running = "has finished" if job == "FINISHED" else "is running"
            return Standing("done", "is ready for jobs" if spec.get("job") is None else running)
    # The operator records neither a job that starts out suspended, nor an edit of one that is, unless it objects.
    is_idle = lifecycle == "SUSPENDED" or not (last_spec(live) or is_fresh)
    if is_suspended and is_idle and (is_observed(live) or not is_early):
        return Standing("done", "is suspended")
    if phase == "ROLLED_BACK":
        return Standing("failed", "did not become stable, and the operator rolled it back")
    states = {"it": lifecycle, "its JobManager": manager, "its job": job}
    said = ", ".join(f"{part} is {state}" for part, state in states.items() if state)
    return Standing("waiting", said if phase and said else _UNSEEN)


def is_observed(live: Json) -> bool:
    return bool(dig(live, "status", "observedGeneration") == live["metadata"]["generation"])


def has_rejection(live: Json) -> bool:
    return str(_parsed(dig(live, "status", "error")).get("type")).endswith(".ValidationException")


def _phase(live: Json, may_be_old: bool) -> str | None:
    """How far the operator is with the present spec. A status that names no generation counts unless it is old."""
    status = live.get("status") or {}
    if not (is_observed(live) or (status and status.get("observedGeneration") is None and not may_be_old)):
        return None
    lifecycle = status.get("lifecycleState")
    implied = lifecycle if lifecycle in ("UPGRADING", "ROLLING_BACK", "ROLLED_BACK") else "DEPLOYED"
    return str(dig(status, "reconciliationStatus", "state") or implied)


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
