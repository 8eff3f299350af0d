"""Installs the Flink operator and writes its deployments, having checked all of them first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..._charts.changes import Identity, identity
from ..._charts.helm.storage import list_releases
from ..._charts.installed import Installed
from ..._charts.objects import missing_namespaces
from ..._charts.release import Release
from ..._charts.run import ChartRun
from ..._charts.target import Target
from ..._common.errors import MetalpoolError
from ..._common.hiding import Secrets
from . import chart
from .catalogue import OLDEST, series_of
from .deployments import Deployment, is_flinks, located, session_of
from .existing import Write
from .removal import leaving, remove
from .review import review
from .rollout import NOT_AWAITED, Awaited, await_deployments, foresee
from .settings import Flink


def run_flink(flink: Flink, run: ChartRun) -> None:
    has_cert_manager = (chart.CERT_MANAGER, "Certificate") in run.objects.resources
    installed = list_releases(run.client, flink.release.namespace, flink.release.name)
    [plan] = run.plan([_release(flink, installed, has_cert_manager)], installed)
    manifests = [each.manifest for each in flink.deployments]
    writes = {
        identity(each.manifest, flink.home): _write(each, flink, run) for each in flink.deployments if each.is_run
    }
    going = leaving(flink, run)
    run.refuse(review(flink, plan, writes, going, run))

    # A job goes while it has an operator, and before one that replaces it starts.
    jobs = list(filter(is_flinks, going))
    remove(run, [each for each in jobs if not flink.will_watch(each["metadata"]["namespace"])], wait=True)
    if not flink.release.absent:
        # The chart puts a ServiceAccount and a Role into each.
        run.apply(missing_namespaces(run.objects, flink.watched))
    run.carry_out([plan])
    if plan.verb == "install" and not has_cert_manager:
        run.outcome.lines.append("The operator's webhook is off, since the cluster has no cert-manager")
    remove(run, [each for each in jobs if flink.will_watch(each["metadata"]["namespace"])], run.settings.wait)
    run.apply(manifests, flink.home)
    remove(run, [each for each in going if not is_flinks(each)], run.settings.wait)
    if run.settings.wait:
        secrets = Secrets([*manifests, flink.configuration, flink.release.values])
        (foresee if run.mode.check else await_deployments)(run, list(_awaited(flink, writes, run)), secrets)


def _release(flink: Flink, installed: list[Installed], webhook: bool) -> Release:
    """An older release's CRDs would prune the newer fields from every deployment, so a downgrade keeps the CRDs."""
    is_downgrade = any((series_of(each.version) or OLDEST) > flink.series for each in installed)
    return replace(
        flink.release,
        derive=partial(chart.values_for, flink.configuration, flink.watched, webhook),
        inspect=partial(chart.lost_configuration, flink.configuration),
        crds="create" if is_downgrade else "upgrade",
    )


def _write(deployment: Deployment, flink: Flink, run: ChartRun) -> Write:
    live, applied = run.objects.find(deployment.manifest, flink.home), None
    if live:
        with suppress(MetalpoolError):  # It may need a CRD or webhook that is to come, or write access in check mode.
            applied = run.objects.apply(deployment.manifest, flink.home, dry_run=True, final=range(400, 600))
    return Write(deployment, live, applied)


def _awaited(flink: Flink, writes: Mapping[Identity, Write], run: ChartRun) -> Iterator[Awaited]:
    """Nothing can start on an external pool that is empty, which the plan has warned of."""

    def lacks_nodes(targets: Iterable[Target]) -> bool:
        return any(len(each.empty_pools(run.nodes.values())) == len(each.pools) for each in targets)

    for (_kind, namespace, _name), write in writes.items():
        manifest = write.deployment.manifest
        host = writes.get(identity(session_of(manifest, namespace) or manifest, namespace), write).deployment
        is_homeless = lacks_nodes(target for _pod, target in host.pods)
        if lacks_nodes(slot.target for slot in flink.release.slots) or (is_homeless and run.mode.check):
            run.outcome.lines.append(f"{located(manifest, namespace)} {NOT_AWAITED}")
        else:
            yield Awaited(manifest, namespace, (write.live or {}) if run.outcome.changed else None, is_homeless)
