import pytest

from plugins.module_utils._nodes.settings import Budget
from tests.unit.nodes.world import BAD_STORAGE, FENCE, FENCE_RULE, HOUR, World, held

FAN = {"health.status": "Degraded"}


@pytest.fixture
def eight():
    """Its budget is two Nodes."""
    return World(metalpool_rules=[FENCE_RULE], nodes_recover_after=0).add(*"abcdefgh").settle()


def two_pools(**first):
    pools = [{"name": "p", **first}, {"name": "q"}]
    world = World(metalpool_pools=pools, metalpool_rules=[FENCE_RULE], nodes_max_disruption="100%")
    return world.add("a", "b", "c", node_pool="p").add("d", node_pool="q").settle()


@pytest.mark.parametrize(
    ("budget", "managed", "limit"),
    [
        (Budget(25, True), 3, 1),
        (Budget(25, True), 11, 2),
        (Budget(3, False), 100, 3),
        (Budget(0, False), 9, 0),
        (Budget(0, True), 9, 0),
    ],
)
def test_the_budget_rounds_down_to_at_least_one(budget, managed, limit):
    assert budget.of(managed) == limit


def test_a_plan_over_the_budget_holds_all_its_disruptions_and_nothing_else(eight):
    eight.report("a b c", BAD_STORAGE | {"memory.gib": 64})
    result = eight.run()
    assert held(result) == {(name, change, "budget") for name in "abc" for change in ("status", "fence")}
    assert (eight.having(FENCE), eight.having("health=Degraded")) == ("", "")
    assert eight.having("hardware.metalpool/memory-gib=64") == "a b c"
    assert "allows 2 of 8" in result["failures"][0]
    assert "nodes_approve=a,b,c" in result["failures"][0]


def test_a_hold_is_recorded_once_and_cleared_when_it_ends(eight):
    eight.report("a b c", FAN)
    eight.run()
    assert eight.record("a").held["status"].change == "health OK → Degraded"
    again = eight.run(after=HOUR)
    assert (again["changed"], len(held(again))) == (False, 3)
    eight.run(tags="custom")
    assert eight.record("a").held
    eight.report("a b c")
    eight.run()
    assert not eight.record("a").held


def test_a_fault_that_spreads_over_many_runs_stops_at_the_budget_whatever_the_limit(eight):
    for name in "abcd":
        eight.report(name, BAD_STORAGE)
        result = eight.run(after=HOUR, limit=name)
    assert eight.having(FENCE) == "a b"
    assert "on top of a, b in the last 24 h" in result["failures"][0]


@pytest.mark.parametrize("relief", ["a day passes", "one recovers", "one is approved"])
def test_the_budget_comes_back(eight, relief):
    eight.report("a b", BAD_STORAGE)
    eight.run()
    eight.report("c", BAD_STORAGE)
    assert held(eight.run())
    if relief == "one recovers":
        eight.report("a")
    if relief == "one is approved":
        eight.run(limit="a", nodes_approve=["a"])
    assert not held(eight.run(after=24 * HOUR * (relief == "a day passes")))
    assert FENCE in eight.taints("c")


def test_a_node_counts_once_however_it_worsens(eight):
    eight.report("a b", FAN)
    eight.run()
    eight.report("a b", BAD_STORAGE)
    assert not held(eight.run())


def test_approval_lets_through_exactly_the_named_nodes(eight):
    eight.report("a b c d", BAD_STORAGE)
    assert "typo" in eight.run(nodes_approve="a,typo")["warnings"][0]
    assert eight.having(FENCE) == "a"
    assert eight.run(nodes_approve="all")["failures"] == []
    assert eight.having(FENCE) == "a b c d"


def test_a_first_run_is_exempt_only_where_no_ordinary_pods_run():
    world = World().add(*"abcd", hardware=FAN, labels={"health": "OK"})
    world.add_pod("web1", "a")
    world.add_pod("web2", "b")
    world.add_pod("agent", "c", owner="DaemonSet")
    assert held(world.run()) == {("a", "status", "budget"), ("b", "status", "budget")}
    assert world.having("health=Degraded") == "c d"


def test_leaving_a_pool_and_gaining_its_taint_are_disruptions_but_joining_is_not():
    world = World().add(*"abcd").settle()
    pool = {"name": "p", "match": {"node.name": ["a", "b"]}, "min_nodes": 0}
    assert not held(world.run(metalpool_pools=[pool]))
    both = {("a", "move", "budget"), ("b", "move", "budget")}
    assert held(world.run(metalpool_pools=[pool | {"taints": ["p:NoSchedule"]}])) == both
    assert held(world.run(metalpool_pools=[])) == both


def test_pool_size_holds_only_the_fences_too_many_and_never_a_status():
    world = two_pools(min_nodes=2)
    world.report("a b", BAD_STORAGE)
    assert held(world.run()) == {("b", "fence", "pool size")}
    assert (world.having(FENCE), world.having("health=Degraded")) == ("a", "a b")


@pytest.mark.parametrize("state", [{"ready": False}, {"cordoned": True}])
def test_pool_size_counts_only_usable_nodes_even_outside_the_limit(state):
    world = two_pools(min_nodes=2)
    world.edit("c", **state)
    world.report("a c", BAD_STORAGE)
    assert held(world.run(limit="a")) == {("a", "fence", "pool size")}
    assert not held(world.run(limit="c"))


