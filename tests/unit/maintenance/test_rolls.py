import pytest

from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._maintenance.rolls import MEMORY, continued, spent, to_record
from plugins.module_utils._model.roll import ROLL, Roll, read_roll, with_roll
from tests.unit.maintenance.support import take_out
from tests.unit.nodes.world import World, node

VERSION_1 = '{"boots":{"a":"6b86b273"},"reason":"kernel","since":"2026-01-02T03:04:05Z","version":1}'


def rolled(*rebooted):
    world = World().add("a", "b", "c")
    world.nodes["a"] = with_roll(world.nodes["a"], to_record(world.nodes.values(), "kernel", (), world.now))
    for name in rebooted:
        world.edit(name, info={"bootID": "new"})
    return world


def skipped(world, names="abc", reason="kernel", after=0):
    rolls = continued(list(names), reason, world.nodes, world.now + after).values()
    return "".join(name for name in names if any(roll.has_finished(world.nodes[name]) for roll in rolls))


def test_format_1_is_read_and_written():
    holder, roll = node("a", annotations={ROLL: VERSION_1}), Roll(1767323045, "kernel", {"a": "6b86b273"})
    assert (read_roll(holder), with_roll(node("a"), roll)) == (roll, holder)
    assert [roll.has_finished(node("a", info={"bootID": boot})) for boot in "12"] == [False, True]


def test_the_same_command_skips_what_the_roll_has_finished():
    assert (skipped(rolled("a")), skipped(rolled("a", "b"), "ac"), skipped(rolled(*"abc"))) == ("a", "a", "abc")


def test_a_server_that_is_still_out_is_not_finished_and_keeps_the_roll_alive():
    world = rolled("a", "b")
    take_out(world, "b", operation="reboot", step="starting")
    assert (skipped(world, after=2 * MEMORY), spent(world.nodes, world.now + 2 * MEMORY)) == ("a", [])


def test_another_reason_a_finished_server_alone_or_a_week_later_is_a_fresh_roll():
    world = rolled("a")
    assert skipped(world, reason="firmware") == skipped(world, "a") == skipped(world, after=MEMORY) == ""


@pytest.mark.parametrize(("rebooted", "after", "is_spent"), [("abc", 0, 1), ("", 0, 1), ("a", 0, 0), ("a", MEMORY, 1)])
def test_a_roll_is_forgotten_once_there_is_nothing_to_remember(rebooted, after, is_spent):
    world = rolled(*rebooted)
    assert len(spent(world.nodes, world.now + after)) == is_spent


def test_a_roll_is_recorded_anew_only_for_servers_that_it_lacks():
    world = rolled("a")
    earlier = [read_roll(world.nodes["a"])]
    assert to_record(world.nodes.values(), "kernel", earlier, 0) is to_record([world.nodes["b"]], "", (), 0) is None
    wider = to_record(world.add("d").nodes.values(), "kernel", earlier, 0)
    assert [name for name, each in world.nodes.items() if wider.has_finished(each)] == ["a"]


@pytest.mark.parametrize("text", ["", '{"version":2}'])
def test_an_unreadable_roll_stops_a_reboot_and_is_not_removed(text):
    nodes = {"a": node("a", annotations={ROLL: text})}
    with pytest.raises(MetalpoolError, match=f"kubectl annotate node a {ROLL}-"):
        continued(["a"], "", nodes, 0)
    assert spent(nodes, 0) == []
