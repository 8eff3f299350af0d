"""Holds the operator and its deployments against the cluster, before anything is written. It only reads."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from http import HTTPStatus

from ..._charts.changes import Identity, identity, kinds_defined_by, title
from ..._charts.judgement import Judgement, judge_fit, why_it_strays
from ..._charts.planner import ReleasePlan
from ..._charts.run import ChartRun
from ..._charts.values import leaves
from ..._common.documents import dig
from ..._common.text import some, suggestion
from ..._kube.client import ApiError
from ..._kube.objects import core_object
from ..._model.node import Json
from ..._pools.startup_taint import once_started
from . import chart
from .catalogue import NEWEST, spelled
from .deployments import DEPLOYMENTS, GROUP, is_flinks, located, session_of
from .existing import Write
from .removal import stranded_jobs
from .schema import mismatches
from .settings import Flink
from .validation import Validator


def review(
    flink: Flink, plan: ReleasePlan, writes: Mapping[Identity, Write], going: Sequence[Json], run: ChartRun
) -> list[str]:
    """Returns the problems, and notes the warnings. `going` are the live objects that are to be absent."""
    placement = _judge_pods(flink, run)
    run.outcome.warnings += (*flink.warnings, *placement.warnings, *_missed(flink, run), *_replaced_values(plan))
    return [
        *run.problems([plan], [each.manifest for each in flink.deployments], flink.home),
        *placement.problems,
        *_left_without_operator(flink, plan, going, run),
        *stranded_jobs(flink, going, run),
        *_second_copies(flink, run),
        *(hazard for each in writes.values() for hazard in each.hazards()),
        *_rejections(flink, plan, writes, run),
        *(_unmet_needs(flink, plan, run) if plan.rendered.objects else ()),
    ]


def _judge_pods(flink: Flink, run: ChartRun) -> Judgement:
    """The pods come later, from the operator, so they can wait for node-sitter."""
    judgement = Judgement()
    nodes = [once_started(node, flink.startup_key) for node in run.nodes.values()]
    for pod, target in (pair for deployment in flink.deployments for pair in deployment.pods):
        if target.confines(pod.constraints):
            judge_fit(pod, target, nodes, judgement)
        else:
            remedy = "take the pool's label out of its podTemplate, and name other pools with an annotation"
            judgement.problems.append(f"{why_it_strays(pod, target, nodes)}\n  Fix: {remedy}.")
    return judgement


def _rejections(flink: Flink, plan: ReleasePlan, writes: Mapping[Identity, Write], run: ChartRun) -> list[str]:
    """What is not certain to fail is only a warning."""
    validator = Validator(flink.series, _defaults(plan, run) if writes else None)
    problems: list[str] = []
    leaving_too = {identity(each, flink.home) for each in flink.absent}
    for (_kind, namespace, _name), write in writes.items():
        name, session = located(write.deployment.manifest, namespace), None
        if named := session_of(write.deployment.manifest, namespace):
            key = identity(named, namespace)
            session = writes[key].outcomes[-1] if key in writes else run.objects.find(named, namespace)
            if session is None and key not in leaving_too:
                (problems if run.settings.wait else run.outcome.warnings).append(
                    f"{name} cannot start, since there is no {located(named, namespace)}. "
                    f"Add that to {DEPLOYMENTS}, or correct spec.deploymentName."
                )
        for reason in write.rejections(validator, namespace, session):
            if flink.series <= NEWEST:
                problems.append(f"The operator would reject {name}: {reason}.")
            else:
                run.outcome.warnings.append(f"The operator {spelled(NEWEST)} would reject {name}: {reason}.")
    return problems


def _defaults(plan: ReleasePlan, run: ChartRun) -> dict[str, str] | None:
    """The operator reads the live ConfigMap, which may have been edited, or not come from the chart at all."""
    objects = plan.rendered.lasting
    rewritten = {each["metadata"]["name"] for each in objects if each["kind"] == "ConfigMap" and plan.verb}
    names = {each["name"] for each in chart.mounted_maps(objects)} - rewritten
    live = (run.objects.find(core_object("ConfigMap", name), plan.release.namespace) for name in names)
    return chart.operator_defaults([*objects, *filter(None, live)])


def _second_copies(flink: Flink, run: ChartRun) -> Iterator[str]:
    """The home namespace follows other variables, and an object cannot move with it."""
    for manifest in (each.manifest for each in flink.deployments):
        if others := _namesakes(manifest, flink, run, "may be a second copy"):
            yield (
                f"{title(manifest)} names no namespace, and would be created in {flink.home} although there is one in "
                f"{some(others)}. Set its metadata.namespace: to where it is, or to {flink.home} for a second copy."
            )


def _missed(flink: Flink, run: ChartRun) -> list[str]:
    """An entry that finds nothing to remove looks just like one whose work is done."""
    found = []
    kinds = [f"{kind} ({version})" for version, kind in run.objects.resources]
    for manifest in flink.absent:
        if others := _namesakes(manifest, flink, run, "may not be the one that is meant"):
            found.append(
                f"{title(manifest)} is absent from {flink.home}, but the one in {some(others)} stays. "
                "Set its metadata.namespace to say which you mean."
            )
        kind = f"{manifest['kind']} ({manifest['apiVersion']})"
        # Before the operator's first install, none of its kinds is known, and none of its objects is there.
        if kind not in kinds and (not is_flinks(manifest) or any(GROUP in each for each in kinds)):
            hint = suggestion(kind, kinds, "check both")
            found.append(f"{title(manifest)} counts as absent, since the cluster knows no {kind}; {hint}")
    return found


def _namesakes(manifest: Json, flink: Flink, run: ChartRun, risk: str) -> list[str]:
    """For a manifest that names no namespace and is not at home, those with a namesake that no entry lists."""
    resource = run.objects.resource(manifest)
    if (
        manifest["metadata"].get("namespace")
        or not (resource and resource.namespaced)
        or run.objects.find(manifest, flink.home)
    ):
        return []
    given = {identity(each, flink.home) for each in (*flink.absent, *(each.manifest for each in flink.deployments))}
    kind, _home, name = identity(manifest, flink.home)
    try:
        namesakes = run.client.items(resource.path(), fieldSelector=f"metadata.name={name}")
        found = [each["metadata"]["namespace"] for each in namesakes]
    except ApiError as error:
        if error.status != HTTPStatus.FORBIDDEN:
            raise
        run.outcome.warnings.append(
            f"This account may not look for {title(manifest)} in other namespaces, so the one in {flink.home} "
            f"{risk}. Set its metadata.namespace."
        )
        return []
    return [namespace for namespace in found if (kind, namespace, name) not in given]


def _replaced_values(plan: ReleasePlan) -> Iterator[str]:
    if plan.installed is None or plan.verb != "upgrade":
        return
    by_hand = leaves(plan.installed.foreign_values)
    if lost := [".".join(path) for path, value in by_hand if value not in (None, {}, dig(plan.values, *path))]:
        yield (
            f"{plan.release} loses values that were set by hand: {some(lost)}. To keep them, put them into "
            "flink_values, flink_operator_configuration or flink_watch_namespaces. They are shown by: helm get "
            f"values {plan.release.name} --namespace {plan.release.namespace} --revision {plan.installed.revision}"
        )


def _left_without_operator(flink: Flink, plan: ReleasePlan, going: Sequence[Json], run: ChartRun) -> Iterator[str]:
    """With no operator, a job has no one to upgrade it, and its finalizer blocks its deletion."""
    if plan.installed is None or not (flink.release.absent or flink.watched):
        return
    before = plan.installed.values.get("watchNamespaces")
    gone = {each["metadata"]["uid"] for each in going}
    left = [
        f"{kind} {namespace}/{metadata['name']}"
        for kind, metadata in run.objects.in_group(GROUP)
        if not flink.will_watch(namespace := metadata["namespace"])
        and (not before or namespace in before)
        and metadata["uid"] not in gone
    ]
    if left:
        remedy = f"Give each an entry with state: absent in {DEPLOYMENTS}"
        remedy += "" if flink.release.absent else ", or add their namespaces to flink_watch_namespaces"
        yield f"{plan.release} would leave these without an operator: {some(left)}. {remedy}."


def _unmet_needs(flink: Flink, plan: ReleasePlan, run: ChartRun) -> Iterator[str]:
    """What the chart or a deployment needs, and nothing provides."""
    if any(
        each["apiVersion"] == chart.CERT_MANAGER and not run.objects.resource(each) for each in plan.rendered.objects
    ):
        yield f"{plan.release}: its webhook needs cert-manager. Install that, or take webhook out of flink_values."
    coming = {identity(each, plan.release.namespace) for each in plan.rendered.lasting}
    coming |= {identity(each.manifest, flink.home) for each in flink.deployments} | set(run.mode.created)
    for deployment in flink.deployments:
        manifest = deployment.manifest
        if is_flinks(manifest) and not run.objects.resource(manifest):
            known = [f"{each['kind']} ({each['apiVersion']})" for each in kinds_defined_by(plan.rendered.crds)]
            if (kind := f"{manifest['kind']} ({manifest['apiVersion']})") not in known:
                yield f"The operator {plan.release.version} has no {kind}; {suggestion(kind, known)}"
        for mismatch in mismatches(manifest, plan.crds):
            yield f"{title(manifest)} does not suit the operator {plan.release.version}: {mismatch}"
        if deployment.account:
            namespace = identity(manifest, flink.home)[1]
            account = core_object("ServiceAccount", deployment.account)
            if identity(account, namespace) not in coming and not run.objects.find(account, namespace):
                yield (
                    f"{title(manifest)} could start no pod, since {namespace} has no {title(account)}. The chart makes "
                    f"one in each of flink_watch_namespaces: add {namespace} there, or correct spec.serviceAccount."
                )
