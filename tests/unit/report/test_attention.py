from dataclasses import replace
from itertools import groupby

import pytest

from plugins.module_utils._common.commands import Invocation
from plugins.module_utils._report.terminal import terminal_lines
from tests.unit.nodes.world import FENCE, FENCE_RULE, World
from tests.unit.report.fleets import (
    BAD_DISK,
    COMMANDS,
    NO_SECURE_BOOT,
    datacentre_report,
    fault,
    report_of,
    server,
)

NODES = "ansible-playbook -i inventory.yml metalpool.k8s.nodes"


def entries(report, host):
    return [entry for entry in report["attention"] if entry["host"] == host]


def test_the_worst_comes_first():
    order = [key for key, _ in groupby((each["kind"], each["level"]) for each in datacentre_report()["attention"])]
    assert order == [
        ("fault", "bad"),
        ("not_ready", "bad"),
        ("fault", "warning"),
        ("held", "warning"),
        ("fence", "warning"),
        ("unreadable", "unclear"),
        ("maintenance", "info"),
        ("no_node", "unclear"),
        ("security", "warning"),
        ("firmware", "info"),
    ]


def test_a_fault_is_enough_for_a_ticket_and_its_fence_is_called_one():
    disk, fence, _security = entries(datacentre_report(), server(41))
    assert disk["part"] == {
        "component": "storage",
        "name": "drive in box 1 bay 3",
        "location": "Box 1 Bay 3",
        "model": "MO003200KXAVU",
        "part_number": "P10226-B21",
        "spare_part_number": "P10652-001",
        "serial": "S4YPNA0R301742",
    }
    assert (disk["serial"], disk["pods"]) == ("CZJ2467941", ["kafka/kafka-41-0", "nifi/nifi-41-2", "trino/trino-41-1"])
    assert (fence["summary"], fence["command"]) == (f"fence pending: +taint {FENCE}", f"{NODES} --limit {server(41)}")


def test_a_hold_gives_its_reason_and_only_its_approval_runs_nodes():
    disk, hold = entries(datacentre_report(), server(114))
    assert hold["summary"] == f"fence held by pool size: +taint {FENCE}"
    assert hold["reason"].startswith("pool gpu would fall under its min_nodes of 8")
    assert hold["command"] == f"{NODES} --limit {server(114)} -e nodes_approve={server(114)}"
    assert "metalpool.k8s.maintenance_start" in disk["command"]


def held_for_its_pod(settings, **pod):
    world = World(**{"nodes_max_disruption": "100%"} | settings).add("a", "b").settle()
    world.add_pod("web", "a", **pod)
    world.hosts["a"]["node_taints"] = ["gone:NoExecute"]
    return world


def follow_the_hold(world):
    """Runs the suggested command, and returns its variables."""
    [hold] = report_of(world)["attention"]
    given = dict(each.split("=") for each in hold["command"].split(" -e ")[1:])
    world.run(limit="a", **given)
    return given


@pytest.mark.parametrize(
    ("settings", "given"),
    [
        ({}, {"nodes_drain": "true"}),
        ({"nodes_drain": True, "nodes_drain_delete_emptydir": False}, {"nodes_drain_delete_emptydir": "true"}),
        ({"nodes_max_disruption": 0}, {"nodes_approve": "a", "nodes_drain": "true"}),
    ],
)
def test_the_suggested_command_ends_the_hold_and_approves_only_if_it_must(settings, given):
    world = held_for_its_pod(settings, volumes=[{"name": "cache", "emptyDir": {}}])
    assert follow_the_hold(world) == given
    assert (world.taints("a"), report_of(world)["attention"]) == ({"gone:NoExecute"}, [])


@pytest.mark.parametrize(
    ("settings", "pod"),
    [({}, {"owner": None}), ({"nodes_drain_delete_emptydir": False}, {"volumes": [{"name": "v", "emptyDir": {}}]})],
)
def test_no_pod_or_data_is_lost_before_a_hold_has_said_so(settings, pod):
    world = held_for_its_pod(settings, **pod)
    follow_the_hold(world)
    assert world.taints("a") == set()
    world.settings["nodes_drain"] = True
    follow_the_hold(world)
    assert world.taints("a") == {"gone:NoExecute"}


def test_a_fence_does_not_wait_for_the_repair_of_a_node_that_is_degraded_already():
    world = World(metalpool_rules=[FENCE_RULE], nodes_max_disruption="100%").add("a", "b").settle()
    world.report("a", fault("fans", "Warning", "Fan 3"))
    world.settle().report("a", BAD_DISK)
    _disk, fence = report_of(world)["attention"]
    assert fence["command"] == f"{NODES} --limit a"


def test_a_loose_cable_takes_no_server_out_and_cannot_slip_under_the_budget():
    def step(**settings):
        entry = report_of(world, **settings)["attention"][0]
        return entry["advice"].partition(",")[0], entry["command"].split()[3]

    world = World().add("a", "b").settle()
    world.report("a", fault("network", "Warning", "port 4"))
    assert step() == ("Mark the Node now", "metalpool.k8s.nodes")
    assert step(nodes_max_disruption=0) == ("Once that is mended", "metalpool.k8s.report")
    world.settle()
    assert step() == ("Once that is mended", "metalpool.k8s.nodes")


