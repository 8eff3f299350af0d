import pytest

from plugins.module_utils._nodes.news import news_between
from tests.unit.nodes.world import FENCE, FENCE_RULE, HOUR, World, faults

DRIVE, FAN = ("storage", "Critical", "bay 3"), ("fans", "Warning", "Fan 2")
POOLS = [{"name": "p", "min_nodes": 0, "taints": ["p:NoSchedule"]}, {"name": "q", "min_nodes": 0}]


def run(world, name="a", **options):
    """A Node's news in full. Whoever sees only the Nodes must tell the same things."""
    world.run(after=HOUR, **options)
    policy, told = world.outcome.plan.survey.policy, []
    for step in (each for each in world.outcome.applied if each.before.name == name):
        news, seen = (news_between(step.before, step.after, policy, each) for each in (step, None))
        assert [(e.kind, e.reason, e.is_warning) for e in news] == [(e.kind, e.reason, e.is_warning) for e in seen]
        told += [(each.kind, each.reason, each.is_warning, each.text) for each in news]
    return told


def reasons(told):
    return [reason for _kind, reason, *_rest in told]


def test_a_first_labelling_is_news_only_if_the_node_is_not_healthy():
    def first(reading):
        world = World(metalpool_pools=POOLS)
        world.add("a", taints=["metalpool.k8s/unplaced:NoSchedule"], node_pool="p", node_taints=["own:NoSchedule"])
        world.report("a", reading)
        return reasons(run(world))

    assert first(None) == first({"security.status": "Degraded"}) == []
    assert first(faults(DRIVE)) == ["HardwareDegraded", "Fenced", "PoolChanged"]
    assert first("Cannot connect") == ["HealthUnknown", "Fenced", "PoolChanged"]


def test_a_fault_from_its_beginning_to_the_release_of_its_fence():
    world = World(metalpool_rules=[FENCE_RULE]).add(*"abcd").settle()
    world.report("a", faults(DRIVE))
    rule = "rule bad-storage: hardware.health.components.storage is Critical"
    assert run(world) == [
        ("status", "HardwareDegraded", True, "went from health OK to Degraded: storage Critical: bay 3"),
        ("fence", "Fenced", True, f"is fenced by {FENCE}: {rule}"),
    ]
    [step] = world.outcome.applied
    seen = news_between(step.before, step.after, world.fleet().policy)
    assert [each.text.endswith(": storage Critical: bay 3") for each in seen] == [True, True]
    assert run(world) == []
    world.report("a", faults(DRIVE, FAN))
    assert run(world) == [("status", "FaultFound", True, "has a fault: fans Warning: Fan 2")]
    world.report("a", faults(DRIVE))
    assert run(world) == [("status", "FaultEnded", False, "is rid of a fault: fans Warning: Fan 2")]
    world.report("a")
    assert reasons(run(world)) == ["HardwareRecovered"]
    assert [each[:3] for each in run(world)] == [("fence", "Unfenced", False)]
    world.report("a", {"security.status": "Degraded"})
    assert reasons(run(world)) == ["SecurityDegraded"]


def test_a_held_fault_is_told_once_and_so_is_its_end():
    world = World(metalpool_rules=[FENCE_RULE]).add(*"abcd").settle()
    world.report("a b c d", faults(DRIVE))
    change = f"health OK → Degraded, +taint {FENCE}"
    why = "this plan disrupts 4 Nodes, and nodes_max_disruption (25%) allows 1 of 4"
    assert run(world) == [
        ("hold", "ChangeHeld", True, f"has a change held by budget: {change} (storage Critical: bay 3); {why}")
    ]
    assert run(world) == []
    assert reasons(run(world, "b", nodes_approve="b")) == ["HardwareDegraded", "Fenced", "HoldEnded"]
    world.report("a b c d")
    assert reasons(run(world)) == ["FaultEnded", "HoldEnded"]


def test_a_move_is_no_fence_and_a_renamed_key_is_no_move():
    world = World(metalpool_pools=POOLS, nodes_approve="all").add("a", node_pool="q").settle()
    assert run(world, node_pool="p") == [("pool", "PoolChanged", False, "moved from pool q to p: node_pool")]
    renamed = {"node_pool": "p", "metalpool_pool_label": "pool", "nodes_health_label": "well"}
    assert run(world, **renamed) == []
    assert world.labels("a")["well"] == "OK"
    assert reasons(run(world, nodes_state="absent", **renamed)) == ["StatusRemoved", "StatusRemoved", "PoolChanged"]


def test_maintenance_is_told_with_its_reason_in_one_short_line():
    world = World().add("a").settle()
    before, policy = world.nodes["a"], world.fleet().policy
    world.take_out("a", reason="disk\n" + "ü" * 2000)
    [out], [back] = news_between(before, world.nodes["a"], policy), news_between(world.nodes["a"], before, policy)
    assert (out.kind, out.reason, back.reason) == ("maintenance", "MaintenanceStarted", "MaintenanceEnded")
    assert out.text.startswith("is out for maintenance: disk üü")
    assert len(f"Node {'n' * 253} {out.text}".encode()) <= 1024


def test_what_has_landed_is_told_even_if_the_plan_is_cut_short():
    def later(steps, policy):
        raise TimeoutError

    world, told = World().add("a", hardware=faults(DRIVE)), []
    target = world.target()
    target.write_conditions, target.tell = later, lambda steps, policy: told.extend(steps) or []
    with pytest.raises(TimeoutError):
        world.run(target=target)
    assert [step.after.labels["health"] for step in told] == ["Degraded"]


def test_the_watchers_sources_end_the_hold_of_a_rules_fence_but_not_that_of_a_hosts_own():
    world = World(metalpool_rules=[FENCE_RULE]).add(*"abcd").settle()
    world.report("a b c", faults(DRIVE))
    world.hosts["d"]["node_taints"] = ["own:NoSchedule"]
    world.run()
    world.report("a b c")
    assert run(world, tags="health security rules")[-1][3].endswith(f"held: +taint {FENCE}, health OK → Degraded")
    assert [list(world.record(name).held) for name in "ad"] == [[], ["fence"]]
