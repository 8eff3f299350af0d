from dataclasses import replace

import pytest

from plugins.module_utils._model.faults import FAULTS, read_faults
from plugins.module_utils._model.node import CONDITION, NodeCondition
from plugins.module_utils._model.ownership import timestamp
from plugins.module_utils._nodes.result import node_report
from plugins.module_utils._nodes.run import converge
from tests.unit.nodes.world import BAD_STORAGE, FENCE_RULE, HOUR, World, faults, held

DRIVE, FAN = ("storage", "Critical", "bay 3"), ("fans", "Warning", "Fan 2")
UNKNOWN = {"health.status": "Unknown", "health.components.storage": None}


def shown(world, name="a"):
    condition = world.nodes[name].condition
    return condition and (condition.status, condition.reason, condition.message)


def history(world, name="a"):
    """With times in hours."""
    return [
        (str(each), (each.since - World().now) // HOUR, each.until and (each.until - World().now) // HOUR)
        for each in read_faults(world.nodes[name])
    ]


def read(world, reading=None, **options):
    """An hour later. Whatever it writes, the same run again has nothing to do."""
    world.report("a", reading)
    result = world.run(after=HOUR, **options)
    assert not world.run(after=1, **options)["changed"]
    world.now -= 1
    return result


@pytest.fixture
def world():
    return World(nodes_max_disruption="100%").add("a").settle()


def test_it_follows_the_label_and_its_time_moves_only_with_its_status(world):
    assert world.nodes["a"].condition == NodeCondition(
        "False", "HealthOK", "The health status is OK", timestamp(world.now)
    )
    read(world, faults(FAN))
    began = timestamp(world.now)
    assert shown(world) == ("True", "FansWarning", "fans Warning: Fan 2")
    read(world, faults(FAN, DRIVE))
    assert shown(world) == ("True", "StorageCritical", "storage Critical: bay 3; fans Warning: Fan 2")
    assert world.nodes["a"].condition.since == began
    read(world)
    assert (shown(world)[0], world.nodes["a"].condition.since) == ("False", timestamp(world.now))
    assert history(world) == [("fans Warning: Fan 2", 1, 3), ("storage Critical: bay 3", 2, 3)]


def test_a_held_storm_is_in_the_history_but_not_true():
    world = World(metalpool_rules=[FENCE_RULE]).add(*"abcd").settle()
    before = {name: node.condition for name, node in world.nodes.items()}
    world.report("a b c d", faults(DRIVE))
    assert len(held(world.run(after=HOUR))) > 4
    assert {name: node.condition for name, node in world.nodes.items()} == before
    assert [history(world, name) for name in "abcd"] == [[("storage Critical: bay 3", 1, None)]] * 4
    assert not world.run()["changed"]
    world.run(nodes_approve="a")
    assert [shown(world, name)[0] for name in "abcd"] == ["True", "False", "False", "False"]


def test_nor_is_it_true_if_the_key_is_renamed_in_the_storm():
    world = World().add(*"abcd").settle()
    world.report("a b c d", faults(DRIVE))
    assert held(world.run(nodes_health_label="example.com/health"))
    assert {shown(world, name)[0] for name in "abcd"} == {"False"}


@pytest.mark.parametrize("gap", ["Cannot connect", UNKNOWN])
def test_what_is_unknown_neither_opens_nor_closes_a_fault_until_the_label_goes_stale(world, gap):
    read(world, gap)
    assert (shown(world)[0], history(world)) == ("False", [])
    read(world, faults(DRIVE))
    faulty = world.nodes["a"].condition
    read(world, gap)
    assert world.nodes["a"].condition == faulty
    read(world, gap, nodes_stale_after="1h")
    assert shown(world)[:2] == ("Unknown", "HealthUnknown")
    assert history(world) == [("storage Critical: bay 3", 2, None)]
    unknown = world.nodes["a"].condition
    read(world, "Another error", nodes_stale_after="1h")
    assert world.nodes["a"].condition == unknown


def test_a_component_that_cannot_be_read_stays_in_the_message(world):
    read(world, faults(FAN, DRIVE))
    assert not read(world, faults(FAN) | {"health.components.storage": None})["changed"]
    read(world, faults(("power", "Warning", "PSU 1")) | {"health.components.storage": None})
    assert shown(world)[1] == "StorageCritical"
    assert "power Warning: PSU 1" in shown(world)[2]


def test_a_part_that_is_named_late_or_only_at_times_is_one_fault_at_its_worst(world):
    for each in (("storage", "Warning", None), DRIVE, ("storage", "Critical", None), ("storage", "Warning", "bay 3")):
        read(world, faults(each))
        assert len(history(world)) == 1
    assert history(world) == [("storage Critical: bay 3", 1, None)]
    read(world, faults(("storage", "Critical", "bay 4")))
    assert history(world) == [("storage Critical: bay 3", 1, 5), ("storage Critical: bay 4", 5, None)]


def test_the_last_five_are_kept_and_one_that_lasts_is_never_dropped(world):
    for number in range(7):
        read(world, faults(FAN, ("storage", "Critical", f"bay {number}")))
    assert [text for text, *_times in history(world)] == [
        "fans Warning: Fan 2",
        *(f"storage Critical: bay {number}" for number in (3, 4, 5, 6)),
    ]


def test_many_faults_and_long_words_stay_within_bounds(world):
    many = [("storage", "Warning", f"{number} \x1b[2J\n{'ü' * 5000}") for number in range(40)]
    read(world, faults(*many))
    read(world, faults(*many, ("memory", "Critical", "DIMM 1")))
    assert history(world)[-1] == ("memory Critical: DIMM 1", 2, None)
    assert len(history(world)) == 5
    assert len(world.nodes["a"].annotations[FAULTS]) < 4000
    assert shown(world)[1] == "MemoryCritical"
    assert shown(world)[2].isprintable()
    assert len(shown(world)[2].encode()) <= 1024


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (BAD_STORAGE, ("StorageCritical", "storage Critical")),
        ({"health.status": "Degraded", "health.findings": ["smoke"]}, ("HealthDegraded", "smoke")),
        ({"health.status": "Degraded"}, ("HealthDegraded", "The health status is Degraded")),
    ],
)
def test_a_play_may_pass_in_fewer_facts(world, given, expected):
    read(world, given)
    assert shown(world) == ("True", *expected)


