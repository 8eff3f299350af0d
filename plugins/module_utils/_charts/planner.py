"""Works out what each release needs, and whether it is safe. It only reads."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from .._common.documents import dig
from .._common.errors import MetalpoolError
from .._common.hiding import Secrets
from .._common.text import some
from .._kube.client import Client
from .._kube.objects import Objects
from .._model.node import Json, Node
from . import changes
from .drift import REPAIR, Drift, DriftFinder
from .helm.sources import Charts
from .installed import Installed, Record
from .judgement import judge
from .release import Chart, Release, Rendered
from .rendering import fitted
from .settings import ChartSettings
from .values import leaves, merged

KEEP = {"helm.sh/resource-policy": "keep"}
_HELMS_TIMEOUT = 300


@dataclass
class ReleasePlan:
    """`verb` is install, upgrade or uninstall, or None if there is nothing to do. `live` has the stored objects.

    `made` is the revision that carrying it out has made. `unserved` are objects of kinds that the cluster lacks.
    """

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
    brings_kinds: bool = False
    unserved: list[Json] = field(default_factory=list, repr=False)
    drift: list[Drift] = field(default_factory=list)
    made: Installed | None = None
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def secrets(self) -> Secrets:
        old = self.installed
        objects = (*(old.objects_and_hooks if old else ()), *self.rendered.objects, *filter(None, self.live.values()))
        values = [self.release.values, self.values, old.values if old else {}]
        return Secrets([each for each in objects if each["kind"] == "Secret"], values)

    @property
    def running(self) -> tuple[Json, ...]:
        """The objects that the release has once the plan is carried out."""
        release = None if self.release.absent else self.made or self.installed
        return release.objects if release else ()

    @property
    def notes(self) -> list[str]:
        return [
            *self.reasons,
            *([f"keep {some(map(changes.title, self.to_keep))}"] if self.to_keep else []),
            *([f"make {some(map(changes.title, self.to_replace))} anew"] if self.to_replace else []),
        ]

    def writes(self, repairs: bool) -> bool:
        return self.verb is not None or (repairs and bool(self.drift))

    def stopped(self, repairs: bool) -> list[str]:
        """The workloads that drift leaves with no pods, unless the run `repairs` it."""
        stopped = [] if repairs else [drift for drift in self.drift if drift.leaves_no_pods]
        return [self.secrets.scrub(f"Drift leaves no pods of {drift}. {REPAIR}") for drift in stopped]

    def __str__(self) -> str:
        subject = self.chart or self.installed
        version = f"{self.release.chart} {subject.version}" if subject else self.release.chart
        if self.verb is None:
            state = f"{version} is installed, but has drifted" if self.drift else f"{version} is up to date"
            return f"{self.release}: {'not installed' if self.release.absent else state}"
        return f"{self.release}: {self.verb} {version}" + (f" ({'; '.join(self.notes)})" if self.notes else "")

    def diffs(self) -> list[changes.Diff]:
        namespace = self.release.namespace
        before = changes.indexed(self.installed.objects_and_hooks if self.installed else (), namespace)
        for key, live in self.live.items():
            if live is None:
                before.pop(key, None)
            elif key in before and changes.damage(before[key], live):
                before[key] = changes.with_placement_of(live, before[key])
        for kept in self.to_keep:
            before.pop(changes.identity(kept, namespace), None)
        return changes.diffs(before, changes.indexed(self.rendered.objects, namespace), self.secrets)


class Planner:
    """Safe to share between threads."""

    def __init__(
        self, client: Client, objects: Objects, charts: Charts, nodes: Collection[Node], settings: ChartSettings
    ) -> None:
        self._client, self._objects, self._nodes, self._settings = client, objects, nodes, settings
        self._charts, self._helm = charts, charts.helm
        self.drift_finder = DriftFinder(client, objects)

    def plan(self, release: Release, installed: Installed | None) -> ReleasePlan:
        plan = ReleasePlan(release, installed if installed and installed.exists else None)
        try:
            self._check_takeover(plan)
            if release.absent:
                plan.verb = "uninstall" if plan.installed else None
            else:
                self._plan_install(plan)
            self._check_stored_kinds(plan)
        except MetalpoolError as error:
            plan.problems.append(plan.secrets.scrub(str(error)))
        return plan

    def check_again(self, plan: ReleasePlan) -> list[str]:
        """The problems of a chart whose CRDs are now there, since a template may ask whether they are."""
        if plan.chart:
            self._render(plan, plan.chart)
        return plan.problems

    def find_drift(self, plan: ReleasePlan, installed: Installed) -> None:
        namespace, is_fresh = installed.namespace, installed is plan.installed
        for key, stored in changes.indexed(installed.objects, namespace).items():
            live = plan.live[key] if is_fresh else self._objects.find(stored, namespace)
            plan.drift += filter(None, [self.drift_finder.find(stored, live, namespace)])

    def _check_takeover(self, plan: ReleasePlan) -> None:
        installed = plan.installed
        if installed and installed.chart != plan.release.chart:
            raise MetalpoolError(
                f"This release is of the chart {installed.chart}, not {plan.release.chart}. "
                "Choose another name or namespace, or uninstall it first."
            )
        patience = max(self._settings.timeout, _HELMS_TIMEOUT)
        if installed and installed.is_locked and (age := int(self._client.now() - installed.since)) < patience:
            raise MetalpoolError(
                f"Revision {installed.revision} has been {installed.status} for {max(age, 0)} s, so another Helm may "
                f"be at work on it. Run again later: after {patience} s it counts as interrupted, and is recovered."
            )

    def _plan_install(self, plan: ReleasePlan) -> None:
        installed = plan.installed
        plan.chart = chart = self._charts.fetch(plan.release)
        plan.warnings += self._render(plan, chart)
        if installed:
            # Once a kind has gone, the same files render differently, so only a digest can show that they changed.
            is_telling = installed.record.digest or not self._unserved(installed.objects, plan)
            rendered = plan.rendered if is_telling else None
            plan.reasons += changes.reasons_to_upgrade(installed, chart, plan.values, rendered)
            self._find_damage(plan, installed)
        plan.verb = "install" if installed is None else "upgrade" if plan.reasons else None
        if plan.verb:
            self._plan_crds_and_objects(plan)
        elif installed:
            self.find_drift(plan, installed)
            plan.problems += plan.stopped(self._settings.repair_drift)

    def _render(self, plan: ReleasePlan, chart: Chart) -> list[str]:
        """Renders and judges the chart, and returns the warnings."""

        def render(release: Release) -> Rendered:
            own = release.own_values(chart)
            plan.values = merged(release.inherited, own)
            plan.record = Record(chart.digest, tuple(path for path, value in leaves(own) if value != {}))
            return self._helm.render(release, chart, plan.values, upgrade=plan.installed is not None)

        plan.release, plan.rendered = release, rendered = fitted(plan.release, chart, render)
        judgement = judge(release, chart, rendered.objects, self._nodes)
        plan.problems += judgement.problems
        plan.problems += map(plan.secrets.scrub, release.inspect(rendered)) if release.inspect else ()
        return judgement.warnings

    def _find_damage(self, plan: ReleasePlan, installed: Installed) -> None:
        for key, stored in changes.indexed(installed.objects, installed.namespace).items():
            plan.live[key] = self._objects.find(stored, installed.namespace)
            can_exist = installed.status == "deployed" and self._objects.resource(stored)
            if can_exist and (damage := changes.damage(stored, plan.live[key])):
                plan.reasons.append(damage)
        if plan.release.crds != "skip" and not plan.reasons:
            plan.reasons += (f"the CRD {name} is missing" for name in plan.rendered.crd_names if self._lacks(name))

    def _check_stored_kinds(self, plan: ReleasePlan) -> None:
        """Helm must look up every stored object before it changes a release, and fails on a kind that has gone."""
        stored = plan.installed.objects if plan.installed else ()
        if plan.verb == "uninstall":  # It does not look up those that it keeps.
            stored = tuple(each for each in stored if not changes.contains(dig(each, "metadata", "annotations"), KEEP))
        if not (gone := self._unserved(stored, plan)):
            return
        release, cause = plan.release, f"holds {changes.with_versions(gone)}, which this cluster no longer serves"
        remedy = (
            "If a CRD has gone, install it again. If Kubernetes has dropped the kind, rewrite the release with Helm's "
            f"mapkubeapis plugin: helm mapkubeapis --namespace {release.namespace} {release.name}"
        )
        if plan.verb:
            plan.problems.append(f"Helm cannot {plan.verb} it: the stored release {cause}.\n  Fix: {remedy}")
        else:
            plan.warnings.append(f"{release} {cause}, so Helm cannot upgrade it. {remedy}")

    def _unserved(self, manifests: Iterable[Json], plan: ReleasePlan) -> list[Json]:
        coming = [(each["apiVersion"], each["kind"]) for each in changes.kinds_defined_by(plan.crds)]
        unknown = (each for each in manifests if not self._objects.resource(each))
        return [each for each in unknown if (each["apiVersion"], each["kind"]) not in coming]

    def _lacks(self, crd: str) -> bool:
        served = (f"{each.plural}.{each.group}" for each in self._objects.resources.values())
        path = f"/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{crd}"
        return crd not in served and self._client.find(path) is None

    def _plan_crds_and_objects(self, plan: ReleasePlan) -> None:
        release = plan.release
        if release.crds != "skip":
            crds = plan.rendered.crds
            plan.crds = [each for each in crds if release.crds == "upgrade" or self._lacks(each["metadata"]["name"])]
        plan.brings_kinds = not all(map(self._objects.resource, changes.kinds_defined_by(plan.crds)))
        plan.unserved = self._unserved(plan.rendered.lasting, plan)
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
