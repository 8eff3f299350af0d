from dataclasses import replace

import pytest

from plugins.module_utils._drain.budgets import DisruptionBudget
from plugins.module_utils._drain.eviction import EvictionError
from plugins.module_utils._model.ownership import ANNOTATION
from plugins.module_utils._model.pod import SAFE_TO_EVICT
from tests.unit.nodes.world import World, held

IN_P = {"nodeSelector": {"nodepool": "p"}}


@pytest.fixture
def world():
    """a and b are to leave pool p, each with a pod that selects it."""
    world = World(metalpool_pools=[{"name": "p"}, {"name": "q"}], nodes_max_disruption="100%", nodes_drain=True)
    world.add("a", "b", "c", node_pool="p").settle()
    for name in "ab":
        world.add_pod(f"web-{name}", name, **IN_P)
        world.hosts[name]["node_pool"] = "q"
    return world


def cordoned(nodes):
    return [name for name, node in nodes.items() if node.cordoned]


def intercepting(world, on_evict):
    target = world.target()
    evict = target.evict
    target.evict = lambda pods, timeout: (on_evict(target.nodes(), pods), evict(pods, timeout))
    return target


def kill(world):
    def die(nodes, pods):
        world.nodes = nodes
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        world.run(target=intercepting(world, die))
    assert (cordoned(world.nodes), world.record("a").cordoned) == (["a"], True)


@pytest.mark.parametrize("approve", [None, "all"])
def test_drains_one_node_at_a_time_before_its_change(world, approve):
    world.add_pod("indifferent", "a")
    seen = []

    def observe(nodes, pods):
        seen.append((cordoned(nodes), nodes[pods[0].node].labels["nodepool"], [pod.name for pod in pods]))

    assert world.run(target=intercepting(world, observe), nodes_approve=approve)["failures"] == []
    assert seen == [(["a"], "p", ["web-a"]), (["b"], "p", ["web-b"])]
    assert (world.having("nodepool=q"), cordoned(world.nodes)) == ("a b", [])
    assert not world.record("a").held


def test_a_pod_must_fit_another_node_after_the_whole_plan(world):
    world.settings["metalpool_pools"][0]["min_nodes"] = 0
    world.hosts["c"]["node_pool"] = "q"
    result = world.run()
    assert held(result) == {("a", "move", "running pods"), ("b", "move", "running pods")}
    assert "cannot be drained" in result["failures"][0]
    assert not world.outcome.evicted


def test_a_pod_with_no_controller_is_never_evicted(world):
    world.add_pod("bare", "a", owner=None, **IN_P)
    assert held(world.run()) == {("a", "move", "running pods")}
    assert world.run(nodes_approve="a")["failures"] == []
    assert [pod.name for pod in world.pods if pod.node == "a"] == ["bare"]


@pytest.mark.parametrize(
    ("settings", "guard", "moved"),
    [
        ({"nodes_max_disruption": 1}, "budget", ""),
        ({"metalpool_pools": [{"name": "p", "min_nodes": 2}, {"name": "q"}]}, "pool size", "a"),
    ],
)
def test_draining_overrides_no_other_guard(world, settings, guard, moved):
    assert ("b", "move", guard) in held(world.run(**settings))
    assert world.having("nodepool=q") == moved


@pytest.mark.parametrize("approve", [None, "all"])
def test_a_missed_deadline_ends_the_draining_and_lifts_the_cordon(world, approve):
    def block(nodes, pods):
        raise EvictionError(dict.fromkeys(pods, "blocked by the budget web"), 5)

    result = world.run(target=intercepting(world, block), nodes_approve=approve)
    assert "blocked by the budget web" in result["failures"][0]
    assert (world.having("nodepool=p"), cordoned(world.nodes), len(result["failures"])) == ("a b c", [], 2)


def test_someone_elses_cordon_stays(world):
    world.edit("a", cordoned=True)
    world.run()
    assert (world.having("nodepool=q"), cordoned(world.nodes)) == ("a b", ["a"])


def test_the_next_run_finishes_a_killed_drain(world):
    kill(world)
    assert world.run()["failures"] == []
    assert (world.having("nodepool=q"), cordoned(world.nodes)) == ("a b", [])


