"""Deletes the products that are marked as absent, and sees to it that their volumes stay."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from ..._charts.changes import title
from ..._charts.run import ChartRun
from ..._charts.volumes import keep_volumes
from ..._charts.wait import wait_until
from ..._common.errors import MetalpoolError
from ..._common.text import some
from ..._model.node import Json
from .reading import read_pods


def misspelt_versions(run: ChartRun, manifests: Iterable[Json]) -> Iterator[str]:
    """An object that cannot be looked up would pass for absent."""
    served = {(each.group, each.kind): each.api_version for each in run.objects.resources.values()}
    for manifest in manifests:
        version = served.get((manifest["apiVersion"].rpartition("/")[0], manifest["kind"]))
        if version and not run.objects.resource(manifest):
            yield f"{title(manifest)} cannot be removed as {manifest['apiVersion']}. Set its apiVersion to {version}."


def remove_products(run: ChartRun, manifests: Sequence[Json], namespace: str) -> None:
    unknown = (each for each in manifests if not run.objects.resource(each))
    run.outcome.lines += (f"{title(each)} is absent: the cluster has no such kind" for each in unknown)
    doomed = [live for each in manifests if (live := run.objects.find(each, namespace))]
    keep_volumes(run, doomed)
    run.delete(manifests, namespace)
    if run.settings.wait and not run.mode.check:
        _wait_for_pods(run, doomed)


def _wait_for_pods(run: ChartRun, gone: Sequence[Json]) -> None:
    """A pod on a Node that is down cannot end."""
    down = {name for name, node in run.nodes.items() if node.is_down}

    def remaining() -> list[str]:
        pods = (pod for each in gone for pod in read_pods(run.client, each))
        return [f"the pod {pod['metadata']['name']} to end" for pod in pods if pod["spec"].get("nodeName") not in down]

    if left := wait_until(remaining, run.settings.timeout, run.mode.progress):
        raise MetalpoolError(
            f"Waited {run.settings.timeout} s for {some(left)}. Look at them with `kubectl describe pod`, "
            "or raise metalpool_wait_timeout."
        )
