"""What a change to the platform must not do to the products that run on it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace

from ..._charts.installed import Installed
from ..._charts.judgement import Judgement, judge_fit
from ..._charts.target import Target
from ..._common.text import some
from ..._model.node import Json, Node
from ..._model.pod import Constraints
from ..._placement.fit import Subject, placements
from .catalogue import Version
from .products import Product, leftovers, pods_of

Coverage = Mapping[str, Callable[[Node], bool]]


def downgrade(installed: Installed, version: Version, replace_dev: bool) -> str | None:
    before = Version.find(installed.version)
    if before is None or before.series <= version.series or (before.is_dev and replace_dev):
        return None
    if before.is_dev:
        return (
            f"{installed} is at {before}, which may be ahead of {version}: your objects would lose the fields that "
            "this release's CRDs lack. Back them up, and set stackable_replace_dev: true to move to it."
        )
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


def judge_product(pods: Iterable[Subject], workloads: Target, covered: Coverage, nodes: Collection[Node]) -> Judgement:
    """`covered` says, for each CSI driver, whether a Node will have it."""
    judgement = Judgement()
    for pod in pods:
        fits = set(placements([pod], workloads.without_stopped(nodes))[0].fits)
        bare = {
            driver: names
            for driver, covers in covered.items()
            if (names := [node.name for node in nodes if node.name in fits and not covers(node)])
        }
        if bare or not workloads.confines(pod.constraints):
            where = some(sorted({name for names in bare.values() for name in names}), 5) or "Nodes outside the pools"
            judgement.problems.append(
                f"{pod.title} is aimed at {where}, where its pods would hang without the CSI drivers "
                f"{' and '.join(bare or covered)}. Those are for {workloads}: correct its placement, or add to "
                "stackable_workload_pools."
            )
        else:
            judge_fit(pod, workloads, nodes, judgement)
    return judgement


def judge_applied(
    product: Product, applied: Json, workloads: Target, covered: Coverage, nodes: Collection[Node]
) -> Judgement:
    """Judges the role groups that are placed otherwise once `applied`, which keeps the fields that others own."""
    judgement = judge_product([pod for pod in pods_of(applied) if pod not in product.pods], workloads, covered, nodes)
    cause = (
        f"The cause is {some(leftovers(product.manifest, applied))}, set in the cluster but not by the inventory, "
        "which applying leaves in place. Remove that with `kubectl edit`."
    )
    return replace(judgement, problems=[f"{problem}\n  {cause}" for problem in judgement.problems])


def judge_plain(workload: Subject, workloads: Target, needed: Coverage, nodes: Collection[Node]) -> Judgement:
    """`needed` has the drivers that it mounts."""
    if not needed:
        return Judgement(warnings=[f"{workload.title} is not placed on a pool: it runs wherever its own spec allows."])
    judgement = judge_product([workload], workloads, needed, nodes)
    fix = "Fix: a plain workload is not placed for you, so give it a workload pool's selector and tolerations."
    return replace(judgement, problems=[f"{problem}\n  {fix}" for problem in judgement.problems])
