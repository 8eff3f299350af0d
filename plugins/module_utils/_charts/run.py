"""The core of every chart role: check all releases, then install them, wait, and verify."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from http import HTTPStatus
from pathlib import Path
from textwrap import indent
from typing import TypeVar

from .._common.errors import MetalpoolError, RerunError
from .._common.failures import NEW_PLAN, NextRun
from .._common.hiding import Secrets
from .._common.text import some
from .._common.waiting import Progress
from .._kube.client import Client
from .._kube.cluster import check_cluster_id
from .._kube.nodes import list_nodes
from .._kube.objects import Objects
from .._model.node import Json
from .._pools.settings import FILL_THE_POOL
from . import changes, intents
from .drift import REPAIR
from .helm.program import Helm, KubernetesCore
from .helm.sources import Charts
from .helm.storage import list_releases
from .installed import Installed
from .installer import Installer
from .intents import Intent
from .judgement import APPROVE_THE_MOVE, held_out_of
from .leaving import Leaving
from .objects import ObjectChange, preview, with_namespaces
from .planner import Planner, ReleasePlan
from .release import Release
from .result import ChartResult
from .settings import ChartSettings
from .turns import OvertakenError, Turns
from .wait import Watcher, rollouts_of, wait_for_kinds, wait_until

T = TypeVar("T")
R = TypeVar("R")
# Each Helm takes some 100 MB, and waits for the network about as long as it computes.
_WORKERS = min(2 * (os.cpu_count() or 1), 8)


@dataclass(frozen=True)
class Mode:
    """A check that `rehearses` is followed by the real run, which may be held to the `approved` intents."""

    check: bool = False
    diff: bool = False
    progress: Progress = print
    rehearses: bool = False
    approved: Collection[Intent] | None = None
    created: Collection[changes.Identity] = ()  # What earlier parts of the run have created, or would.

    @property
    def only_looks(self) -> bool:
        """Then the account may lack the right to write, and the run waits for no other."""
        return self.check and not self.rehearses


@contextmanager
def chart_store(
    client: Client, settings: ChartSettings, core: KubernetesCore, environ: Mapping[str, str]
) -> Iterator[Charts]:
    """Runs that share it get the same charts."""
    check_cluster_id(client, settings.cluster_id)
    with tempfile.TemporaryDirectory(prefix="metalpool-") as scratch:
        yield Charts(Helm(settings.helm, core, client, Path(scratch), environ))


def run_charts(
    job: Callable[[ChartRun], None], client: Client, settings: ChartSettings, charts: Charts, mode: Mode
) -> ChartResult:
    """An error within the job ends it, and becomes part of the result."""
    outcome = ChartResult()
    while True:
        run = ChartRun(client, settings, charts, mode, outcome)
        try:
            job(run)
            outcome.gone, outcome.stays = run.leaving.gone, run.leaving.stays
        except OvertakenError:
            outcome = replace(outcome, warnings=[]) if outcome.changed else ChartResult()
            continue
        except MetalpoolError as error:
            outcome.failure = error.as_failure()
        return outcome


class ChartRun:
    """One snapshot of the Nodes serves all its releases."""

    def __init__(
        self, client: Client, settings: ChartSettings, charts: Charts, mode: Mode, outcome: ChartResult
    ) -> None:
        self.client, self.settings, self.mode, self.outcome = client, settings, mode, outcome
        self.objects = Objects(client)
        self.nodes = {
            name: settings.as_planned(node) if mode.check else node for name, node in list_nodes(client).items()
        }
        self.leaving = Leaving(client, self.objects)
        self._charts, self._helm = charts, charts.helm
        self._releases_pending = False
        self._foreseen: list[Json] = []  # Or a check run would create a namespace each time that it is needed.
        self._turns = Turns(client, settings, mode.progress, self.outcome.warnings)

    @cached_property
    def _planner(self) -> Planner:
        """Made late, since a job may first adjust `nodes`."""
        return Planner(self.client, self.objects, self._charts, list(self.nodes.values()), self.settings)

    def deploy(self, releases: Sequence[Release], manifests: Sequence[Json] = (), namespace: str = "default") -> None:
        """Checks all, installs the releases, then applies the manifests, in `namespace` unless they name one."""
        plans = self.plan(releases)
        problems = self.problems(plans, manifests, namespace)
        # In check mode, an earlier task may be about to define the kinds.
        (self.outcome.warnings if self.mode.only_looks else problems).extend(
            f"{plan.release}: this cluster does not serve {changes.with_versions(plan.unserved)}. Install what defines "
            "the kind first, or turn it off in the values."
            for plan in plans
            if plan.unserved
        )
        self.refuse(problems)
        self.carry_out(plans)
        self.apply(manifests, namespace)

    def plan(self, releases: Sequence[Release], installed: Iterable[Installed] | None = None) -> list[ReleasePlan]:
        """Only reads. `installed` saves requests, for a caller that has listed the releases already."""
        if installed is None:
            installed = [found for each in releases for found in list_releases(self.client, each.namespace, each.name)]
        known = {str(each): each for each in installed}
        if not self.mode.only_looks:
            self._turns.note([(release, known.get(str(release))) for release in releases])
        planner = self._planner
        plans = self._in_parallel(lambda release: planner.plan(release, known.get(str(release))), releases)
        self.outcome.warnings += (warning for plan in plans for warning in plan.warnings)
        self._releases_pending = any(plan.writes(self.settings.repair_drift) for plan in plans)
        return plans

    def problems(
        self, plans: Sequence[ReleasePlan], manifests: Sequence[Json] = (), namespace: str = "default"
    ) -> list[str]:
        """Those of the plans, and of the manifests as far as the API server can judge them beforehand."""
        found = [f"{plan.release}: {problem}" for plan in plans for problem in plan.problems]
        # Reading a custom kind can need its operator's webhook, which may be the very thing that the plans restore.
        for manifest in (each for each in manifests if not self._awaits_release(each)):
            try:
                preview(self.objects, manifest, namespace, self._excused(manifest))
            except MetalpoolError as error:
                found.append(Secrets(manifests).scrub(str(error)))
        return found

    def dry_run(self, manifest: Json, namespace: str) -> Json | None:
        """The object as applying would leave it, with the fields that others own. None if that cannot be asked."""
        step = preview(self.objects, manifest, namespace, self._excused(manifest))
        return step.after if step.is_exact else None

    def refuse(self, problems: Iterable[str], spared: str = "Nothing") -> None:
        if lines := ["- " + indent(problem, "  ").lstrip() for problem in problems]:
            text = "\n".join([f"{spared} was changed. Fix the following, then run again:", *lines])
            fill = [NextRun("If the Nodes have not been sorted into pools yet", "nodes")] * (FILL_THE_POOL in text)
            repair = [NextRun("To put it back", variables={"metalpool_repair_drift": "true"})] * (REPAIR in text)
            held = ",".join(held_out_of(self.settings.pools, self.nodes.values()) if APPROVE_THE_MOVE in text else ())
            approve = [NextRun("To let the move through", "nodes", variables={"nodes_approve": held})] * bool(held)
            raise RerunError(text, *fill, *approve, *repair, NextRun())

    def carry_out(self, plans: Sequence[ReleasePlan]) -> None:
        """One release's failure does not stop the others, which would only leave them at different versions."""
        repairs = self.settings.repair_drift
        for plan in plans:
            self._intend(intents.of_release(plan, repairs), str(plan.release), plan.writes(repairs))
            if plan.verb == "uninstall":
                self.leaving.note_release(plan)
        errors: list[str | None] = [None] * len(plans)
        if not self.mode.check and any(plan.writes(repairs) for plan in plans):
            installer = Installer(
                self.client, self.objects, self._helm, self._planner, self.settings, self.mode.progress
            )
            with self._turns.writing():
                errors = self._in_parallel(installer.attempt, plans)
        self._turns.settle()
        for plan, error in zip(plans, errors, strict=True):
            self.outcome.add(plan, failed=bool(error), repairs=repairs, with_diff=self.mode.diff)
        if failures := [error for error in errors if error]:
            raise MetalpoolError("\n".join([*failures, "Mend the cause and run again; a failed release is retried."]))
        self.refuse((f"{plan.release}: {each}" for plan in plans for each in plan.stopped(repairs)), "Nothing more")
        self._releases_pending &= self.mode.check
        if self.settings.wait and not self.mode.check:
            self._wait_and_verify(plans)

    def apply(self, manifests: Sequence[Json], namespace: str = "default") -> None:
        """Waits for their kinds, tries them all, and then writes those that differ. Missing namespaces are made."""
        if not self.mode.check:
            wait_for_kinds(self.objects, manifests, self.settings.timeout, self.mode.progress)
        secrets = Secrets(manifests)
        try:
            ordered = with_namespaces(self.objects, manifests, namespace)
            steps = [preview(self.objects, each, namespace, self._excused(each)) for each in ordered]
            for manifest, step in zip(ordered, steps, strict=True):
                # A namespace that is only needed follows from the rest, and Helm may have made it meanwhile.
                if manifest in manifests:
                    self._intend(intents.of_object(step), changes.title(manifest), step.before != step.after)
            steps = [step for step in steps if step.before != step.after and step.manifest not in self._foreseen]
            self._foreseen += (step.manifest for step in steps if self.mode.check)
            with self._writing(steps):
                for step in steps:
                    if not self.mode.check:
                        self.objects.apply(step.manifest, namespace)
                    self.outcome.add_object(step, secrets, with_diff=self.mode.diff)
        except RerunError:
            raise
        except MetalpoolError as error:
            raise MetalpoolError(secrets.scrub(str(error))) from None

    def delete(self, manifests: Sequence[Json], namespace: str = "default", wait: bool = True) -> None:
        """Waits until they are gone, since an operator must outlive the objects that it has to clean up."""
        present = [(each, live) for each in manifests if (live := self.objects.find(each, namespace))]
        for manifest, live in present:
            self._intend(intents.of_deletion(live), changes.title(manifest), writes=True)
        self.leaving.note([live for _manifest, live in present])
        with self._writing(present):
            for manifest, live in present:
                if not self.mode.check:
                    self.objects.delete(manifest, namespace)
                step = ObjectChange(manifest, namespace, changes.without_server_fields(live), None)
                self.outcome.add_object(step, Secrets(manifests), with_diff=self.mode.diff)

        def remaining() -> list[str]:
            return [f"{changes.title(each)} to go" for each, _live in present if self.objects.find(each, namespace)]

        if wait and not self.mode.check and (left := wait_until(remaining, self.settings.timeout, self.mode.progress)):
            raise MetalpoolError(f"Waited {self.settings.timeout} s for {some(left)}. Look at their finalizers.")

    def _intend(self, intent: Intent, title: str, writes: bool) -> None:
        self.outcome.intents.add(intent)
        approved = self.mode.approved
        if writes and approved is not None and all(each.wanted != intent.wanted for each in approved):
            raise RerunError(
                f"Nothing was written: the plan for {title} has changed since it was approved, during this run.",
                NEW_PLAN,
            )

    def _writing(self, work: Sequence[object]) -> AbstractContextManager[None]:
        return self._turns.writing() if work and not self.mode.check else nullcontext()

    def _awaits_release(self, manifest: Json) -> bool:
        """A custom kind may be about to change with its release."""
        return self._releases_pending and "." in manifest["apiVersion"].partition("/")[0]

    def _excused(self, manifest: Json) -> Sequence[int]:
        """Check mode leaves the releases as they are, and needs no write access."""
        if self._awaits_release(manifest):
            return range(HTTPStatus.BAD_REQUEST, 600)
        return (HTTPStatus.FORBIDDEN,) if self.mode.only_looks else ()

    def _wait_and_verify(self, plans: Sequence[ReleasePlan]) -> None:
        rollouts = [each for plan in plans for each in rollouts_of(plan.release, plan.running)]
        watcher = Watcher(self.client, self.objects, self.nodes)
        wait_until(lambda: watcher.unready(rollouts), self.settings.timeout, self.mode.progress)
        watcher.find_pods(rollouts)
        problems = []
        for rollout in rollouts:
            name = changes.title(rollout.manifest)
            self.outcome.releases[rollout.release.name]["workloads"][name] = rollout.nodes
            self.outcome.lines.append(f"{name} runs on {some(rollout.nodes, 5) or 'no Node'}")
            if rollout.shortfall:
                problems.append(f"{rollout} is not ready after {self.settings.timeout} s: {rollout.shortfall}.")
                problems += [f"  {line}" for line in watcher.why_unready(rollout)][:5]
                problems.append("  Look at its pods, or raise metalpool_wait_timeout. The release stays installed.")
            else:
                problems += watcher.strays(rollout)
        if problems:
            raise MetalpoolError("\n".join(problems))

    def _in_parallel(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        with ThreadPoolExecutor(_WORKERS) as pool:
            try:
                return list(pool.map(work, items))
            except (KeyboardInterrupt, SystemExit):
                self._helm.stop()
                raise