@pytest.mark.parametrize("options", [{"limit": "c"}, {"nodes_drain": False}, {"tags": "custom"}, {"nodes_owner": "x"}])
def test_any_later_run_lifts_a_leftover_cordon(world, options):
    kill(world)
    world.run(**options)
    assert (world.having("nodepool=p"), cordoned(world.nodes)) == ("a b c", [])
    assert "cordoned" not in world.nodes["a"].annotations[ANNOTATION]


def test_a_pod_that_tolerates_the_cordon_is_not_evicted_in_circles(world):
    world.add_pod("sticky", "a", tolerations=[{"operator": "Exists"}], **IN_P)
    result = world.run()
    assert held(result) == {("a", "move", "running pods")}
    assert "tolerates the cordon" in result["failures"][0]
    assert "a" not in {pod.node for pod in world.outcome.evicted}


def test_a_drain_is_given_up_when_pods_keep_arriving(world):
    target, rounds = world.target(), []
    target.evict = lambda pods, timeout: rounds.append(pods)
    assert "keep arriving" in world.run(target=target)["failures"][0]
    assert (len(rounds), cordoned(world.nodes)) == (2, [])


def test_a_check_run_counts_the_room_that_an_earlier_drain_takes(world):
    for name in "ab":
        world.add_pod(f"big-{name}", name, containers=[{"name": "main", "resources": {"requests": {"cpu": 5}}}], **IN_P)
    assert held(world.run()) == {("b", "move", "running pods")}


@pytest.mark.parametrize("approve", [None, "a"])
def test_empty_dir_data_can_be_kept_even_from_an_approval(world, approve):
    scratch = [{"name": "scratch", "emptyDir": {}}]
    world.add_pod("cache", "a", volumes=scratch, **IN_P)
    world.add_pod("unaffected", "b", volumes=scratch)
    result = world.run(nodes_drain_delete_emptydir=False, nodes_approve=approve)
    assert held(result) == {("a", "move", "running pods")}
    assert "default/cache (scratch)" in result["failures"][0]
    assert "nodes_drain_delete_emptydir=true" in result["failures"][0]
    assert [pod.name for pod in world.outcome.evicted] == ["web-b"]
    assert world.run()["failures"] == []


def test_a_protected_pod_is_evicted_only_with_an_approval(world):
    world.pods[0] = replace(world.pods[0], annotations={SAFE_TO_EVICT: "false"})
    result = world.run()
    assert held(result) == {("a", "move", "running pods")}
    assert f"default/web-a (its annotation {SAFE_TO_EVICT}=false" in result["failures"][0]
    assert world.run(nodes_approve="a")["failures"] == []
    assert [pod.name for pod in world.outcome.evicted] == ["web-a"]


def test_the_cordoned_node_still_counts_in_a_spread_while_it_is_drained(world):
    spread = {"topologyKey": "host", "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {}}
    world.pods, world.hosts["b"]["node_pool"] = [], "p"
    for name in "abc":
        world.edit(name, labels=world.labels(name) | {"host": name})
        world.add_pod(f"web-{name}", name, topologySpreadConstraints=[spread], **IN_P)
    assert "2 Nodes: its topology spread over host would exceed maxSkew 1" in world.run()["failures"][0]


def test_a_foreseen_budget_leaves_the_digest_as_it_is(world):
    world.pods = [replace(pod, ready=True) for pod in world.pods]

    def rehearse(*budgets):
        nodes, pods, target = world.nodes, world.pods, world.target()
        target.budgets = lambda: [DisruptionBudget.from_api(each) for each in budgets]
        result = world.run(target=target)
        world.nodes, world.pods = nodes, pods
        return result

    status = {"disruptionsAllowed": 0, "currentHealthy": 2, "desiredHealthy": 2, "expectedPods": 2}
    blocked = rehearse(
        {"metadata": {"namespace": "default", "name": "web"}, "spec": {"selector": {}}, "status": status}
    )
    free = rehearse()
    assert "default/web-a on a: the disruption budget web allows no disruption" in blocked["failures"][0]
    assert (free["failures"], free["digest"]) == ([], blocked["digest"])