def test_reading_again_keeps_a_baseline_that_was_given_on_the_command_line():
    given = {"report_firmware_baseline": {"R750": {"bios": "1.8.2"}}, "report_html": "fleet.html"}
    command = replace(COMMANDS, invocation=replace(COMMANDS.invocation, variables=given)).read_again(["a"])
    assert ('{"R750": {"bios": "1.8.2"}}' in command, "fleet.html" in command) == (True, False)


def test_a_drain_is_one_entry_beside_the_change_that_needs_it():
    world = World(nodes_drain=True, nodes_max_disruption="100%").add("a", "b").settle()
    world.add_pod("web", "a")
    world.add_pod("api", "a")
    world.hosts["a"]["node_taints"] = ["gone:NoExecute"]
    assert [each["summary"] for each in report_of(world)["attention"]] == [
        "fence pending: +taint gone:NoExecute",
        "drain pending: evict default/web, evict default/api",
    ]


@pytest.mark.parametrize("common", [NO_SECURE_BOOT, fault("network", "Warning", "port 4")])
def test_what_the_whole_fleet_shares_buries_nothing_even_while_the_budget_holds_it(common):
    names = [f"w{number}" for number in range(30)]
    world = World(metalpool_rules=[FENCE_RULE]).add(*names).settle()
    world.report(" ".join(names), common)
    world.report("w27", "Cannot connect")
    world.report("w28", fault("storage", "Warning", "bay 1"))
    world.report("w29", BAD_DISK)
    assert list(dict.fromkeys(each["host"] for each in report_of(world)["attention"]))[:3] == ["w29", "w28", "w27"]


def test_spare_ports_are_one_trouble_though_each_host_is_advised_its_own_address():
    names = [f"w{number}" for number in range(12)]
    world = World().add(*names, "silent")
    for number, name in enumerate(names):
        world.report(name, fault("network", "Warning", f'port 4 (no link; down); set nodes_spare_ports: ["{number}"]'))
    world.report("silent", "Cannot connect")
    report = report_of(world)
    first, second = report["attention"][:2]
    assert (first["host"], second["reason"]) == ("silent", 'set nodes_spare_ports: ["0"]')
    assert "On 12 machines: network Warning: port 4 (no link; down)" in terminal_lines(report, 5, brief=True)


def test_a_finding_counts_on_a_server_that_is_ok_and_what_is_unknown_is_no_fault():
    world = World().add("a", "b").settle()
    unknown = {"component": "fans", "status": "Unknown", "part": None, "message": "fans Unknown: timed out"}
    world.report("a", {"health.status": "Unknown", "health.findings": [unknown]})
    world.report("b", {"health.findings": fault("system", "Warning", None)["health.findings"]})
    found = [(each["host"], each["kind"], each["level"]) for each in report_of(world)["attention"]]
    assert found == [("b", "fault", "warning"), ("a", "health_unknown", "unclear")]
    assert all("metalpool.k8s.report" in each["command"] for each in report_of(world)["attention"])


def test_each_next_step_says_what_it_is_for():
    world = World().add("off", "vague").add("vm", hardware=None).settle()
    off = {"component": None, "status": "Unknown", "part": None, "message": "the server is powered off"}
    vague = {"component": "system", "status": "Warning", "part": None, "message": "system Warning; read the log"}
    world.report("off", {"health.status": "Unknown", "health.findings": [off]})
    world.report("vague", {"health.findings": [vague]})
    world.edit("vm", ready=False)
    lines = terminal_lines(report_of(world), None)
    assert {"  Node is not Ready", "  system Warning; read the log", "  the server is powered off"} <= set(lines)


def test_a_first_run_a_cordon_and_a_host_that_has_left_need_nobody():
    world = World().add("new", "cordoned")
    world.edit("cordoned", cordoned=True)
    world.hosts["left"] = {"nodes_state": "absent"}
    assert report_of(world)["attention"] == []


def test_another_owners_node_is_not_ours_to_update():
    world = World(nodes_owner="theirs").add("a", hardware=BAD_DISK).settle()
    assert "metalpool.k8s.report" in report_of(world, nodes_owner="ours")["attention"][0]["command"]


@pytest.mark.parametrize(
    ("changes", "command"),
    [
        ({}, "kubectl --context production describe node a"),
        ({"kubeconfig": "/a b:/c"}, "env 'KUBECONFIG=/a b:/c' kubectl --context production describe node a"),
        ({"kubeconfig": "~/k"}, "env KUBECONFIG=/home/me/k kubectl --context production describe node a"),
        ({"kubeconfig": {"users": "secret"}}, "kubectl --context production describe node a"),
        ({"kubeconfig": "/runner/x", "invocation": Invocation(awx_template="report")}, "kubectl describe node a"),
    ],
)
def test_kubectl_is_pointed_at_the_cluster_of_the_run(changes, command, monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    assert replace(COMMANDS, **changes).describe("a") == command


def test_no_command_writes_without_the_variables_of_the_users_own_playbook():
    own = replace(COMMANDS, invocation=replace(COMMANDS.invocation, playbooks=("nightly.yml",)))
    assert own.apply(["a"]) == f"{NODES} --limit a --check --diff"
