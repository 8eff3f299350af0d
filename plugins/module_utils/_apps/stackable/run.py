"""Brings Stackable's operators and products in line with the inventory, having checked all of them first."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial

from ..._charts.helm.storage import list_releases
from ..._charts.installed import Installed
from ..._charts.planner import ReleasePlan
from ..._charts.run import ChartRun
from ..._charts.wait import wait_until
from ..._common.documents import dig
from ..._common.text import some
from ..._model.node import Node
from ..._pools.startup_taint import once_started
from .catalogue import BASE, CA_SECRET, DRIVERS, PRODUCTS, chart_of
from .drivers import Foothold, Usage, foothold_for
from .layouts import declared_for_driver, release_of
from .reading import if_permitted, read_usage
from .removal import misspelt_versions, remove_products
from .review import Review, daemon_set_of
from .running import ProductWatch, verify_drivers
from .settings import Platform

# Where releases before 24.11 kept the CA, whichever namespace the operator was in.
_OLD_CA = f"/api/v1/namespaces/default/secrets/{CA_SECRET}"


def run_stackable(platform: Platform, run: ChartRun) -> None:
    # The drivers and the products can wait for node-sitter, so all is judged as it will be by then.
    nodes = list(run.nodes.values())
    run.nodes = {node.name: once_started(node, platform.startup_key) for node in nodes}
    starting = {node.name for node in nodes if node != run.nodes[node.name]}
    releases = list_releases(run.client)
    managed = (*platform.operators, *platform.unwanted)
    found = {
        operator: [each for each in releases if each.exists and each.chart == chart_of(operator)]
        for operator in dict.fromkeys((*managed, *BASE, *PRODUCTS))
    }
    run.refuse(
        f"{chart_of(operator)} is installed more than once: {some(map(str, found[operator]))}. Uninstall all but one."
        for operator in managed
        if len(found[operator]) > 1
    )
    installed = {operator: each[0] for operator, each in found.items() if each}
    migrate_ca = platform.version.series == (24, 11) and run.client.find(_OLD_CA) is not None
    usage = cache(partial(read_usage, run.client))
    held = _holding_drivers(platform, run, installed, nodes, usage)
    wanted = [release_of(held.get(name, platform), name, installed.get(name), migrate_ca) for name in managed]
    plans = dict(zip(managed, run.plan(wanted, releases), strict=True))

    # A product must go before its operator. Otherwise it goes last, since that may take an operator that works.
    namespace, absent = platform.products_namespace, platform.absent_products
    first, last = (absent, ()) if any(plan.verb == "uninstall" for plan in plans.values()) else ((), absent)
    leaving = [live for each in first if (live := run.objects.find(each, namespace))]
    checks = Review(platform, run, plans, starting, usage, leaving)
    pending = any(plan.writes(run.settings.repair_drift) for plan in plans.values())
    manifests, placement = checks.place_products(tentative=pending)
    problems = run.problems(list(plans.values()), manifests, namespace)
    run.outcome.warnings += _warnings(platform, run, installed, plans)
    run.outcome.warnings += placement.warnings
    run.refuse([*problems, *misspelt_versions(run, absent), *checks.problems(), *placement.problems])

    remove_products(run, first, namespace)
    if leaving and not run.mode.check:
        _wait_until_unused(platform, run, plans, starting)
    run.carry_out(list(plans.values()))
    daemon_sets = {DRIVERS[name]: daemon_set_of(plans[name].rendered.lasting) for name in DRIVERS if name in plans}
    verify_drivers(run, {driver: each for driver, each in daemon_sets.items() if each})
    if pending and not run.mode.check:
        manifests, placement = checks.place_products(tentative=False)
        run.outcome.warnings += placement.warnings
        run.refuse(placement.problems, spared="No product")
    watch = ProductWatch(platform, run, [name for name, plan in plans.items() if plan.verb == "upgrade"])
    run.apply(manifests, namespace)
    remove_products(run, last, namespace)
    watch.verify()


def _wait_until_unused(
    platform: Platform, run: ChartRun, plans: Mapping[str, ReleasePlan], starting: Collection[str]
) -> None:
    """The pods and ephemeral volumes of a deleted product need the drivers in order to go."""

    def problems() -> list[str]:
        return list(Review(platform, run, plans, starting, partial(read_usage, run.client)).problems())

    def progress(_message: str) -> None:
        run.mode.progress("Waiting for the deleted products to release their volumes")

    run.refuse(wait_until(problems, run.settings.timeout if run.settings.wait else 0, progress), spared="No operator")


def _holding_drivers(
    platform: Platform, run: ChartRun, installed: Mapping[str, Installed], nodes: list[Node], usage: Callable[[], Usage]
) -> dict[str, Platform]:
    """For each CSI operator that is to stay, the platform with its driver kept where it is in use."""
    held = {}
    for operator, driver in DRIVERS.items():
        if (
            operator in platform.operators
            and operator in installed
            and (before := daemon_set_of(installed[operator].objects))
        ):
            with if_permitted(run):
                hold = foothold_for(platform.drivers, declared_for_driver(platform, operator), before, nodes, usage())
                held[operator] = replace(platform, drivers=hold.widen(platform.drivers))
                if hold != Foothold():
                    run.outcome.lines.append(f"CSI driver {driver} {hold}, for the pods and volumes that need it")
    return held


def _warnings(
    platform: Platform, run: ChartRun, installed: Mapping[str, Installed], plans: Mapping[str, ReleasePlan]
) -> Iterator[str]:
    version = platform.version
    if not platform.operators:
        return
    if caveat := version.caveat(run.client.get("/version")["gitVersion"]):
        yield caveat
    if not version.splits_drivers and DRIVERS.keys() & platform.operators:
        yield (
            f"Stackable {version} cannot place the secret and listener controllers apart from their CSI node drivers, "
            f"so both run on {platform.drivers}. From 25.11 on, the controllers go on {platform.controllers}."
        )
    for operator, release in installed.items():
        if operator not in plans and release.version != version.text:
            yield f"{release} stays at {release.version}. To upgrade it too, add {operator} to stackable_operators."
    for plan in plans.values():
        tag = dig(plan.release.inherited, "image", "tag")
        if tag not in (None, version.text) and tag == dig(plan.values, "image", "tag"):
            yield f"{plan.release} keeps the image.tag {tag} that was set by hand. Override it in stackable_values."
