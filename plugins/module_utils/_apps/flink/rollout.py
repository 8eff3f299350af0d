"""Waits until the deployments run, and otherwise reports what the operator says of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from textwrap import shorten

from ..._charts.run import ChartRun
from ..._charts.wait import reaction_timer, wait_until
from ..._common.documents import dig
from ..._common.errors import MetalpoolError
from ..._common.hiding import Secrets
from ..._kube.client import ApiError
from ..._model.node import Json
from ..._placement.fit import Subject
from .deployments import located
from .status import Standing, error_of, has_rejection, is_observed, standing

_LONGEST_ERROR = 1000
NOT_AWAITED = "is not awaited, since a pool has no Node yet"


@dataclass
class Awaited:
    """`before` is as for `standing`, and empty for a new one. One that `lacks_nodes` only has to be accepted."""

    manifest: Json = field(repr=False)
    namespace: str
    before: Json | None = field(repr=False)
    lacks_nodes: bool = False
    standing: Standing = field(default=Standing("waiting", "not seen yet"))
    live: Json = field(default_factory=dict, repr=False)

    def __str__(self) -> str:
        return located(self.manifest, self.namespace)

    @property
    def has_old_error(self) -> bool:
        return error_of(self.live) == error_of(self.before or {})

    def see(self, live: Json | None, is_early: bool = False) -> None:
        self.live = live or {}
        generations = {dig(each, "metadata", "generation") for each in (live, self.before)}
        is_early &= self.before is not None and len(generations) > 1
        self.standing = standing(live, self.before, is_early) if live else Standing("failed", "is gone")
        if live and self.lacks_nodes and not has_rejection(live):
            is_accepted = is_observed(live) or not is_early
            self.standing = Standing("done", NOT_AWAITED) if is_accepted else Standing("waiting", "not seen yet")
        if self.before and not self.has_old_error:  # Should the same error come back, it is news.
            self.before = {**self.before, "status": {**self.before.get("status", {}), "error": None}}


def await_deployments(run: ChartRun, awaited: Sequence[Awaited], secrets: Secrets) -> None:
    """The first failure ends the wait, since others may depend on it."""
    is_early = reaction_timer(run.settings.timeout)

    def pending() -> list[str]:
        for each in (each for each in awaited if each.standing.verdict == "waiting"):
            each.see(run.objects.find(each.manifest, each.namespace), is_early())
        if any(each.standing.verdict == "failed" for each in awaited):
            return []
        waiting = (each for each in awaited if each.standing.verdict == "waiting")
        return [f"{each} ({_error(each, secrets) or each.standing.words})" for each in waiting]

    is_late = bool(wait_until(pending, run.settings.timeout, run.mode.progress))
    problems = []
    for each in awaited:
        verdict, words, error = each.standing.verdict, each.standing.words, _error(each, secrets)
        if verdict == "done":
            run.outcome.lines.append(f"{each} {words}")
            run.outcome.warnings += [f"{each} {words}, but its status has an error: {error}"] if error else []
        elif verdict == "failed":
            problems += [f"{each} {words}{_ending(each, secrets)}", _where_to_look(each)]
        elif is_late:
            problems.append(f"{each} is not ready after {run.settings.timeout} s: {words}.")
            age = ", as before this run" if each.has_old_error else ""
            problems += [f"  Its status.error{age}: {error}"] if error else []
            problems += [*list(_pending_pods(run, each))[:3], _where_to_look(each)]
        else:
            run.outcome.lines.append(f"{each} is not ready yet: {words}")
    if problems:
        remedy = "Mend the cause, or raise metalpool_wait_timeout." if is_late else "Mend the cause."
        raise MetalpoolError("\n".join([*problems, f"{remedy} What was written stays in the cluster."]))


def foresee(run: ChartRun, awaited: Sequence[Awaited], secrets: Secrets) -> None:
    """Check mode cannot know whether the run would mend a deployment, so it only says which have failed."""
    for each in awaited:
        if live := run.objects.find(each.manifest, each.namespace):
            each.live, found = live, standing(live, None)
            if found.verdict == "failed":
                run.outcome.warnings.append(f"At present, {each} {found.words}{_ending(each, secrets)}")


def _ending(each: Awaited, secrets: Secrets) -> str:
    return f": {error}" if (error := _error(each, secrets)) else "."


def _error(each: Awaited, secrets: Secrets) -> str:
    return shorten(secrets.scrub(error_of(each.live) or ""), _LONGEST_ERROR)


def _where_to_look(each: Awaited) -> str:
    kind, name = each.manifest["kind"].lower(), each.manifest["metadata"]["name"]
    return f"  Its events: kubectl describe {kind} {name} --namespace {each.namespace}"


def _pending_pods(run: ChartRun, each: Awaited) -> Iterator[str]:
    cluster = dig(each.manifest, "spec", "deploymentName") or each.manifest["metadata"]["name"]
    selector = f"app in ({cluster},{cluster}-blue,{cluster}-green),component in (jobmanager,taskmanager)"
    with suppress(ApiError):  # The failure must be reported also to an account that may not list pods.
        for pod in run.client.items(f"/api/v1/namespaces/{each.namespace}/pods", labelSelector=selector):
            if (subject := Subject.from_pod(pod)).message:
                yield f"  {subject}: {subject.message}"
