import json

import pytest

from plugins.module_utils._common.errors import InvalidInputError
from plugins.module_utils._model.marks import Mark
from plugins.module_utils._model.ownership import ANNOTATION, read_ownership, with_ownership
from tests.unit.nodes.world import FENCE_RULE, World, node

# Nodes out there carry this. It must open, whole, in every later release.
FORMAT_1 = {
    "version": 1,
    "owner": "default",
    "host": "a.example.com",
    "owns": {"health": ["health"], "rules": ["example.com/bad:NoSchedule"]},
    "bmc_read": True,
    "unknown_since": {"security": "2026-01-01T00:00:00Z"},
    "clean_since": {"example.com/bad:NoSchedule": "2026-01-01T00:01:00Z"},
    "disruptions": {"health": {"at": "2026-01-01T00:02:00Z", "was": "OK"}},
    "held": {"move": {"change": "nodepool a → b", "guards": ["budget"], "since": "2026-01-01T00:03:00Z"}},
    "cordoned": True,
}
FORMAT_2 = FORMAT_1 | {
    "version": 2,
    "owns": {"custom:incidents": ["ticket"], "pool": ["example.com/pool", "nodepool"]},
    "found": {"gpu:NoSchedule": "", "topology.kubernetes.io/zone": "z1"},
    "old_keys": ["nodepool"],
}


def test_format_1_opens_whole():
    record = read_ownership(node("a", annotations={ANNOTATION: json.dumps(FORMAT_1)}))
    assert record.marks == {Mark("health"): "health", Mark("example.com/bad", "NoSchedule"): "rules"}
    assert record.unknown_since == {"security": 1767225600}
    assert json.loads(with_ownership(node("a"), record).annotations[ANNOTATION]) == FORMAT_1


def test_format_2_opens_whole():
    record = read_ownership(node("a", annotations={ANNOTATION: json.dumps(FORMAT_2)}))
    assert record.marks[Mark("ticket")] == "custom:incidents"
    assert record.found == {Mark("gpu", "NoSchedule"): "", Mark("topology.kubernetes.io/zone"): "z1"}
    assert json.loads(with_ownership(node("a"), record).annotations[ANNOTATION]) == FORMAT_2


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [
        ("{", "is damaged"),
        ("[]", "is damaged"),
        ("[" * 100_000, "is damaged"),
        (json.dumps(FORMAT_1 | {"owns": {"health": "health"}}), "is damaged"),
        (json.dumps(FORMAT_1 | {"owns": {"custom": ["kubernetes.io/hostname"]}}), "is damaged"),
        (json.dumps(FORMAT_1 | {"unknown_since": {"health": 5}}), "is damaged"),
        (json.dumps(FORMAT_1 | {"version": 3}), "Upgrade metalpool.k8s"),
    ],
    ids=range(7),
)
def test_a_strange_annotation_removes_nothing_and_is_reported(annotation, expected):
    world = World().add("a", "b", labels={"health": "Degraded"})
    world.edit("a", annotations={ANNOTATION: annotation})
    before = world.nodes["a"]
    assert expected in world.run()["failures"][0]
    assert world.nodes["a"] == before
    assert world.having("health=OK") == "b"


def test_a_dropped_label_goes_and_a_foreign_one_stays():
    world = World().add("a", hardware=None, labels={"theirs": "1"}, node_labels={"x": "1", "y": "1"}).settle()
    del world.hosts["a"]["node_labels"]["x"]
    world.run()
    assert world.labels("a") == {"theirs": "1", "y": "1"}


def test_a_declared_key_is_adopted_and_the_diff_says_so():
    world = World().add("a", hardware=None, labels={"x": "1", "y": "1"}, node_labels={"x": "1", "y": "2"})
    [diff] = world.run()["diff"]
    assert diff["before"] == "label x=1\nlabel y=1\n"
    assert diff["after"] == "label x=1  # adopted; in node_labels\nlabel y=2  # adopted; in node_labels\n"
    world.hosts["a"] = {}
    world.run()
    assert world.labels("a") == {}
    world.run(nodes_state="restored")
    assert (world.labels("a"), world.nodes["a"].annotations) == ({"x": "1", "y": "1"}, {})


