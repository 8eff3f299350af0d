"""What the test against the real scheduler cannot show: several pods at once, and what is not judged."""

import pytest

from plugins.module_utils._drain.plan import plan_drain
from plugins.module_utils._model.pod import REQUIRED
from plugins.module_utils._model.storage import Volume
from plugins.module_utils._model.workloads import Workloads
from tests.unit.placement.objects import container, node, pod

WEB = {"matchLabels": {"app": "web"}}
ZONES = [node("old", {"zone": "a"}), node("a2", {"zone": "a"}), node("b1", {"zone": "b"})]


def web(name, on="old", **spec):
    return pod(name, on, metadata={"labels": {"app": "web"}}, **spec)


def near_web(**term):
    return {"affinity": {"podAffinity": {REQUIRED: [{"topologyKey": "zone", "labelSelector": WEB, **term}]}}}


def spread(*keys):
    rule = {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": WEB}
    return {"topologySpreadConstraints": [rule | {"topologyKey": key} for key in keys]}


def stuck(pods, nodes=ZONES, **storage):
    workloads = Workloads(tuple(pods), **storage)
    plan = plan_drain(workloads, workloads.ordinary_pods("old"), nodes, by_cordon=True)
    return {each.pod.name: each.reason for each in plan.stuck}


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"resourceClaims": [{"name": "gpu"}]}, "it has resourceClaims"),
        ({"schedulerName": "volcano"}, "it has its own scheduler, volcano"),
        (near_web(namespaceSelector=WEB), "its pod affinity selects namespaces by their labels"),
    ],
)
def test_what_cannot_be_judged_is_not_movable(spec, cause):
    assert stuck([pod("odd", **spec), web("web", "b1")]) == {"odd": f"{cause}, so where it fits cannot be judged"}


def test_no_affinity_is_built_on_a_pod_that_leaves_too():
    follower = pod("cache", **near_web())

    assert "where other evicted pods land" in stuck([follower, web("web")])["cache"]
    assert stuck([follower, web("web"), web("staying", "b1")]) == {}


@pytest.mark.parametrize(("owner", "moves"), [("StatefulSet", True), ("ReplicaSet", False)])
def test_a_pod_that_seeks_only_itself_stays_in_its_zone_while_its_predecessor_terminates(owner, moves):
    pods = [web("web", owner=owner, **near_web())]

    assert stuck(pods) == {}
    assert (stuck(pods, [ZONES[0], ZONES[2]]) == {}) == moves


def test_replicas_are_spread_together():
    replicas = [web(name, **spread("zone")) for name in "xyz"]

    assert stuck(replicas) == {}
    assert list(stuck(replicas[:2], [ZONES[0], ZONES[2]])) == ["y"]


def test_a_pod_that_stays_still_counts_in_its_zone():
    pods = [web(name, **spread("zone")) for name in "xy"]

    assert list(stuck(pods, [*ZONES[:2], node("b1", {"zone": "b"}, cordoned=True)])) == ["y", "x"]


def test_an_unlike_pod_may_land_in_the_worst_place():
    pods = [web("x", **spread("zone")), web("y", containers=[container(cpu="1")])]

    assert "where other evicted pods land" in stuck(pods, [ZONES[2], node("old", {"zone": "a"})])["x"]


def test_replicas_are_not_judged_together_over_domains_that_cross():
    def grid(*places):
        names = ("old", "n1", "n2", "n3")
        return [node(name, {"zone": zone, "rack": rack}) for name, (zone, rack) in zip(names, places, strict=True)]

    replicas = [web(name, **spread("zone", "rack")) for name in "xy"]

    assert stuck(replicas, grid("a1", "a1", "b2", "b3")) == {}
    # A first replica on n1 would leave the second no Node.
    assert "where other evicted pods land" in stuck(replicas, grid("b2", "a1", "a2", "b1"))["x"]


@pytest.mark.parametrize(("limit", "left"), [(1, ["x", "y"]), (2, ["y"]), (3, [])])
def test_a_node_attaches_only_so_many_volumes(limit, left):
    places = {"x": "old", "y": "old", "z": "a2"}
    pods = [pod(name, on, volumes=[{"persistentVolumeClaim": {"claimName": name}}]) for name, on in places.items()]
    volumes = {("default", name): Volume(name, "disks") for name in places}
    drivers = {"registered_drivers": {"a2": frozenset(["disks"])}, "volume_limits": {"a2": {"disks": limit}}}

    assert list(stuck(pods, ZONES[:2], volumes=volumes, **drivers)) == left
