"""Works out what each release needs, and whether it is safe. It only reads."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field

from .._common.documents import dig
from .._common.errors import MetalpoolError
from .._common.hiding import Secrets
from .._common.text import some
from .._kube.client import Client
from .._kube.objects import Objects
from .._model.node import Json, Node
from . import changes
from .helm.program import Helm
from .helm.sources import Charts
from .installed import Installed, Record
from .judgement import judge
from .release import Chart, Release, Rendered
from .values import leaves, merged

KEEP = {"helm.sh/resource-policy": "keep"}
_HELMS_TIMEOUT = 300


@dataclass
class ReleasePlan:
    """`verb` is install, upgrade or uninstall, or None if there is nothing to do. `live` has the stored objects."""

    release: Release
    installed: Installed | None
    chart: Chart | None = None
    values: Json = field(default_factory=dict, repr=False)
    record: Record = field(default_factory=Record)
    rendered: Rendered = field(default=Rendered(()), repr=False)
    live: dict[changes.Identity, Json | None] = field(default_factory=dict, repr=False)
    verb: str | None = None
    reasons: list[str] = field(default_factory=list)
    crds: list[Json] = field(default_factory=list, repr=False)
    to_keep: list[Json] = field(default_factory=list, repr=False)
    to_replace: list[Json] = field(default_factory=list, repr=False)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def secrets(self) -> Secrets:
        old_values, old_objects = (self.installed.values, self.installed.objects) if self.installed else ({}, ())
        secret_objects = [each for each in (*old_objects, *self.rendered.objects) if each["kind"] == "Secret"]
        return Secrets([self.release.values, self.values, old_values, *secret_objects])

    def __str__(self) -> str:
        subject = self.chart or self.installed
        version = f"{self.release.chart} {subject.version}" if subject else self.release.chart
        if self.verb is None:
            return f"{self.release}: {'not installed' if self.release.absent else f'{version} is up to date'}"
        notes = [
            *self.reasons,
            *([f"keep {some(map(changes.title, self.to_keep))}"] if self.to_keep else []),
            *([f"make {some(map(changes.title, self.to_replace))} anew"] if self.to_replace else []),
        ]
        return f"{self.release}: {self.verb} {version}" + (f" ({'; '.join(notes)})" if notes else "")

    def diffs(self) -> list[changes.Diff]:
        namespace = self.release.namespace
        before = changes.indexed(self.installed.objects_and_hooks if self.installed else (), namespace)
        for key, live in self.live.items():
            if live is None:
                before.pop(key, None)
            elif key in before and changes.drift(before[key], live):
                before[key] = changes.with_placement_of(live, before[key])
        for kept in self.to_keep:
            before.pop(changes.identity(kept, namespace), None)
        return changes.diffs(before, changes.indexed(self.rendered.objects, namespace), self.secrets)


class Planner:
    """Safe to share between threads."""

    def __init__(self, client: Client, objects: Objects, helm: Helm, nodes: Collection[Node], timeout: int) -> None:
        self._client, self._objects, self._helm, self._nodes, self._timeout = client, objects, helm, nodes, timeout
        self._charts = Charts(helm)
        kinds = (name for version, kind in objects.resources for name in (version, f"{version}/{kind}"))
        self._cluster = [
            f"--kube-version={client.get('/version')['gitVersion']}",
            *(f"--api-versions={name}" for name in dict.fromkeys(kinds)),
        ]
        self._crd_names = {f"{each.plural}.{each.group}" for each in objects.resources.values()}

    def plan(self, release: Release, installed: Installed | None) -> ReleasePlan:
        plan = ReleasePlan(release, installed if installed and installed.exists else None)
        try:
            self._check_takeover(plan)
            if release.absent:
                plan.verb = "uninstall" if plan.installed else None
            else:
                self._plan_install(plan)
        except MetalpoolError as error:
            plan.problems.append(plan.secrets.scrub(str(error)))
        return plan

    def _check_takeover(self, plan: ReleasePlan) -> None:
        installed = plan.installed
        if installed and installed.chart != plan.release.chart:
            raise MetalpoolError(
                f"This release is of the chart {installed.chart}, not {plan.release.chart}. "
                "Choose another name or namespace, or uninstall it first."
            )
        patience = max(self._timeout, _HELMS_TIMEOUT)
        if installed and installed.is_locked and (age := int(self._client.now() - installed.since)) < patience:
            raise MetalpoolError(
                f"Revision {installed.revision} has been {installed.status} for {max(age, 0)} s, so another Helm may "
                f"be at work on it. Run again later: after {patience} s it counts as interrupted, and is recovered."
            )

    def _plan_install(self, plan: ReleasePlan) -> None:
        release, installed = plan.release, plan.installed
        plan.chart = chart = self._charts.fetch(release)
        own = release.own_values(chart)
        plan.values = merged(release.inherited, own)
        plan.record = Record(chart.digest, tuple(path for path, value in leaves(own) if value != {}))
        plan.rendered = self._helm.render(release, chart, plan.values, self._cluster, upgrade=installed is not None)

        judgement = judge(release, chart, plan.rendered.objects, self._nodes)
        plan.warnings += judgement.warnings
        plan.problems += judgement.problems
        plan.problems += map(plan.secrets.scrub, release.inspect(plan.rendered)) if release.inspect else ()

        if installed:
            plan.reasons += changes.reasons_to_upgrade(installed, chart, plan.values, plan.rendered)
            self._find_drift(plan, installed)
        plan.verb = "install" if installed is None else "upgrade" if plan.reasons else None
        if plan.verb:
            self._plan_crds_and_objects(plan)

    def _find_drift(self, plan: ReleasePlan, installed: Installed) -> None:
        for key, stored in changes.indexed(installed.objects, installed.namespace).items():
            plan.live[key] = self._objects.find(stored, installed.namespace)
            if installed.status == "deployed" and (drift := changes.drift(stored, plan.live[key])):
                plan.reasons.append(drift)
        if plan.release.crds != "skip" and not plan.reasons:
            plan.reasons += (f"the CRD {name} is missing" for name in plan.rendered.crd_names if self._lacks(name))

    def _lacks(self, crd: str) -> bool:
        path = f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{crd}"
        return crd not in self._crd_names and self._client.find(path) is None

    def _plan_crds_and_objects(self, plan: ReleasePlan) -> None:
        release = plan.release
        if release.crds != "skip":
            crds = plan.rendered.crds
            plan.crds = [each for each in crds if release.crds == "upgrade" or self._lacks(each["metadata"]["name"])]
        wanted = changes.indexed(plan.rendered.lasting, release.namespace)
        for key, manifest in wanted.items():
            live = plan.live[key] if key in plan.live else self._objects.find(manifest, release.namespace)
            if live is None:
                continue
            if key not in plan.live and (owner := _owner(live)) != str(release):
                plan.problems.append(
                    f"{changes.title(manifest)} exists already, and belongs to "
                    f"{f'the release {owner}' if owner else 'no Helm release'}. Manage that one instead, or remove it."
                )
            elif changes.needs_replacing(manifest, live):
                plan.to_replace.append(manifest)
        leaving = (live for key, live in plan.live.items() if live and key not in wanted)
        plan.to_keep = [live for live in leaving if live["kind"] in release.kept]


def _owner(live: Json) -> str | None:
    name, namespace = (
        dig(live, "metadata", "annotations", f"meta.helm.sh/release-{part}") for part in ("name", "namespace")
    )
    return f"{namespace}/{name}" if name else None
