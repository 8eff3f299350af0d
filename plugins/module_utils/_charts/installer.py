"""Carries out the plan of one release."""

from __future__ import annotations

from .._common.errors import MetalpoolError
from .._common.waiting import Progress
from .._kube.client import Client
from .._kube.objects import Objects
from .changes import kinds_defined_by
from .helm.program import Helm
from .helm.storage import list_releases, mark_failed, record
from .planner import KEEP, Planner, ReleasePlan
from .settings import ChartSettings
from .wait import wait_for_kinds


class Installer:
    """Safe to share between threads."""

    def __init__(
        self,
        client: Client,
        objects: Objects,
        helm: Helm,
        planner: Planner,
        settings: ChartSettings,
        progress: Progress,
    ) -> None:
        self._client, self._objects, self._helm, self._planner = client, objects, helm, planner
        self._settings, self._progress = settings, progress

    def attempt(self, plan: ReleasePlan) -> str | None:
        """Returns what went wrong."""
        try:
            if plan.verb:
                self._change(plan)
            for drift in plan.drift if self._settings.repair_drift else ():
                self._planner.drift_finder.repair(drift)
        except MetalpoolError as error:
            return plan.secrets.scrub(f"Cannot {plan.verb or 'repair'} {plan.release}. {error}")
        return None

    def _change(self, plan: ReleasePlan) -> None:
        self._progress(f"Starting to {plan.verb} {plan.release}")
        if plan.installed and plan.installed.is_locked:
            mark_failed(self._client, plan.installed)
        if plan.verb == "uninstall":
            self._helm.uninstall(plan.release, self._settings.timeout, self._settings.wait)
            return
        self._install(plan)
        if plan.installed and plan.made:  # An upgrade undoes only the edits to fields that the chart sets.
            self._planner.find_drift(plan, plan.made)

    def _install(self, plan: ReleasePlan) -> None:
        release, timeout = plan.release, self._settings.timeout
        for crd in plan.crds:
            self._objects.apply(crd, release.namespace, strict=False)
        wait_for_kinds(self._objects, list(kinds_defined_by(plan.crds)), timeout, self._progress)
        if plan.brings_kinds and (problems := self._planner.check_again(plan)):
            raise MetalpoolError(
                "\n".join(["Only its CRDs were applied. With them, the chart renders more:", *problems])
            )
        for live in plan.to_keep:
            self._objects.annotate(live, release.namespace, KEEP)
        for manifest in plan.to_replace:
            self._objects.delete(manifest, release.namespace)
        new_namespace = plan.installed is None and not self._client.find(f"/api/v1/namespaces/{release.namespace}")
        try:
            if plan.chart:
                stored = plan.installed.values if plan.installed else None
                self._helm.install(release, plan.chart, plan.values, stored, timeout, new_namespace)
        finally:
            self._record_revision(plan)

    def _record_revision(self, plan: ReleasePlan) -> None:
        """Also after a failure, or the next run would take our values for someone else's, or find a lock."""
        for made in list_releases(self._client, plan.release.namespace, plan.release.name):
            is_new = plan.installed is None or made.revision > plan.installed.revision
            if is_new and made.is_locked and self._helm.stopped:
                mark_failed(self._client, made)
            if is_new and (self._helm.stopped or not made.is_locked):
                record(self._client, made, plan.record)
                plan.made = made
