"""Ten times the fleet."""

from plugins.module_utils._bmc.settings import DEFAULT_TIMEOUT
from tests.bench.hardware import add_servers
from tests.bench.labels import add_vms, relabel
from tests.bench.measuring import OPEN_FILES, Row, empty_fleet, expect_label, medians, ours, target


def servers(count):
    with empty_fleet() as fleet:
        add_servers(fleet, count)
        cost = ours(fleet, f"nodes, {count} servers", weigh=True)
        expect_label(fleet, "health", "OK", count)
        return cost


def with_a_tenth_hung(count):
    with empty_fleet() as fleet:
        add_servers(fleet, count)
        ours(fleet, "set-up")
        [usual] = medians(lambda: [ours(fleet, f"nodes, {count} servers, nothing to change")])
        for bmc in list(fleet.bmcs.values())[::10]:
            bmc.inject("hang")
        [cost] = medians(lambda: [ours(fleet, "the same, a tenth hung", "-e", "nodes_on_unreadable=warn")])
        expect_label(fleet, "health", "OK", count)
    extra = cost.seconds - usual.seconds
    goal = target(f"one deadline, {DEFAULT_TIMEOUT:g} s", extra <= DEFAULT_TIMEOUT)
    return Row(f"{count} servers, a tenth of them hung", str(cost), f"none hung {usual}", f"{extra:.0f} s more", goal)


def nodes(count):
    with empty_fleet() as fleet:
        add_vms(fleet, count)
        return relabel(fleet, "new", f"nodes, {count} Nodes", weigh=True)


def measure():
    for run, noun, count in ((servers, "servers", 200), (nodes, "Nodes", 500)):
        small, large = medians(lambda run=run, count=count: (run(count), run(count * 10)))
        ratio = large.seconds / small.seconds
        yield Row(
            f"{count * 10} {noun}, within {OPEN_FILES} open files",
            f"{large}, {large.mib:.0f} MiB",
            f"{count} {noun} {small}",
            f"{ratio:.1f}x the time",
            target("11x and 1 GiB", ratio <= 11 and large.mib < 1024),
        )
    yield with_a_tenth_hung(2000)
