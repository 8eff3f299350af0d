"""Installs the Flink operator and writes its deployments, having checked all of them first."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from http import HTTPStatus

from ..._charts.changes import identity, kinds_defined_by, title
from ..._charts.helm.storage import list_releases
from ..._charts.installed import Installed
from ..._charts.judgement import Judgement, judge_fit, why_it_strays
from ..._charts.objects import missing_namespaces
from ..._charts.planner import ReleasePlan
from ..._charts.release import Release
from ..._charts.run import ChartRun
from ..._common.errors import MetalpoolError
from ..._common.text import some, suggestion
from ..._kube.client import ApiError
from ..._kube.objects import core_object
from ..._pools.startup_taint import once_started
from . import chart
from .catalogue import OLDEST, series_of
from .deployments import GROUP
from .existing import hazards
from .schema import mismatches
from .settings import Flink


def run_flink(flink: Flink, run: ChartRun) -> None:
    has_cert_manager = (chart.CERT_MANAGER, "Certificate") in run.objects.resources
    installed = list_releases(run.client, flink.release.namespace, flink.release.name)
    [plan] = run.plan([_release(flink, installed, has_cert_manager)], installed)
    manifests = [each.manifest for each in flink.deployments]
    placement = _judge_pods(flink, run)
    run.outcome.warnings += (*flink.warnings, *placement.warnings)
    problems = [*run.problems([plan], manifests, flink.home), *placement.problems]
    problems += (*_left_without_operator(flink, plan, run), *_second_copies(flink, run), *_hazards(flink, run))
    if plan.rendered.objects:
        problems += _unmet_needs(flink, plan, run)
    run.refuse(problems)

    if not flink.release.absent:
        # The chart puts a ServiceAccount and a Role into each.
        run.apply(missing_namespaces(run.objects, flink.watched))
    run.carry_out([plan])
    if plan.verb == "install" and not has_cert_manager:
        run.outcome.lines.append("The operator's webhook is off, since the cluster has no cert-manager")
    run.apply(manifests, flink.home)


def _release(flink: Flink, installed: list[Installed], webhook: bool) -> Release:
    """An older release's CRDs would prune the newer fields from every deployment, so a downgrade keeps the CRDs."""
    is_downgrade = any((series_of(each.version) or OLDEST) > flink.series for each in installed)
    return replace(
        flink.release,
        derive=partial(chart.values_for, flink.configuration, flink.watched, webhook),
        inspect=partial(chart.lost_configuration, flink.configuration),
        crds="create" if is_downgrade else "upgrade",
    )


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


def _second_copies(flink: Flink, run: ChartRun) -> Iterator[str]:
    """The home namespace follows other variables, and an object cannot move with it."""
    given = {identity(each.manifest, flink.home) for each in flink.deployments}
    for manifest in (each.manifest for each in flink.deployments if not each.manifest["metadata"].get("namespace")):
        resource = run.objects.resource(manifest)
        if not (resource and resource.namespaced) or run.objects.find(manifest, flink.home):
            continue
        kind, _home, name = identity(manifest, flink.home)
        try:
            namesakes = run.client.items(resource.path(), fieldSelector=f"metadata.name={name}")
            found = [each["metadata"]["namespace"] for each in namesakes]
        except ApiError as error:
            if error.status != HTTPStatus.FORBIDDEN:
                raise
            run.outcome.warnings.append(
                f"This account may not look for {title(manifest)} in other namespaces, so the one in {flink.home} "
                "may be a second copy. Set its metadata.namespace."
            )
            continue
        if others := [namespace for namespace in found if (kind, namespace, name) not in given]:
            yield (
                f"{title(manifest)} names no namespace, and would be created in {flink.home} although there is one in "
                f"{some(others)}. Set its metadata.namespace: to where it is, or to {flink.home} for a second copy."
            )


def _hazards(flink: Flink, run: ChartRun) -> Iterator[str]:
    """Server-side apply keeps the fields that others own, so the manifest alone does not say where the pods go."""
    for manifest in (each.manifest for each in flink.deployments if each.pods):
        if live := run.objects.find(manifest, flink.home):
            try:
                applied = run.objects.apply(manifest, flink.home, dry_run=True)
            except MetalpoolError:  # It may need a CRD or webhook that is to come, or write access in check mode.
                applied = None
            yield from hazards(manifest, live, applied)


def _left_without_operator(flink: Flink, plan: ReleasePlan, run: ChartRun) -> Iterator[str]:
    """With no operator, a job has no one to upgrade it, and its finalizer blocks its deletion."""
    if plan.installed is None or not (flink.release.absent or flink.watched):
        return
    before = plan.installed.values.get("watchNamespaces")
    after = () if flink.release.absent else flink.watched
    left = [
        f"{kind} {namespace}/{metadata['name']}"
        for kind, metadata in run.objects.in_group(GROUP)
        if (namespace := metadata["namespace"]) not in after and (not before or namespace in before)
    ]
    if left:
        remedy = "Delete them first" + (", or add their namespaces to flink_watch_namespaces" if after else "")
        yield f"{plan.release} would leave these without an operator: {some(left)}. {remedy}."


def _unmet_needs(flink: Flink, plan: ReleasePlan, run: ChartRun) -> Iterator[str]:
    """What the chart or a deployment needs, and nothing provides."""
    if any(
        each["apiVersion"] == chart.CERT_MANAGER and not run.objects.resource(each) for each in plan.rendered.objects
    ):
        yield f"{plan.release}: its webhook needs cert-manager. Install that, or take webhook out of flink_values."
    coming = {identity(each, plan.release.namespace) for each in plan.rendered.lasting}
    coming |= {identity(each.manifest, flink.home) for each in flink.deployments}
    for deployment in flink.deployments:
        manifest = deployment.manifest
        if deployment.is_flinks and not run.objects.resource(manifest):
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