def test_a_pools_own_taint_is_no_fence():
    world = two_pools(taints=["p:NoSchedule"])
    world.report("a b c", BAD_STORAGE)
    assert held(world.run()) == {("c", "fence", "pool size")}


def test_workers_in_no_pool_count_as_one_pool():
    world = World(metalpool_rules=[FENCE_RULE], nodes_max_disruption=9).add("a", "b")
    world.add("cp", labels={"node-role.kubernetes.io/control-plane": ""}).settle().report("a b", BAD_STORAGE)
    assert held(world.run()) == {("b", "fence", "pool size")}


def test_the_last_workers_may_join_a_pool_unless_it_shuts_ordinary_pods_out():
    world = World(nodes_max_disruption=9).add("a", "b").settle()
    pool = {"name": "p", "match": {}}
    assert held(world.run(metalpool_pools=[pool | {"taints": ["p:NoSchedule"]}])) == {("b", "move", "pool size")}
    assert not held(world.run(metalpool_pools=[pool]))
    assert world.having("nodepool=p") == "a b"


def test_the_last_node_stays_in_its_pool_unless_another_arrives():
    world = two_pools()
    world.hosts["d"]["node_pool"] = "p"
    assert held(world.run()) == {("d", "move", "pool size")}
    world.hosts["a"]["node_pool"] = "q"
    assert not held(world.run())
    assert world.having("nodepool=q") == "a"


def test_a_held_move_does_not_count_as_an_arrival():
    world = two_pools()
    world.add_pod("web", "a", nodeSelector={"nodepool": "p"})
    world.hosts["a"]["node_pool"], world.hosts["d"]["node_pool"] = "q", "p"
    assert held(world.run()) == {("a", "move", "running pods"), ("d", "move", "pool size")}


def test_a_move_is_held_whole_for_the_pods_that_select_the_pool_and_lists_them():
    world = two_pools(labels={"tier": "1"})
    world.add_pod("web", "a", nodeSelector={"nodepool": "p"})
    world.add_pod("indifferent", "b")
    world.hosts["a"]["node_pool"] = world.hosts["b"]["node_pool"] = "q"
    world.report("a", BAD_STORAGE)
    result = world.run()
    assert held(result) == {("a", "move", "running pods")}
    assert (world.having("nodepool=p"), world.having("tier=1"), world.having(FENCE)) == ("a c", "a c", "a")
    assert "default/web" in result["failures"][0]


@pytest.mark.parametrize(
    ("effect", "tolerations", "is_held"),
    [("NoExecute", [], True), ("NoExecute", [{"operator": "Exists"}], False), ("NoSchedule", [], False)],
)
def test_a_fence_is_held_only_if_it_would_evict(effect, tolerations, is_held):
    world = two_pools()
    world.add_pod("web", "a", tolerations=tolerations)
    world.hosts["a"]["node_taints"] = [f"x:{effect}"]
    assert held(world.run()) == ({("a", "fence", "running pods")} if is_held else set())


def test_absent_is_held_only_for_running_pods():
    world = two_pools()
    world.add_pod("web", "a", nodeSelector={"nodepool": "p"})
    assert held(world.run(nodes_state="absent", nodes_max_disruption=1)) == {("a", "move", "running pods")}
    assert [world.labels(name) for name in "ab"] == [{"nodepool": "p"}, {}]


def test_the_last_open_control_plane_node_is_not_fenced():
    world = World(metalpool_rules=[FENCE_RULE], nodes_max_disruption=9)
    world.add("a", "b", labels={"node-role.kubernetes.io/control-plane": "true"}).settle().report("a b", BAD_STORAGE)
    assert held(world.run()) == {("b", "fence", "pool size")}


@pytest.mark.parametrize("reserved", [{"node_taints": ["db:NoSchedule"]}, {"taints": ["db:NoSchedule"]}])
def test_min_nodes_also_protects_a_pool_with_a_standing_taint(reserved):
    world = World(metalpool_pools=[{"name": "db"}], metalpool_rules=[FENCE_RULE], nodes_max_disruption=9)
    world.add("a", "b", node_pool="db", **reserved).add("c").settle().report("a b", BAD_STORAGE)
    assert held(world.run()) == {("b", "fence", "pool size")}


def test_a_hold_names_every_guard_that_an_approval_would_override():
    world = two_pools(min_nodes=3)
    world.report("a b", BAD_STORAGE)
    assert held(world.run(nodes_max_disruption=1)) >= {
        (name, "fence", guard) for name in "ab" for guard in ("budget", "pool size")
    }


def test_a_rules_label_does_not_leave_while_the_status_behind_it_is_held():
    rules = [
        {"name": name, "match": {"hardware.health.status": name}, "labels": {name: "1"}} for name in ("OK", "Degraded")
    ]
    world = World(metalpool_rules=rules).add(*"abcd").settle()
    world.report("a b c d", FAN)
    world.run()
    assert world.having("OK=1") == world.having("Degraded=1") == "a b c d"
    world.run(nodes_approve="all")
    assert world.having("OK=1") == ""