@pytest.mark.parametrize("state", ["absent", "restored"])
def test_both_go_when_the_node_is_no_longer_managed(world, state):
    read(world, faults(DRIVE))
    world.run(nodes_state=state, tags="custom")
    assert shown(world)[0] == "True"
    world.run(nodes_state=state)
    assert (shown(world), world.nodes["a"].annotations) == (None, {})


@pytest.mark.parametrize("options", [{"tags": "custom security"}, {"manager": "mine"}])
def test_a_run_without_the_health_source_leaves_both_alone(world, options):
    read(world, faults(DRIVE))
    assert not read(world, nodes_conditions=False, **options)["changed"]


def test_a_node_that_is_out_keeps_both(world):
    read(world, faults(DRIVE))
    world.take_out("a")
    assert not read(world)["changed"]


def test_turning_it_off_removes_ours_and_keeps_the_history(world):
    world.add("vm", hardware=None)
    theirs = NodeCondition("True", "Theirs", "")
    world.edit("vm", condition=theirs, edited_by_others=frozenset([CONDITION]))
    read(world, faults(DRIVE))
    assert read(world, faults(DRIVE), nodes_conditions=False)["nodes"]["a"]["notes"] == [f"-condition {CONDITION}"]
    assert (shown(world), len(history(world)), world.nodes["vm"].condition) == (None, 1, theirs)


def test_one_that_the_account_may_not_remove_is_a_warning(world):
    fleet, target = world.fleet(nodes_conditions=False), world.target()
    fleet = replace(fleet, policy=replace(fleet.policy, may_write_conditions=False))
    result = node_report(converge(target, fleet, fleet.plan(target)), check_mode=False, with_diff=False)
    assert not result["changed"]
    assert [each.partition(",")[0] for each in result["warnings"]] == [f"The condition {CONDITION} is left on Node a"]


def test_the_first_run_after_an_upgrade_says_what_it_adds_and_has_the_digest_of_no_change():
    world = World().add("a", hardware=faults(DRIVE)).add("b").settle()
    at_rest = world.run()["digest"]
    for name, node in world.nodes.items():
        world.edit(name, condition=None, annotations={k: v for k, v in node.annotations.items() if k != FAULTS})
    result = world.run()
    assert result["digest"] == at_rest
    assert [entry["notes"] for entry in result["nodes"].values()] == [
        ["noted the fault storage Critical: bay 3", "condition HardwareDegraded=True (StorageCritical)"],
        ["condition HardwareDegraded=False (HealthOK)"],
    ]


@pytest.mark.parametrize(
    ("text", "remedy"), [("{", f"kubectl annotate node a {FAULTS}-"), ('{"version":2}', "Upgrade")]
)
def test_a_history_that_cannot_be_read_is_left_and_stops_nothing(world, text, remedy):
    world.edit("a", annotations=world.nodes["a"].annotations | {FAULTS: text})
    result = read(world, faults(DRIVE))
    assert (result["failures"], shown(world)[1], world.nodes["a"].annotations[FAULTS]) == ([], "StorageCritical", text)
    assert [remedy in each for each in result["warnings"]] == [True]