def test_a_label_changed_by_hand_comes_back():
    world = World().add("a", hardware=None, node_labels={"x": "1", "y": "1"}).settle()
    world.edit("a", labels={"x": "2"})
    world.run()
    assert world.labels("a") == {"x": "1", "y": "1"}


def test_absent_removes_all_of_ours_and_nothing_else():
    world = World(
        metalpool_pools=[{"name": "p", "match": {}, "taints": ["p:NoSchedule"]}], metalpool_rules=[FENCE_RULE]
    )
    world.add(*"abc", labels={"theirs": "1"}, taints=["theirs:NoSchedule"], node_labels={"x": "1"})
    untouched = dict(world.nodes)
    assert world.settle().run(nodes_state="absent")["failures"] == []
    assert world.nodes == untouched


def test_a_run_of_one_source_leaves_the_others_alone():
    world = World().add("a", node_labels={"x": "1"}).settle()
    world.hosts["a"] = {}
    world.report("a", {"health.status": "Degraded", "memory.gib": 64})
    changes = world.run(tags="health")["nodes"]["a"]["changes"]
    assert [(change["key"], change["after"]) for change in changes] == [("health", "Degraded")]


@pytest.mark.parametrize("match", [{}, {"hardware.gpu.count": 0}])
def test_a_key_that_an_unselected_source_declares_stays(match):
    world = World().add("a", node_labels={"x": "1"}).settle()
    world.hosts["a"] = {}
    world.settings["metalpool_pools"] = [{"name": "p", "match": match, "labels": {"x": "1"}}]
    world.run(tags="custom")
    assert world.labels("a")["x"] == "1"
    assert "nodepool" not in world.labels("a")
    world.run(metalpool_pools=[])
    assert "x" not in world.labels("a")


def test_two_sources_with_different_values_are_an_error():
    world = World(metalpool_rules=[{"name": "r", "match": {}, "labels": {"x": "2"}}]).add("a", node_labels={"x": "1"})
    with pytest.raises(
        InvalidInputError, match="a: node_labels: gives the label x the value '1', but rule r gives it '2'"
    ):
        world.run()
    world.hosts["a"]["node_labels"]["x"] = 2
    assert world.settle().labels("a")["x"] == "2"


def test_a_hosts_own_labels_win_over_its_pools():
    world = World(metalpool_pools=[{"name": "p", "match": {}, "labels": {"x": "pool"}}])
    world.add("a", node_labels={"x": "own"}).add("b").settle()
    assert (world.having("x=own"), world.having("x=pool")) == ("a", "b")


def test_another_owners_node_is_skipped_and_reported():
    world = World().add("a", node_labels={"x": "1"}).settle()
    result = world.run(nodes_owner="other", nodes_state="absent")
    assert not result["changed"]
    assert "its nodes_owner is default" in result["warnings"][0]


def test_no_rule_reads_its_own_output():
    rule = {"name": "r", "match": {"node.labels.x": {"exists": False}}, "labels": {"x": "1"}}
    world = World(metalpool_rules=[rule]).add("a").settle()
    result = world.run()
    assert (world.labels("a")["x"], result["changed"]) == ("1", False)
    assert "never sees it" in result["warnings"][0]


def test_renaming_a_status_label_moves_it():
    world = World().add("a").settle()
    world.run(nodes_health_label="example.com/health")
    assert world.labels("a")["example.com/health"] == "OK"
    assert "health" not in world.labels("a")


def test_a_managed_node_that_left_the_inventory_is_a_warning_but_one_outside_the_limit_is_not():
    world = World().add("a", "b").settle()
    assert world.run(limit="a")["warnings"] == []
    del world.hosts["b"]
    assert "no longer in the inventory: Node b" in world.run()["warnings"][0]
    assert world.having("health=OK") == "a b"
