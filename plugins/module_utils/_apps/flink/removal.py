"""Removes the entries with `state: absent`, in the order that the operator's finalizers need."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ..._charts.changes import Identity, identity, title
from ..._charts.run import ChartRun
from ..._charts.volumes import keep_volumes
from ..._charts.wait import wait_until
from ..._common.errors import MetalpoolError
from ..._common.hiding import Secrets
from ..._common.text import some
from ..._kube.client import ApiError
from ..._model.node import Json
from .deployments import BLUE_GREEN_KIND, CLUSTER, SESSION_JOB, is_flinks, session_of
from .settings import Flink
from .status import error_of

# Each needs the later ones until it is gone. Other kinds come last: a job needs its Secret for a last savepoint.
_ORDER = ("FlinkStateSnapshot", SESSION_JOB, BLUE_GREEN_KIND, CLUSTER)


def leaving(flink: Flink, run: ChartRun) -> list[Json]:
    """The live objects that are to go, with the deployments that a blue-green one has made."""
    found = [live for each in flink.absent if (live := run.objects.find(each, flink.home))]
    made = [
        each
        for owner in found
        if owner["kind"] == BLUE_GREEN_KIND
        for each in _beside(run, owner, CLUSTER)
        if owner["metadata"]["uid"] in (reference["uid"] for reference in each["metadata"].get("ownerReferences", ()))
    ]
    return list({each["metadata"]["uid"]: each for each in (*found, *made)}.values())


def stranded_jobs(flink: Flink, going: Sequence[Json], run: ChartRun) -> Iterator[str]:
    """A session cluster would wait for ever for such jobs, or take them with it."""
    gone = {identity(each, flink.home) for each in (*flink.absent, *going)}
    jobs = [each.manifest for each in flink.deployments]
    jobs += (
        job for each in going if is_flinks(each) and each["kind"] == CLUSTER for job in _beside(run, each, SESSION_JOB)
    )
    left: dict[Identity, set[str]] = {}
    for job in jobs:
        if (session := session_of(job, flink.home)) and identity(job, flink.home) not in gone:
            left.setdefault(identity(session, flink.home), set()).add(job["metadata"]["name"])
    for kind, namespace, name in sorted(gone & left.keys()):
        yield (
            f"{kind} {name} in {namespace} is to be absent, but has session jobs: "
            f"{some(sorted(left[kind, namespace, name]))}. Give each an entry with state: absent too."
        )


def remove(run: ChartRun, going: Sequence[Json], wait: bool) -> None:
    keep_volumes(run, going)
    for rank in sorted(set(map(_rank, going))):
        batch = [each for each in going if _rank(each) == rank]
        # One that an earlier run has deleted is no change, and is only waited for.
        run.delete([each for each in batch if "deletionTimestamp" not in each["metadata"]], wait=False)
        if wait and not run.mode.check:
            _await_end(run, batch)


def _await_end(run: ChartRun, batch: Sequence[Json]) -> None:
    def left() -> list[Json]:
        return [live for each in batch if (live := run.objects.find(each, ""))]

    if wait_until(lambda: [f"{title(each)} to go" for each in left()], run.settings.timeout, run.mode.progress):
        lines = [f"{title(each)} is still there after {run.settings.timeout} s: {_why(run, each)}" for each in left()]
        if lines:
            raise MetalpoolError("\n".join([*lines, "The deletion stands. Mend the cause."]))


def _rank(live: Json) -> int:
    return _ORDER.index(live["kind"]) if is_flinks(live) and live["kind"] in _ORDER else len(_ORDER)


def _beside(run: ChartRun, live: Json, kind: str) -> Iterator[Json]:
    if resource := run.objects.resource({"apiVersion": live["apiVersion"], "kind": kind}):
        yield from run.client.items(resource.path(live["metadata"]["namespace"]))


def _why(run: ChartRun, live: Json) -> str:
    """The operator tells of a clean-up that it holds back in an event, and of one that fails in the status."""
    metadata = live["metadata"]
    path = f"/api/v1/namespaces/{metadata.get('namespace', 'default')}/events"
    with suppress(ApiError):
        events = list(
            run.client.items(path, fieldSelector=f"involvedObject.uid={metadata['uid']},reason=CleanupFailed")
        )
        if events:
            last = max(events, key=lambda event: event.get("lastTimestamp") or "")
            return Secrets([live]).scrub(str(last.get("message")))
    error = is_flinks(live) and error_of(live)
    hint = f"Its status.error: {Secrets([live]).scrub(error)}" if error else "Read the log of that one's operator."
    return f"it waits for the finalizer {some(metadata.get('finalizers', ()))}. {hint}"
