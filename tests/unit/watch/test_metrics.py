import re
import socket
import sys
from dataclasses import replace

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from plugins.module_utils._common.errors import InvalidValueError, MetalpoolError
from plugins.module_utils._watch.metrics import METRICS_ADDRESS, serving
from plugins.module_utils._watch.metrics_series import families
from plugins.module_utils._watch.status import BmcStatus, WatchStatus
from plugins.module_utils._watch.webhook import Webhook
from tests.lab.binaries import ROOT
from tests.lab.processes import free_ports
from tests.unit.nodes.world import BAD_STORAGE, FENCE_RULE, HOUR, World, held, node

NAMES = [f"n{number}" for number in range(1, 9)]


@pytest.fixture
def world():
    pools = [{"name": "data", "min_nodes": 2}]
    world = World(metalpool_rules=[FENCE_RULE], metalpool_pools=pools, nodes_recover_after=0)
    return world.add(*NAMES[:3], node_pool="data").add(*NAMES[3:]).settle()


def status_of(world, **options):
    """`options` shape the plan alone."""
    bmcs = {host.name: BmcStatus(host, world.nodes.get(host.name), 1000.5) for host in world.fleet().hosts}
    return WatchStatus(bmcs, world.fleet(**options).plan(world.target()), 7, 1002.0, 1001.0)


def metrics(world, status=None, later=0):
    return {
        family.name: {" ".join(labels): value for labels, value in family.rows}
        for family in families(status or status_of(world), True, None, world.now + later)
    }


def current(world, server, name="node_health"):
    rows = {labels: value for labels, value in metrics(world)[name].items() if labels.startswith(f"{server} ")}
    assert sorted(rows.values()) == [0, 0, 1]
    return max(rows, key=rows.get).split()[1]


def get(address, path, **headers):
    with requests.Session() as session:
        session.trust_env = False
        return session.get(f"http://{address}{path}", headers=headers, timeout=60)


def test_a_fault_shows_with_its_component_and_costs_budget_and_a_usable_node(world):
    world.report("n1", BAD_STORAGE)
    world.report("n5", {"security.status": "Degraded"})
    before = metrics(world)
    assert (before["budget_left_nodes"], before["pool_usable_nodes"]) == ({"": 2}, {"data": 3})
    world.run(tags="health rules")
    found = metrics(world)
    assert [current(world, "n1"), current(world, "n2"), current(world, "n5", "node_security")] == [
        "Degraded",
        "OK",
        "Degraded",
    ]
    assert [each for each in found["node_component_health"] if each[:2] in ("n1", "n2")] == [
        "n1 storage Critical",
        "n2 storage OK",
    ]
    assert (found["budget_left_nodes"], found["budget_nodes"]) == ({"": 1}, {"": 2})
    assert (found["pool_usable_nodes"], found["pool_min_nodes"]) == ({"data": 2}, {"data": 2})


def test_a_held_storm_shows_although_its_labels_say_ok(world):
    world.report("n4 n5 n6", BAD_STORAGE)
    result = world.run()
    assert (world.labels("n4")["health"], current(world, "n4")) == ("OK", "Degraded")
    assert set(metrics(world)["node_held"]) == {" ".join(each) for each in held(result)} != set()


def test_a_hold_shows_before_it_is_recorded_and_while_a_plan_leaves_its_node_out(world):
    world.report("n4 n5 n6", BAD_STORAGE)
    assert "n4 fence budget" in metrics(world)["node_held"]
    world.run()
    assert "n4 fence budget" in metrics(world, status_of(world, limit="n1"))["node_held"]
    world.report("n4 n5 n6")
    world.run()
    assert metrics(world)["node_held"] == {}


@pytest.mark.parametrize("silence", ["timed out", {"health.status": "Unknown"}])
def test_silence_is_never_ok_and_ends_no_fault(world, silence):
    world.report("n4", BAD_STORAGE)
    world.run()
    world.report("n4 n5", silence)
    world.run()
    assert [current(world, name) for name in ("n4", "n5")] == ["Degraded", "Unknown"]
    assert metrics(world)["bmc_up"]["n5 n5"] == (silence != "timed out")


def test_another_machine_s_bmc_counts_as_unreadable(world):
    world.edit("n4", info={"systemUUID": "30373237-3132-584d-5131-333032584c41"})
    world.report("n4", BAD_STORAGE | {"uuid": "aaaaaaaa-3132-584d-5131-333032584c42"})
    assert (current(world, "n4"), metrics(world)["bmc_up"]["n4 n4"]) == ("Unknown", 0)


def test_a_bmc_shows_before_it_has_a_node_and_is_not_down_before_it_was_asked(world):
    first, second = world.fleet().hosts[:2]
    status = WatchStatus({"n1": BmcStatus(first, None, 5.0), "n2": BmcStatus(replace(second, facts=None), node("n2"))})
    found = metrics(world, status)
    assert (found["bmc_up"], found["bmc_last_read_timestamp_seconds"]) == ({"n1 ": 1}, {"n1 ": 5.0, "n2 n2": 0})
    assert (found["watch_last_round_timestamp_seconds"], found["node_health"]) == ({"": 0}, {})


def test_a_fault_shows_although_no_plan_could_be_made(world):
    world.report("n1", BAD_STORAGE)
    assert metrics(world, replace(status_of(world), plan=None))["node_health"]["n1 Degraded"] == 1


