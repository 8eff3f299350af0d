"""Laws that hold for any fleet, inventory and history."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from plugins.module_utils._bmc.facts import Facts
from plugins.module_utils._model.node import Taint
from tests.unit.nodes.world import BAD_STORAGE, FENCE_RULE, HOUR, World

pytestmark = pytest.mark.sweep

NAMES = "abcde"
FOREIGN_TAINT = Taint("theirs", "1", "NoExecute", "2026-01-01T00:00:00Z")
examples = settings(max_examples=60, deadline=None, derandomize=True, database=None)

matches = st.sampled_from(
    [
        {},
        {"hardware.gpu.count": {"ge": 1}},
        {"hardware.gpu.count": {"exists": True, "lt": 1}},
        {"hardware.health.status": {"not": "OK"}},
        [{"hardware.memory.gib": {"gt": 128}}, {"node.name": "a"}],
        {"node.labels.tier": {"exists": False}, "node.name": {"regex": "[a-c]"}},
    ]
)
labels = st.dictionaries(st.sampled_from(["tier", "rack"]), st.just("1"))
taints = st.lists(st.sampled_from(["x:NoSchedule", "y=1:NoExecute", "z:PreferNoSchedule"]), unique=True, max_size=2)


def pool(name):
    return st.fixed_dictionaries(
        {"name": st.just(name), "match": st.none() | matches, "labels": labels, "taints": taints},
        optional={"min_nodes": st.integers(0, 2)},
    )


rule = st.fixed_dictionaries({"name": st.just("r"), "match": matches, "labels": st.just({"r": "1"}), "taints": taints})
policies = st.fixed_dictionaries(
    {
        "metalpool_pools": st.tuples(pool("p"), pool("q")).map(list),
        "metalpool_rules": st.tuples(st.just(FENCE_RULE), rule).map(list),
        "nodes_max_disruption": st.sampled_from([1, 2, "100%"]),
        "nodes_approve": st.sampled_from([None, None, "a,b", "all"]),
        "nodes_drain": st.booleans(),
        "nodes_recover_after": st.sampled_from([0, 1800]),
    }
)
hosts = st.fixed_dictionaries(
    {}, optional={"node_labels": labels, "node_taints": taints, "node_pool": st.sampled_from("pq")}
)
readings = st.sampled_from(
    [{}, BAD_STORAGE, {"gpu.count": 2}, {"memory.gib": 512}, {"gpu.count": None, "health.status": "Unknown"}, "down"]
)
inventories = st.tuples(policies, st.tuples(*[st.tuples(hosts, readings)] * len(NAMES)))


def configure(world, inventory):
    world.settings, machines = inventory
    for name, (variables, reading) in zip(NAMES, machines, strict=True):
        world.hosts[name] = variables
        world.report(name, reading)


@st.composite
def worlds(draw):
    """A cluster with a past, and an inventory that has changed since."""
    world = World()
    for name in NAMES:
        world.add(name, labels={"theirs": "1"} | draw(st.sampled_from([{}, {"health": "OK"}, {"nodepool": "p"}])))
        world.edit(
            name, taints=draw(st.sampled_from([(), (), (FOREIGN_TAINT,)])), cordoned=draw(st.integers(0, 7)) == 7
        )
    for past in draw(st.lists(inventories, max_size=2)):
        configure(world, past)
        world.run()
        world.now += draw(st.sampled_from([0, HOUR, 25 * HOUR]))
    for name in draw(st.sets(st.sampled_from(NAMES))):
        selector = {key: value for key, value in world.labels(name).items() if key == "nodepool"}
        world.add_pod(f"web-{name}", name, nodeSelector=selector)
    configure(world, draw(inventories))
    return world


@examples
@given(worlds(), st.sampled_from([None, None, "health", "custom", "pool rules"]))
def test_applying_a_plan_and_planning_again_gives_nothing(world, tags):
    world.run(tags=tags)
    assert not world.run(tags=tags)["changed"]


@examples
@given(worlds(), st.sampled_from(["present", "absent"]))
def test_foreign_labels_taints_and_cordons_survive(world, state):
    def foreign():
        return [
            (node.labels["theirs"], node.cordoned, [each.to_api() for each in node.taints if each.key == "theirs"])
            for node in world.nodes.values()
        ]

    before = foreign()
    world.run(nodes_state=state)
    assert foreign() == before


@examples
@given(worlds(), st.sampled_from(["down", Facts().as_json()]))
def test_unknown_facts_remove_nothing(world, unknown):
    world.settings |= {
        "nodes_approve": "all",
        "nodes_drain": False,
        "nodes_stale_after": "30d",
        "nodes_recover_after": 0,
    }
    world.run()
    before = {name: (set(world.labels(name).items()), world.taints(name)) for name in NAMES}
    world.readings = dict.fromkeys(NAMES, unknown)
    world.run(after=2 * HOUR)
    for name, (labels_before, taints_before) in before.items():
        assert labels_before <= set(world.labels(name).items())
        assert taints_before <= world.taints(name)


def one_over_the_budget():
    """Chance alone does not find this edge."""
    world = World().add(*NAMES).settle()
    world.report("a b c", BAD_STORAGE)
    return world


@examples
@given(worlds())
@example(one_over_the_budget())
def test_no_run_disrupts_more_managed_nodes_than_the_budget(world):
    world.settings |= {"nodes_approve": None, "nodes_max_disruption": 2}
    before = {name: node for name, node in world.nodes.items() if world.record(name)}
    world.run()

    def is_worse(old, new):
        lost = [key for key, value in old.labels.items() if value == "OK" or key == "nodepool"]
        return any(new.labels.get(key) != old.labels[key] for key in lost) or any(
            each.blocks and each not in old.taints for each in new.taints
        )

    assert sum(is_worse(node, world.nodes[name]) for name, node in before.items()) <= 2
