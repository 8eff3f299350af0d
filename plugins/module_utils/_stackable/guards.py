"""What a change to the platform must not do to the products that run on it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from .._charts.installed import Installed
from .._charts.judgement import Judgement, judge_fit
from .._charts.target import Target
from .._model.node import Node
from .._model.pod import Constraints
from .._model.storage import Volume
from .._model.workloads import Workloads
from .._placement.fit import Subject, placements
from .._text import some
from .catalogue import Version

Coverage = Mapping[str, Callable[[Node], bool]]


def downgrade(installed: Installed, version: Version) -> str | None:
    before = Version.find(installed.version)
    if before is None or before.series <= version.series:
        return None
    return (
        f"{installed} is at {before}. Going back to {version} would drop fields from its CRDs, and so from your "
        f"objects. Set stackable_release to {before} or later."
    )


def losing_driver(before: Constraints, after: Constraints, nodes: Iterable[Node]) -> list[Node]:
    """The Nodes that a DaemonSet would leave. A taint counts if it is newly untolerated, since its pods restart."""

    def loses(node: Node) -> bool:
        barred = any(taint.blocks and before.tolerates(taint) and not after.tolerates(taint) for taint in node.taints)
        return barred or not after.selects(node)

    return [node for node in nodes if before.selects(node) and loses(node)]


def driver_users(
    driver: str, lost: Collection[Node], left: Collection[Node], workloads: Workloads, volumes: Iterable[Volume]
) -> Iterator[str]:
    """The pods on the `lost` Nodes that mount the driver's volumes, and its volumes that no Node `left` can reach."""
    for node in lost:
        yield from (
            f"pod {pod} on {node.name}" for pod in workloads.pods_on(node.name) if driver in workloads.drivers(pod)
        )
    for volume in volumes:
        reaches = volume.affinity.matches if volume.affinity else lambda node: True
        if volume.driver == driver and any(map(reaches, lost)) and not any(map(reaches, left)):
            yield f"volume {volume.name}"


def judge_product(pods: Iterable[Subject], workloads: Target, covered: Coverage, nodes: Collection[Node]) -> Judgement:
    """`covered` says, for each CSI driver, whether a Node will have it."""
    judgement = Judgement()
    for pod in pods:
        fits = set(placements([pod], nodes)[0].fits)
        bare = {
            driver: names
            for driver, covers in covered.items()
            if (names := [node.name for node in nodes if node.name in fits and not covers(node)])
        }
        if bare or not workloads.confines(pod.constraints):
            where = some(sorted({name for names in bare.values() for name in names}), 5) or "Nodes outside the pools"
            judgement.problems.append(
                f"{pod.kind} {pod.name} is aimed at {where}, where its pods would hang without the CSI drivers "
                f"{' and '.join(bare or covered)}. Those are for {workloads}: correct its placement, or add to "
                "stackable_workload_pools."
            )
        else:
            judge_fit(pod, workloads, nodes, judgement)
    return judgement
