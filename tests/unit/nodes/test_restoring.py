"""What others had put on a Node, and how they get it back."""

import pytest

from plugins.module_utils._model.ownership import ANNOTATION
from tests.unit.nodes.world import BAD_STORAGE, FENCE, FENCE_RULE, World

ZONE = "topology.kubernetes.io/zone"


def adopting():
    declared = {"node_labels": {ZONE: "z2", "rack": "r1"}, "node_taints": ["gpu=true:NoSchedule"]}
    return World().add("a", labels={ZONE: "z1"}, taints=["gpu=true:NoSchedule"], **declared)


def test_restored_leaves_the_node_as_it_was_found():
    world = adopting()
    found = dict(world.nodes)
    [warning] = world.run()["warnings"]
    assert f"{ZONE} z1 → z2 on a" in warning
    world.hosts["a"]["node_labels"][ZONE] = "z3"
    assert world.run()["warnings"] == []
    result = world.run(nodes_state="restored")
    assert (world.nodes, result["warnings"], result["failures"]) == (found, [], [])
    assert not world.run(nodes_state="restored")["changed"]


def test_absent_deletes_adopted_keys_and_says_so():
    world = adopting().settle()
    [warning] = world.run(nodes_state="absent")["warnings"]
    assert all(part in warning for part in (f"{ZONE}=z1 on a", "gpu=true:NoSchedule on a", "restored"))
    assert "rack" not in warning
    assert (world.labels("a"), world.taints("a"), world.nodes["a"].annotations) == ({}, set(), {})


@pytest.mark.parametrize(
    ("found", "reading", "left"),
    [
        ("OK", {}, "OK"),
        ("good", {}, "good"),
        ("OK", BAD_STORAGE, None),
        ("good", BAD_STORAGE, None),
        ("Degraded", {}, None),
    ],
)
def test_a_stale_status_does_not_come_back(found, reading, left):
    world = World().add("a", hardware=reading, labels={"health": found}).settle()
    world.run(nodes_state="restored")
    assert world.labels("a").get("health") == left


def test_a_fence_that_outlived_the_annotation_is_reported_with_its_remedy():
    world = World(metalpool_rules=[FENCE_RULE]).add("a", hardware=BAD_STORAGE).add("b").settle()
    assert ANNOTATION in world.nodes["a"].annotations
    world.edit("a", annotations={})
    world.report("a")
    for _ in range(2):
        assert "kubectl taint node a hardware.metalpool/storage:NoSchedule-" in world.run()["warnings"][0]
    assert world.having(FENCE) == "a"


def test_a_new_node_whose_bmc_is_down_is_unknown():
    world = World().add("a")
    world.report("a", "down")
    world.run()
    assert world.labels("a") == {"health": "Unknown", "security": "Unknown"}
