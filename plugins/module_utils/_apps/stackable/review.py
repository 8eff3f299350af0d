"""Holds the operators' plans and the products against the cluster, before anything is written. It only reads."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial

from ..._charts.changes import identity, title
from ..._charts.judgement import Judgement
from ..._charts.planner import ReleasePlan
from ..._charts.run import ChartRun
from ..._common.documents import dig
from ..._common.errors import MetalpoolError
from ..._common.text import some
from ..._kube.objects import core_object
from ..._kube.workloads import registered_drivers
from ..._model.node import Json, Node
from ..._model.pod import Constraints
from ..._placement.manifests import workloads_in
from ..._placement.obstacles import admits
from . import guards
from .catalogue import BASE, DRIVERS, operator_of
from .drivers import Usage
from .products import Product, mounted_drivers, read_product
from .reading import read_pods
from .settings import Platform

_DELETE_FIRST = "Delete them first: a product, with `state: absent` in stackable_products."


class Review:
    """`leaving` are the objects that are deleted before any operator is touched."""

    def __init__(
        self,
        platform: Platform,
        run: ChartRun,
        plans: Mapping[str, ReleasePlan],
        starting: Collection[str],
        usage: Callable[[], Usage],
        leaving: Collection[Json] = (),
    ) -> None:
        self._platform, self._run, self._plans, self._starting = platform, run, plans, starting
        self._read_usage, self._leaving = usage, leaving
        self._pools = replace(platform.drivers, also_tolerated=(), every_node=False)
        self._nodes = list(run.nodes.values())

    def problems(self) -> Iterator[str]:
        platform = self._platform
        for operator, plan in self._plans.items():
            if plan.verb == "uninstall":
                yield from self._removal(operator, plan)
            elif plan.installed and (
                refusal := guards.downgrade(plan.installed, platform.version, platform.replace_dev)
            ):
                yield refusal
            elif plan.verb == "upgrade" and operator in DRIVERS:
                yield from self._driver_change(DRIVERS[operator], plan)
        yield from self._missing_operators()

    def place_products(self, tentative: bool) -> tuple[list[Json], Judgement]:
        """The manifests to apply, and the verdict on where their pods would run.

        A product that cannot be read or tried yet, as when the plans restore its operator's webhook, is judged by the
        inventory alone if `tentative`.
        """
        manifests, verdict = [], Judgement()
        for listed in self._platform.products:
            product, applied = self._in_cluster(listed, tentative) if listed.pods else (listed, None)
            judgement = self._judge(product, applied)
            manifests.append(product.manifest)
            verdict.problems += judgement.problems
            verdict.warnings += judgement.warnings
        return manifests, verdict

    def _in_cluster(self, product: Product, tentative: bool) -> tuple[Product, Json | None]:
        """The product on the pools that it is on, and what applying that would leave."""
        namespace = self._platform.products_namespace
        try:
            live = self._run.objects.find(product.given, namespace)
        except MetalpoolError:
            if not tentative:
                raise
            live = None
        if live is None:
            return product, None
        product = read_product(product.given, self._pools, live)
        try:
            return product, self._run.dry_run(product.manifest, namespace)
        except MetalpoolError:  # It is tried again before it is applied, which reports the error.
            return product, None

    def _judge(self, product: Product, applied: Json | None) -> Judgement:
        if product.plain:
            drivers = mounted_drivers(product.manifest, partial(self._claim, product.manifest))
            needed = {driver: self._coverage[driver] for driver in drivers}
            return guards.judge_plain(product.plain, self._pools, needed, self._nodes)
        if not product.pods:
            return Judgement()
        judgement = guards.judge_product(product.pods, self._pools, self._coverage, self._nodes)
        if applied and not judgement.problems:
            kept = guards.judge_applied(product, applied, self._pools, self._coverage, self._nodes)
            return Judgement(kept.problems, [*judgement.warnings, *kept.warnings])
        return judgement

    def _claim(self, workload: Json, name: str) -> Json | None:
        default = self._platform.products_namespace
        namespace = identity(workload, default)[1]
        claim = core_object("PersistentVolumeClaim", name)
        listed = {identity(each.manifest, default): each.manifest for each in self._platform.products}
        return listed.get(identity(claim, namespace)) or self._run.objects.find(claim, namespace)

    def _removal(self, operator: str, plan: ReleasePlan) -> Iterator[str]:
        """Every product needs the base operators."""
        objects = self._run.objects
        groups = {resource.group for resource in objects.resources.values()}
        owners = {group: owner for group in groups if (owner := operator_of(group)) and owner not in BASE}
        users = [
            f"{kind} {'/'.join(filter(None, (metadata.get('namespace'), metadata['name'])))}"
            for group in sorted(group for group, owner in owners.items() if operator in (owner, *BASE))
            for kind, metadata in objects.in_group(group)
            if all(metadata["uid"] != each["metadata"]["uid"] for each in self._leaving)
        ]
        if operator in DRIVERS:
            users += self._usage.users([DRIVERS[operator]], self._nodes, ())
        if users:
            yield f"{plan.release} cannot be removed while these use it: {some(users)}. {_DELETE_FIRST}"

    def _driver_change(self, driver: str, plan: ReleasePlan) -> Iterator[str]:
        before, after = daemon_set_of(plan.live.values()), daemon_set_of(plan.rendered.lasting)
        if before and after and (lost := guards.losing_driver(before, after, self._nodes)):
            left = [node for node in self._nodes if after.selects(node) and node not in lost]
            if users := list(self._usage.users([driver], lost, left)):
                yield (
                    f"{plan.release} would take the CSI driver {driver} from Nodes where these use it: {some(users)}. "
                    "Move them first, or add their pool to stackable_workload_pools."
                )
        if any("Ephemeral" not in (dig(each, "spec", "volumeLifecycleModes") or ()) for each in plan.to_replace) and (
            inline := [str(pod) for pod in self._usage.workloads.pods if driver in pod.inline_drivers]
        ):
            yield (
                f"{plan.release} no longer serves inline `csi` volumes in {self._platform.version}, so these pods "
                f"could not start again: {some(inline)}. Change their volumes to `ephemeral` ones first."
            )

    def _missing_operators(self) -> Iterator[str]:
        platform = self._platform
        for product in platform.products:
            manifest, operator = product.manifest, operator_of(product.manifest["apiVersion"])
            if operator in platform.unwanted:
                yield f"{title(manifest)} needs the {operator} operator. Take that out of stackable_absent_operators."
            elif operator and operator not in platform.operators and not self._run.objects.resource(manifest):
                yield f"{title(manifest)} needs the {operator} operator. Add that to stackable_operators."

    @cached_property
    def _coverage(self) -> guards.Coverage:
        return {driver: self._covers(driver, self._plans.get(operator)) for operator, driver in DRIVERS.items()}

    def _covers(self, driver: str, plan: ReleasePlan | None) -> Callable[[Node], bool]:
        if plan is None:  # Something else installs it.
            registered = registered_drivers(self._run.client)
            return lambda node: driver in registered.get(node.name, ()) or node.name in self._starting
        if constraints := daemon_set_of(plan.rendered.lasting):
            return lambda node: admits(node, constraints)
        # A chart that did not render has been reported, and its products are judged as if it had.
        return lambda node: not plan.release.absent and self._platform.drivers.contains(node)

    @cached_property
    def _usage(self) -> Usage:
        pods = (pod for each in self._leaving for pod in read_pods(self._run.client, each))
        return self._read_usage().without({pod["metadata"]["uid"] for pod in pods})


def daemon_set_of(manifests: Iterable[Json | None]) -> Constraints | None:
    return next((each.constraints for each in workloads_in(manifests) if each.kind == "DaemonSet"), None)
