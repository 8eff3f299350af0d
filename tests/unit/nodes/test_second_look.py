"""Under the Lease a run plans again. What it keeps of its first plan must make no difference."""

from copy import deepcopy
from dataclasses import replace

import pytest

from tests.unit.nodes.world import BAD_STORAGE, FENCE_RULE, HOUR, World


@pytest.fixture
def world():
    world = World(metalpool_rules=[FENCE_RULE]).add("a", "b", "c", "d", node_labels={"rack": "r1"})
    world.settle().add_daemon_set("driver", {"rack": "r1"})
    world.hosts["a"]["node_labels"] = {}
    world.report("b", BAD_STORAGE)
    world.take_out("b")
    world.report("c", "timed out")
    return world


def plans(world, meanwhile):
    """The first plan, the second, and the one that a new run would make."""
    fleet = world.fleet(nodes_approve="b")
    first = fleet.plan(world.target())
    world.nodes = deepcopy(world.nodes)
    meanwhile(world)
    return first, fleet.plan(world.target(), earlier=first.survey), fleet.plan(world.target())


def remove_the_daemon_set(world):
    world.daemon_sets.clear()
    world.pods.clear()


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda world: None,
        lambda world: world.edit("d", labels={}),
        lambda world: world.bring_back("b"),
        lambda world: setattr(world, "now", world.now + 100 * HOUR),
        remove_the_daemon_set,
    ],
)
def test_it_is_the_plan_of_a_new_run(world, meanwhile):
    first, second, new = plans(world, meanwhile)
    assert first.survey.warnings
    assert (second.steps, second.survey.warnings) == (new.steps, new.survey.warnings)


def test_only_a_node_with_a_new_version_is_drafted_again(world):
    def heartbeat(world):
        world.nodes["d"] = replace(world.nodes["d"], resource_version="2")

    first, second, _new = plans(world, heartbeat)
    assert [name for name, draft in second.survey.drafted.items() if draft is not first.survey.drafted[name]] == ["d"]
    assert second.steps[-1].before.resource_version == "2"