@pytest.mark.parametrize("faulty", range(3))
def test_the_budget_left_is_what_the_guard_lets_through(faulty):
    for more, is_held in ((0, False), (1, True)):
        world = World(metalpool_rules=[FENCE_RULE]).add(*NAMES).settle()
        world.report(" ".join(NAMES[:faulty]), BAD_STORAGE)
        world.run()
        world.report(" ".join(NAMES[: faulty + metrics(world)["budget_left_nodes"][""] + more]), BAD_STORAGE)
        assert bool(held(world.run())) == is_held


def test_the_budget_comes_back_without_a_new_plan(world):
    world.report("n4", BAD_STORAGE)
    world.run()
    assert [metrics(world, later=hours * HOUR)["budget_left_nodes"][""] for hours in (23, 25)] == [1, 2]


@pytest.mark.parametrize(("reserved", "usable"), [("", 3), ("n3", 2), ("n1 n2 n3", 3)])
def test_a_pool_is_at_its_minimum_when_the_guard_would_hold_a_fence(world, reserved, usable):
    for name in reserved.split():
        world.hosts[name]["node_taints"] = ["team=a:NoSchedule"]
    assert metrics(world.settle())["pool_usable_nodes"] == {"data": usable}
    world.report("n1", BAD_STORAGE)
    assert held(world.run()) == ({("n1", "fence", "pool size")} if usable == 2 else set())


def test_reserved_nodes_do_not_stand_in_for_those_that_are_away(world):
    world.hosts["n3"]["node_taints"] = ["team=a:NoSchedule"]
    world.settle().take_out("n1")
    world.edit("n2", ready=False)
    found = metrics(world)
    assert (found["pool_usable_nodes"], found["node_maintenance"]["n1"], found["node_maintenance"]["n2"]) == (
        {"data": 0},
        1,
        0,
    )


def test_it_serves_every_metric_that_the_manual_and_the_alerts_name(world, capfd):
    world.report("n4 n5 n6", BAD_STORAGE)
    address, webhook = f"127.0.0.1:{free_ports(1)[0]}", Webhook("http://127.0.0.1:1", list, print)
    with serving(METRICS_ADDRESS.parse(address), lambda: status_of(world), lambda: True, webhook):
        packed, plain = get(address, "/metrics"), get(address, "/metrics?x=1", **{"Accept-Encoding": "identity"})
    webhook.close(60)
    assert [each.headers.get("Content-Encoding") for each in (packed, plain)] == ["gzip", None]
    assert 'metalpool_node_health{node="n4",status="Degraded"} 1.0\n' in plain.text
    served = {
        each.name: family.type for family in text_string_to_metric_families(packed.text) for each in family.samples
    }
    assert (served["metalpool_watch_rounds_total"], served["process_open_fds"]) == ("counter", "gauge")
    ours = {name for name in served if name.startswith("metalpool_")}
    assert set(re.findall(r"^\| `(metalpool_\w+)", (ROOT / "docs/alerts.md").read_text(), re.MULTILINE)) == ours
    assert set(re.findall(r"metalpool_\w+", (ROOT / "deploy/prometheus/alerts.yml").read_text())) <= ours
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", *["[::1]"] * socket.has_dualstack_ipv6()])
def test_healthz_fails_when_rounds_stop_and_the_port_is_free_afterwards(host):
    address = f"{host}:{free_ports(1)[0]}"
    for is_alive, code in ((True, 200), (False, 503)):
        with serving(METRICS_ADDRESS.parse(address), WatchStatus, lambda is_alive=is_alive: is_alive, None):
            assert (get(address, "/healthz").status_code, get(address, "/").status_code) == (code, 404)
            assert f"metalpool_watch_alive {is_alive:.1f}" in get(address, "/metrics").text


def test_a_client_that_says_nothing_delays_no_other():
    address = ("127.0.0.1", free_ports(1)[0])
    with serving(address, WatchStatus, lambda: True, None), socket.create_connection(address):
        assert get(f"127.0.0.1:{address[1]}", "/healthz").text == "ok\n"


def test_a_port_that_is_taken_is_a_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        error = rf"at 127.0.0.1:{taken.getsockname()[1]}: Address already in use. Set watch_metrics_address"
        with pytest.raises(MetalpoolError, match=error), serving(taken.getsockname(), WatchStatus, bool, None):
            pass


def test_a_missing_library_is_a_clear_error(monkeypatch):
    monkeypatch.setitem(sys.modules, "prometheus_client", None)
    error = f"{sys.executable} -m pip install prometheus-client"
    with pytest.raises(MetalpoolError, match=re.escape(error)), serving(("127.0.0.1", 1), WatchStatus, bool, None):
        pass


@pytest.mark.parametrize(
    ("text", "address"), [(":9464", ("", 9464)), ("[::]:80", ("::", 80)), (" Watch.Example:1\n", ("watch.example", 1))]
)
def test_an_address_is_read(text, address):
    assert METRICS_ADDRESS.parse(text) == address


@pytest.mark.parametrize("text", [9464, "localhost", "::1:9464", ":0", ":65536", "http://a:1", "a b:1", "10.1:1", True])
def test_a_wrong_address_is_refused(text):
    with pytest.raises(InvalidValueError, match="or :9464 for every interface"):
        METRICS_ADDRESS.parse(text)
