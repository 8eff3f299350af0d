"""The core of every chart role: check all releases, then install them, wait, and verify."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from textwrap import indent
from typing import TypeVar

from .._common.errors import MetalpoolError, RerunError
from .._common.failures import NextRun
from .._common.hiding import Secrets
from .._common.text import some
from .._common.waiting import Progress
from .._kube.client import Client
from .._kube.cluster import check_cluster_id
from .._kube.nodes import list_nodes
from .._kube.objects import Objects
from .._model.node import Json
from . import changes
from .helm.program import Helm, KubernetesCore
from .helm.storage import list_releases, mark_failed, record
from .installed import Installed
from .judgement import FILL_THE_POOL
from .objects import ObjectChange, preview, with_namespaces
from .planner import KEEP, Planner, ReleasePlan
from .release import Release
from .result import ChartResult
from .settings import ChartSettings
from .wait import Watcher, rollouts_of, wait_for_kinds, wait_until

T = TypeVar("T")
R = TypeVar("R")
# Each Helm takes some 100 MB, and waits for the network about as long as it computes.
_WORKERS = min(2 * (os.cpu_count() or 1), 8)


@dataclass(frozen=True)
class Mode:
    check: bool = False
    diff: bool = False
    progress: Progress = print


@contextmanager
def chart_run(
    client: Client, settings: ChartSettings, core: KubernetesCore, mode: Mode, environ: Mapping[str, str]
) -> Iterator[ChartRun]:
    """An error within the block ends it, and becomes part of the run's `outcome`."""
    check_cluster_id(client, settings.cluster_id)
    with tempfile.TemporaryDirectory(prefix="metalpool-") as scratch:
        run = ChartRun(client, settings, Helm(settings.helm, core, client, Path(scratch), environ), mode)
        try:
            yield run
        except MetalpoolError as error:
            run.outcome.failure = error.as_failure()


