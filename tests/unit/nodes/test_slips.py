"""What a slip in the inventory may not cost, beside the orders that go through."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plugins.module_utils._common.errors import InvalidInputError
from tests.unit.nodes.world import BAD_STORAGE, FENCE, FENCE_RULE, HOUR, World, held

NAMES = "abcdefgh"
EVERY = " ".join(NAMES)
DRIVER = "disks.example.com"
USES_DRIVER = {"volumes": [{"name": "data", "csi": {"driver": DRIVER}}]}
POOLS = [{"name": "p", "match": {}}]


def each(change, guard, names=NAMES):
    return {(name, change, guard) for name in names}


def fenced():
    world = World(metalpool_rules=[FENCE_RULE]).add(*NAMES)
    world.report("a", BAD_STORAGE)
    assert world.settle().having(FENCE) == "a"
    return world


def labelled(driver=None):
    return (
        World()
        .add(*NAMES, node_labels={"role": "storage"})
        .settle()
        .add_daemon_set("agent", {"role": "storage"}, driver)
    )


@pytest.mark.parametrize("reading", [BAD_STORAGE, "down"])
@pytest.mark.parametrize("tags", [None, "rules"])
def test_vanished_rules_leave_a_faulty_node_fenced_until_it_is_sound(reading, tags):
    world = fenced()
    del world.settings["metalpool_rules"]
    world.report("a", reading)
    for _ in range(2):
        result = world.run(tags=tags)
        assert (held(result), world.having(FENCE)) == ({("a", "unfence", "slip")}, "a")
    assert "metalpool_rules is no longer set" in result["failures"][0]
    world.report("a")
    assert (held(world.run()), world.having(FENCE)) == (set(), "")


@pytest.mark.parametrize("order", [{"metalpool_rules": []}, {"nodes_approve": "a"}])
def test_empty_rules_or_an_approval_unfence_it(order):
    world = fenced()
    world.settings = order
    assert (held(world.run()), world.having(FENCE)) == (set(), "")


def test_vanished_node_taints_stay_on_a_faulty_node_alone():
    world = World().add("a", "b", node_taints=["repair:NoSchedule"])
    world.report("a", BAD_STORAGE)
    world.settle().hosts = {"a": {}, "b": {}}
    world.run()
    assert world.having("repair:NoSchedule") == "a"


@pytest.mark.parametrize("lost", ["node_pool", "metalpool_pools"])
def test_a_faulty_node_stays_in_its_tainted_pool(lost):
    match = {"match": {"node.name": ["a", "b"]}} if lost == "metalpool_pools" else {}
    world = World(metalpool_pools=[{"name": "repair", "taints": ["repair:NoSchedule"], **match}])
    world.add("a", "b", **({} if match else {"node_pool": "repair"})).add(*"cdefgh").report("a", BAD_STORAGE)
    world.settle().hosts |= {"a": {}, "b": {}}
    world.settings.pop(lost, None)
    result = world.run()
    assert (held(result), world.having("repair:NoSchedule")) == ({("a", "move", "slip")}, "a")
    assert f"{lost} is no longer set" in result["failures"][0]


def test_a_faulty_node_keeps_its_pools_taint_when_the_pool_is_renamed():
    pools = [{"name": "data", "match": {"hardware.storage.nvme": 2}, "taints": ["data:NoSchedule"]}, *POOLS]
    world = World(metalpool_pools=pools).add("a", "b", hardware={"storage.nvme": 2}).add(*"cdefgh").settle()
    world.report("a", BAD_STORAGE | {"storage.nvme": 1})
    pools[0]["name"] = "dta"
    assert ("a", "move", "slip") in held(world.run())
    assert world.having("data:NoSchedule") == "a b"


def test_a_run_that_reads_no_bmc_does_not_take_a_health_label_for_proof():
    world = World(metalpool_rules=[FENCE_RULE]).add(*NAMES).settle()
    world.report("a", BAD_STORAGE)
    world.run(tags="rules")
    world.settings = {}
    assert (held(world.run(tags="rules")), world.labels("a")["health"]) == ({("a", "unfence", "slip")}, "OK")


def test_a_fence_that_is_renamed_while_the_bmc_is_down_stays():
    world = fenced()
    world.report("a", "down")
    world.settings["metalpool_rules"] = [FENCE_RULE | {"taints": ["typo:NoSchedule"]}]
    assert (held(world.run()), world.having(FENCE)) == ({("a", "unfence", "slip")}, "a")
    world.report("a", BAD_STORAGE)
    assert (held(world.run()), world.taints("a")) == (set(), {"typo:NoSchedule"})


def test_a_dropped_rule_is_an_order_though_another_writes_its_key():
    rules = [{"name": f"r{gib}", "match": {"hardware.memory.gib": gib}, "labels": {"gib": gib}} for gib in (128, 512)]
    world = World(metalpool_rules=rules).add(*NAMES).settle().add_daemon_set("agent", {"gib": "128"})
    assert (held(world.run(metalpool_rules=rules[1:])), world.running("agent")) == (set(), "")


def test_a_key_renamed_to_one_that_is_already_there_is_no_order():
    world = World().add(*NAMES, labels={"rol": "storage"}, node_labels={"role": "storage"}).settle()
    world.add_daemon_set("agent", {"role": "storage"})
    for _ in range(2):
        assert held(world.run(node_labels={"rol": "storage"})) == each("label", "budget")


def test_drains_for_a_renamed_label_of_a_pool_stop_at_the_budget():
    world = World(metalpool_pools=[POOLS[0] | {"labels": {"tier": "1"}}], nodes_drain=True).add(*NAMES).settle()
    for name in NAMES:
        world.add_pod(f"web-{name}", name, nodeSelector={"tier": "1"})
    for name in NAMES:
        world.run(limit=name, metalpool_pools=[POOLS[0] | {"labels": {"teir": "1"}}])
    assert world.having("teir=1") == "a b"


def test_a_lost_file_that_named_the_bmcs_too_unfences_nothing():
    world = fenced()
    world.settings, world.readings = {}, {}
    for _ in range(3):
        world.run(after=30 * HOUR)
    assert world.having(FENCE) == "a"


@pytest.mark.parametrize("slip", [{}, {"node_labels": {"rol": "storage"}}, {"node_labels": {"role": "storag"}}])
def test_a_daemon_sets_pods_count_against_the_budget(slip):
    world = labelled()
    world.hosts = dict.fromkeys(NAMES, slip)
    for _ in range(2):
        result = world.run()
        assert (held(result), world.running("agent")) == (each("label", "budget"), EVERY)
    assert "the pod of DaemonSet default/agent goes" in result["failures"][0]


def test_they_add_up_over_runs_with_a_limit():
    world = labelled()
    world.hosts = {name: {} for name in NAMES}
    for name in NAMES:
        world.run(limit=name)
    assert world.running("agent") == "c d e f g h"


@pytest.mark.parametrize("order", [{}, {"other": "1"}])
def test_a_dropped_key_is_an_order(order):
    world = labelled()
    world.hosts = {name: {"node_labels": {"role": "storage", **order}} for name in NAMES}
    world.run()
    world.hosts = {name: {"node_labels": order} for name in NAMES}
    assert (held(world.run()), world.running("agent")) == (set(), "")


def test_vanished_labels_that_nothing_selects_go():
    world = World().add(*NAMES, node_labels={"role": "storage"}).settle()
    world.hosts = {name: {} for name in NAMES}
    assert (held(world.run()), world.having("role=storage")) == (set(), "")


@pytest.mark.parametrize("variables", [{}, {"node_labels": {}}])
def test_a_csi_driver_in_use_stays_even_on_an_order(variables):
    world = labelled(DRIVER)
    world.add_pod("db", "a", **USES_DRIVER)
    world.hosts |= {"a": variables, "b": variables}
    assert held(world.run()) == {("a", "label", "running pods")}
    assert world.running("agent") == "a c d e f g h"


def test_a_csi_driver_in_use_stays_when_a_status_would_remove_it():
    world = World().add(*NAMES).settle().add_daemon_set("agent", {"health": "OK"}, DRIVER)
    world.add_pod("db", "a", **USES_DRIVER)
    world.report("a", BAD_STORAGE)
    assert (held(world.run()), world.running("agent")) == ({("a", "status", "running pods")}, EVERY)


def test_a_first_run_counts_the_pods_that_an_adoption_would_cost():
    world = World().add(*NAMES, labels={"health": "good"}).add_daemon_set("agent", {"health": "good"})
    for _ in range(2):
        assert (held(world.run()), world.running("agent")) == (each("label", "budget"), EVERY)
    assert world.settle().having("health=OK") == EVERY


@pytest.mark.parametrize(
    ("variable", "old", "value"),
    [
        ("metalpool_pool_label", "nodepool", "p"),
        ("nodes_health_label", "health", "OK"),
        ("nodes_security_label", "security", "OK"),
    ],
)
def test_a_new_key_is_written_and_the_old_ones_removal_is_held(variable, old, value):
    world = World(metalpool_pools=POOLS).add(*NAMES).settle()
    before = dict(world.nodes)
    for _ in range(2):
        assert held(world.run(**{variable: "example.com/new"})) == each("old key", "budget")
        assert world.having(f"{old}={value}") == world.having(f"example.com/new={value}") == EVERY
    assert not held(world.run())
    assert world.nodes == before
    world.settings[variable] = "example.com/new"
    assert (world.settle().having(f"{old}={value}"), world.having(f"example.com/new={value}")) == ("", EVERY)


def test_the_old_pool_label_stays_for_the_pods_that_select_it():
    world = World(metalpool_pools=POOLS, nodes_max_disruption="100%").add("a", "b").settle()
    world.add_pod("web", "a", nodeSelector={"nodepool": "p"})
    assert held(world.run(metalpool_pool_label="example.com/pool")) == {("a", "old key", "running pods")}


def test_finished_moves_leave_the_budget_to_faults_but_not_to_more_moves():
    world = World(metalpool_pools=[*POOLS, {"name": "q"}], metalpool_rules=[FENCE_RULE]).add(*"abcdefghijk").settle()
    world.hosts |= {"a": {"node_pool": "q"}, "b": {"node_pool": "q"}}
    assert not held(world.run())
    world.report("c", BAD_STORAGE)
    world.hosts["d"] = {"node_pool": "q"}
    assert held(world.run(after=HOUR)) == {("d", "move", "budget")}
    assert world.having(FENCE) == world.having("health=Degraded") == "c"


def renamed(mapping):
    return {f"{key}x": value for key, value in mapping.items()}


def without(name):
    return lambda variables: {key: value for key, value in variables.items() if key != name}


def changing(name, change):
    return lambda variables: variables | ({name: change(variables[name])} if name in variables else {})


def setting(name):
    return lambda variables: variables | {name: "example.com/typo"}


def in_each(name, field, change):
    return changing(name, lambda items: [changing(field, change)(item) for item in items])


def unchanged(variables):
    return variables


# Each slip is what happens to the cluster's variables, and to those of some hosts.
SLIPS = [
    (lambda variables: {}, unchanged),
    (unchanged, lambda variables: {}),
    (lambda variables: {}, lambda variables: {}),
    *((without(name), unchanged) for name in ("metalpool_rules", "metalpool_pools", "metalpool_pool_label")),
    *((unchanged, without(name)) for name in ("node_labels", "node_taints", "node_pool")),
    *((setting(name), unchanged) for name in ("metalpool_pool_label", "nodes_health_label", "nodes_security_label")),
    (unchanged, changing("node_labels", renamed)),
    (in_each("metalpool_pools", "labels", renamed), unchanged),
    (in_each("metalpool_rules", "labels", renamed), unchanged),
    (in_each("metalpool_rules", "taints", lambda taints: [f"x{each}" for each in taints]), unchanged),
    (in_each("metalpool_pools", "name", "{}x".format), unchanged),
]
SELECTORS = [{"role": "storage"}, {"tier": "1"}, {"fast": "1"}, {"health": "OK"}, {"security": "OK"}, {"pool": "p"}]
some_names = st.sets(st.sampled_from(NAMES), min_size=1) | st.just(set(NAMES))


@pytest.mark.sweep
@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(
    slip=st.sampled_from(SLIPS),
    slipped=some_names,
    faulty=st.sets(st.sampled_from(NAMES), max_size=2),
    selectors=st.lists(st.sampled_from(SELECTORS), min_size=1, max_size=2),
    limits=st.lists(st.none() | some_names, min_size=1, max_size=4),
    drain=st.booleans(),
    pods_select=st.sampled_from([{"pool": "p"}, {"tier": "1"}]),
    down=st.just(set()) | some_names,
)
def test_no_slip_unfences_a_faulty_node_or_costs_more_pods_than_the_budget(
    slip, slipped, faulty, selectors, limits, drain, pods_select, down
):
    pools = [{"name": "p", "match": {}, "labels": {"tier": "1"}}, {"name": "q", "taints": ["q:NoExecute"]}]
    rules = [FENCE_RULE, {"name": "fast", "match": {"hardware.memory.gib": 128}, "labels": {"fast": "1"}}]
    world = World(metalpool_pools=pools, metalpool_rules=rules, metalpool_pool_label="pool", nodes_drain=drain)
    world.add(*NAMES, node_labels={"role": "storage"})
    world.hosts["g"]["node_pool"] = "q"
    world.hosts["h"]["node_taints"] = ["repair:NoSchedule"]
    world.report(" ".join(faulty), BAD_STORAGE)
    world.settle()
    for index, selector in enumerate(selectors):
        world.add_daemon_set(f"agent{index}", selector)
    for name in "abcd":
        world.add_pod(f"web-{name}", name, nodeSelector=pods_select)
    world.report(" ".join(down), "down")

    def fences():
        return {(name, each.removeprefix("x")) for name in faulty for each in world.taints(name)}

    fences_before, pods_before = fences(), {(pod.node, pod.name) for pod in world.pods}
    world.settings = slip[0](world.settings)
    world.hosts |= {name: slip[1](world.hosts[name]) for name in slipped}
    losers = set()
    for limit in limits:
        try:
            world.run(after=HOUR, limit=limit and " ".join(sorted(limit)))
        except InvalidInputError:
            continue  # Nothing is written then.
        losers |= {node for node, name in pods_before - {(pod.node, pod.name) for pod in world.pods}}
        assert fences() == fences_before
    assert len(losers) <= len(NAMES) // 4
