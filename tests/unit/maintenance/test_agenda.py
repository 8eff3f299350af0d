import pytest

from plugins.module_utils._maintenance.plan import make_agenda
from plugins.module_utils._maintenance.signs import released, taken_out
from plugins.module_utils._maintenance.targets import find_nodes
from plugins.module_utils._model.maintenance import MAINTENANCE, Maintenance, read_maintenance
from plugins.module_utils._model.node import CORDON
from tests.unit.maintenance.support import candidates, take_out, terms
from tests.unit.nodes.world import World, node

ONE, TWO = (f"{digit * 8}-1234-5678-9abc-def012345678" for digit in "12")
WEAK = {
    "security.status": "Degraded",
    "security.findings": [{"setting": "ProcAes", "value": "Disabled", "wanted": "Enabled", "message": "weak"}],
}


def agenda(world, operation, limit=None, **given):
    found = make_agenda(operation, candidates(world, limit, **given))
    return "".join(each.name for each in found.servers), {each.host: each.why for each in found.refusals}


def with_uuids(world, **pairs):
    for name, (of_node, of_bmc) in pairs.items():
        world.edit(name, info={"systemUUID": of_node})
        world.report(name, {"uuid": of_bmc})
    return world


def test_a_roll_keeps_the_plays_order_but_for_a_server_that_it_left_out():
    world = World().add("c", "a", "b")
    assert agenda(world, "reboot") == ("cab", {})
    take_out(world, "b", operation="reboot")
    assert agenda(world, "reboot") == ("bca", {})


def test_a_roll_leaves_alone_a_server_that_somebody_has_open():
    world = World().add("a", "b", hardware=WEAK)
    take_out(world, "a", reason="new disk")
    for operation in ("reboot", "harden"):
        servers, refusals = agenda(world, operation)
        assert (servers, "(new disk), cordoned. End that first." in refusals["a"]) == ("b", True)


def test_harden_takes_only_those_that_are_known_to_fail_or_that_it_left_out():
    world = World().add("a", "d").add("b", hardware=WEAK).add("c", hardware={"security.status": "Unknown"})
    world.readings["c"]["security"]["findings"] = [{"setting": None, "value": None, "message": "no BIOS"}]
    take_out(world, "d", operation="harden", step="starting")
    found = make_agenda("harden", candidates(world))
    assert [each.name for each in found.servers] == ["d", "b"]
    assert found.idle == {"a": "meets the baseline", "c": "its BIOS cannot be judged"}
    assert found.warnings == ["Left alone, since nothing is known to be wrong:\n- c: no BIOS"]


def test_end_takes_only_those_that_are_out():
    world = World().add("a", "b")
    take_out(world, "b")
    assert agenda(world, "end") == ("b", {})


@pytest.mark.parametrize(("reading", "cause"), [(None, "Upgrading the OS"), ("it is down.", "it is down.")])
def test_without_a_bmc_a_host_is_started_and_ended_but_never_switched(reading, cause):
    world = World().add("a", hardware=None)
    if reading:
        world.report("a", reading)
    assert agenda(world, "start") == ("a", {})
    for operation in ("start", "reboot", "harden"):
        assert cause in agenda(world, operation, power_off=True)[1]["a"]
    take_out(world, "a")
    assert agenda(world, "end") == ("a", {})


@pytest.mark.parametrize("operation", ["start", "end", "reboot", "harden"])
@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (lambda world: with_uuids(world, a=(ONE, TWO)), "so they are different machines"),
        (lambda world: with_uuids(world, a=("", TWO), b=(TWO, TWO)), "its BMC is that of Node b"),
        (lambda world: world.settings.update(nodes_owner="others"), "its nodes_owner is default"),
        (lambda world: world.edit("a", annotations={MAINTENANCE: "{"}), "is damaged"),
        (lambda world: world.edit("a", annotations={MAINTENANCE: '{"version":2}'}), "Upgrade metalpool.k8s"),
    ],
)
def test_no_approval_lets_a_run_touch_what_may_be_anothers(operation, trouble, cause):
    world = World().add("a", "b").settle()
    take_out(world, "a", operation="start" if operation == "end" else operation)
    trouble(world)
    servers, refusals = agenda(world, operation, "a", approve="a", accept="a")
    assert (servers, cause in refusals["a"]) == ("", True)


def test_a_host_needs_a_node_of_its_own():
    world = World().add("a", "gone").settle()
    del world.nodes["gone"]
    world.hosts["renamed"] = {"node_name": "a"}
    refusals = agenda(world, "start", "gone renamed")[1]
    assert "no Node in this cluster" in refusals["gone"]
    assert "recorded as that of a" in refusals["renamed"]


def test_a_bmc_address_that_was_copied_from_another_host_does_not_make_it_that_server():
    world = with_uuids(World().add("a"), a=(ONE, ONE))
    world.hosts["new"], world.readings["new"] = {}, world.readings["a"]
    assert "confirm with node_name" in agenda(world, "reboot", "new")[1]["new"]
    world.run(limit="a")
    assert "recorded as that of a" in agenda(world, "reboot", "new")[1]["new"]


@pytest.mark.parametrize(("of_a", "of_b", "is_trusted"), [(ONE, TWO, True), (ONE, ONE, False), ("", "", False)])
def test_a_bmc_that_two_hosts_name_needs_a_uuid_to_vouch_for_it(of_a, of_b, is_trusted):
    world = with_uuids(World().add("a", "b"), a=(of_a, ONE), b=(of_b, ONE))
    [server] = find_nodes(world.fleet("a").hosts, {"a": terms()}, world.nodes, "default", lambda: {"a": "b"})
    assert (server.distrust is None, server.bar) == (is_trusted, None)


def test_waiving_the_uuid_for_reading_does_not_waive_it_for_writing():
    world = with_uuids(World().add("a", nodes_verify_uuid=False), a=(ONE, TWO))
    assert agenda(world, "start") == ("a", {})
    assert "different machines" in agenda(world, "reboot")[1]["a"]


@pytest.mark.parametrize(("of_node", "of_bmc"), [(ONE, ONE.upper()), ("", ONE), (ONE, None), ("0" * 32, ONE)])
def test_a_uuid_counts_only_where_both_are_usable(of_node, of_bmc):
    assert agenda(with_uuids(World().add("a"), a=(of_node, of_bmc)), "reboot") == ("a", {})


@pytest.mark.parametrize("cordoned", [False, True])
def test_a_node_is_left_as_it_was_found(cordoned):
    theirs = {"cluster-autoscaler.kubernetes.io/scale-down-disabled": "true", "karpenter.sh/do-not-disrupt": "false"}
    before = node("a", {"rack": "1"}, cordoned=cordoned, annotations=theirs)
    out = taken_out(before, Maintenance("default", "a", 0))
    out = taken_out(out, read_maintenance(out))
    assert out.cordoned
    assert out.labels["remediation.medik8s.io/exclude-from-remediation"] == "true"
    assert out.annotations["karpenter.sh/do-not-disrupt"] == "true"
    assert released(out, read_maintenance(out)) == before


def test_a_cordon_that_somebody_has_put_up_since_stays():
    world = World().add("a")
    take_out(world, "a")
    world.edit("a", edited_by_others=frozenset({CORDON}))
    assert released(world.nodes["a"], read_maintenance(world.nodes["a"])).cordoned