class ChartRun:
    """One snapshot of the Nodes serves all its releases."""

    def __init__(self, client: Client, settings: ChartSettings, helm: Helm, mode: Mode) -> None:
        self.client, self.settings, self.mode = client, settings, mode
        self.outcome = ChartResult()
        self.objects = Objects(client)
        self.nodes = {
            name: settings.as_planned(node) if mode.check else node for name, node in list_nodes(client).items()
        }
        self._helm = helm
        self._releases_pending = False

    def deploy(self, releases: Sequence[Release], manifests: Sequence[Json] = (), namespace: str = "default") -> None:
        """Checks all, installs the releases, then applies the manifests, in `namespace` unless they name one."""
        plans = self.plan(releases)
        self.refuse(self.problems(plans, manifests, namespace))
        self.carry_out(plans)
        self.apply(manifests, namespace)

    def plan(self, releases: Sequence[Release], installed: Iterable[Installed] | None = None) -> list[ReleasePlan]:
        """Only reads. `installed` saves requests, for a caller that has listed the releases already."""
        if installed is None:
            installed = [found for each in releases for found in list_releases(self.client, each.namespace, each.name)]
        known = {str(each): each for each in installed}
        planner = Planner(self.client, self.objects, self._helm, list(self.nodes.values()), self.settings.timeout)
        plans = self._in_parallel(lambda release: planner.plan(release, known.get(str(release))), releases)
        self.outcome.warnings += (warning for plan in plans for warning in plan.warnings)
        self._releases_pending = any(plan.verb for plan in plans)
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
            raise RerunError(text, *fill, NextRun())

    def carry_out(self, plans: Sequence[ReleasePlan]) -> None:
        """One release's failure does not stop the others, which would only leave them at different versions."""
        errors = [None] * len(plans) if self.mode.check else self._in_parallel(self._attempt, plans)
        for plan, error in zip(plans, errors, strict=True):
            self.outcome.changed |= plan.verb is not None
            self.outcome.lines.append(f"{plan}: failed" if error else str(plan))
            self.outcome.diffs += plan.diffs() if plan.verb and self.mode.diff else ()
            self.outcome.releases[plan.release.name] = {
                "namespace": plan.release.namespace,
                "version": plan.chart and plan.chart.version,
                "action": plan.verb,
                "workloads": {},
            }
        if failures := [error for error in errors if error]:
            raise MetalpoolError("\n".join([*failures, "Mend the cause and run again; a failed release is retried."]))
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
            for step in steps:
                if step.before != step.after:
                    if not self.mode.check:
                        self.objects.apply(step.manifest, namespace)
                    self._report(step, secrets)
        except MetalpoolError as error:
            raise MetalpoolError(secrets.scrub(str(error))) from None

    def delete(self, manifests: Sequence[Json], namespace: str = "default") -> None:
        """Waits until they are gone, since an operator must outlive the objects that it has to clean up."""
        present = [(each, live) for each in manifests if (live := self.objects.find(each, namespace))]
        for manifest, live in present:
            if not self.mode.check:
                self.objects.delete(manifest, namespace)
            self._report(
                ObjectChange(manifest, namespace, changes.without_server_fields(live), None), Secrets(manifests)
            )

        def remaining() -> list[str]:
            return [f"{changes.title(each)} to go" for each, _live in present if self.objects.find(each, namespace)]

        if not self.mode.check and (left := wait_until(remaining, self.settings.timeout, self.mode.progress)):
            raise MetalpoolError(f"Waited {self.settings.timeout} s for {some(left)}. Look at their finalizers.")

    def _awaits_release(self, manifest: Json) -> bool:
        """A custom kind may be about to change with its release."""
        return self._releases_pending and "." in manifest["apiVersion"].partition("/")[0]

    def _excused(self, manifest: Json) -> Sequence[int]:
        """Check mode leaves the releases as they are, and needs no write access."""
        if self._awaits_release(manifest):
            return range(HTTPStatus.BAD_REQUEST, 600)
        return (HTTPStatus.FORBIDDEN,) if self.mode.check else ()

    def _report(self, step: ObjectChange, secrets: Secrets) -> None:
        self.outcome.changed = True
        self.outcome.lines.append(str(step))
        self.outcome.diffs += step.diffs(secrets) if self.mode.diff else ()

    def _attempt(self, plan: ReleasePlan) -> str | None:
        if plan.verb is None:
            return None
        self.mode.progress(str(plan))
        try:
            if plan.installed and plan.installed.is_locked:
                mark_failed(self.client, plan.installed)
            if plan.verb == "uninstall":
                self._helm.uninstall(plan.release, self.settings.timeout, self.settings.wait)
            else:
                self._install(plan)
        except MetalpoolError as error:
            return plan.secrets.scrub(f"Cannot {plan.verb} {plan.release}. {error}")
        return None

    def _install(self, plan: ReleasePlan) -> None:
        release, timeout = plan.release, self.settings.timeout
        for crd in plan.crds:
            self.objects.apply(crd, release.namespace, strict=False)
        wait_for_kinds(self.objects, list(changes.kinds_defined_by(plan.crds)), timeout, self.mode.progress)
        for live in plan.to_keep:
            self.objects.annotate(live, release.namespace, KEEP)
        for manifest in plan.to_replace:
            self.objects.delete(manifest, release.namespace)
        new_namespace = plan.installed is None and not self.client.find(f"/api/v1/namespaces/{release.namespace}")
        try:
            if plan.chart:
                self._helm.install(release, plan.chart, plan.values, timeout, new_namespace)
        finally:
            self._record_revision(plan)

    def _record_revision(self, plan: ReleasePlan) -> None:
        """Also after a failure, or the next run would take our values for someone else's, or find a lock."""
        for made in list_releases(self.client, plan.release.namespace, plan.release.name):
            is_new = plan.installed is None or made.revision > plan.installed.revision
            if is_new and made.is_locked and self._helm.stopped:
                mark_failed(self.client, made)
            if is_new and (self._helm.stopped or not made.is_locked):
                record(self.client, made, plan.record)

    def _wait_and_verify(self, plans: Sequence[ReleasePlan]) -> None:
        rollouts = [each for plan in plans for each in rollouts_of(plan.release, plan.rendered.lasting)]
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
