import functools
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from plugins.module_utils._bmc.fleet import read_servers
from plugins.module_utils._bmc.kept import KeptBmc
from plugins.module_utils._bmc.transport.logins import LoginGate
from plugins.module_utils._bmc.transport.tls import TlsContexts
from tests.lab.bmc import build_server
from tests.lab.bmc.trees import capture_names, load_capture, of_kind, system_of


@pytest.mark.parametrize("name", capture_names())
def test_a_capture_gives_the_expected_facts(name, farm, read):
    facts = read(farm.add(load_capture(name)))
    expected = load_capture("expected")[name]
    assert {path: functools.reduce(dict.get, path.split("."), facts) for path in expected} == expected


# For all the facts and for health alone, with the login and the logout.
REQUESTS = {
    "dell-r750": (27, 24),
    "dmtf-rackmount1": (17, 14),
    "ilo5-dl325-gen10plus": (14, 11),
    "ilo5-dl360-gen10plus": (13, 10),
    "ilo5-dl385-gen10plusv2": (47, 44),
    "ilo5-xl675d-a100": (15, 12),
    "ilo6-dl380a-gen11": (11, 8),
    "ilo7-alletra4220-gen12": (8, 5),
    "ilo7-dl360-gen12": (9, 6),
    "nvidia-dgx-h100": (24, 21),
    "nvidia-gb200": (31, 28),
    "openbmc-stock": (9, 5),
    "supermicro-821ge": (44, 15),
}


@pytest.mark.parametrize("name", capture_names())
def test_a_capture_takes_few_requests_on_one_connection(name, farm, server_for):
    tree = load_capture(name)
    whole, health_only = farm.add(tree), farm.add(tree)
    assert read_servers([server_for(whole)]).servers
    assert read_servers([server_for(health_only)], sections=["health"]).servers
    assert (whole.requests, health_only.requests) == REQUESTS[name]
    assert (whole.connections, whole.sessions) == (1, {})


def test_a_kept_session_shows_new_firmware_although_its_root_is_old(bmc, server_for):
    kept, gate = KeptBmc(server_for(bmc), TlsContexts(), threading.Event(), stays_connected=False), LoginGate()
    assert kept.read(gate)["bmc"]["firmware"] == "2.72"
    bmc.tree["/redfish/v1/managers/1"]["FirmwareVersion"] = "iLO 5 v3.11"
    bmc.tree["/redfish/v1"]["Oem"]["Hpe"]["Manager"][0]["ManagerFirmwareVersion"] = "3.11"
    bmc.sessions.clear()  # The update restarts iLO.
    assert kept.refresh(gate)["bmc"]["firmware"] == "3.11"


@pytest.mark.parametrize("name", ["ilo5-dl360-gen10plus", "ilo6-dl380a-gen11"])
def test_unplugged_spare_ports_cost_one_more_request(name, farm, read):
    tree = load_capture(name)
    system_of(tree)["Oem"]["Hpe"]["AggregateHealthStatus"]["Network"]["Status"]["Health"] = "Warning"
    own_ports = [port for card in of_kind(tree, "HpeBaseNetworkAdapter") for port in card["PhysicalPorts"]]
    for port in (*own_ports, *of_kind(tree, "EthernetInterface")):
        port["LinkStatus"] = "LinkDown"
    bmc = farm.add(tree)
    assert (read(bmc, spare_ports="*")["health"]["status"], bmc.requests - REQUESTS[name][0]) == ("OK", 1)


@pytest.mark.parametrize("generation", [4, 5, 6, 7, None])
def test_a_reading_writes_nothing_but_its_session_and_says_nothing(generation, farm, read, capfd, recwarn):
    bmc = farm.add(build_server("a", generation=generation), password='pä<s>s"&:wörd')
    assert read(bmc, validate_certs=False)["health"]["status"] == "OK"
    writes = [(method, path) for method, path in bmc.log if method != "GET" and "/sessions" not in path.lower()]
    assert writes == ([("POST", "/ribcl")] if generation == 4 else [])
    assert (bmc.connections, bmc.logins, bmc.sessions) == (1, 1, {})
    assert (*capfd.readouterr(), recwarn.list) == ("", "", [])


@pytest.mark.parametrize("generation", [4, 5, None])
def test_a_failure_and_its_repair_show(generation, farm, read):
    bmc = farm.add(build_server("a", generation=generation))
    bmc.fail("fan")
    assert read(bmc)["health"]["components"]["fans"] == "Critical"
    bmc.repair("fan")
    assert read(bmc)["health"]["status"] == "OK"


@pytest.mark.parametrize("generation", [4, 5])
@pytest.mark.parametrize("quirk", ["pages", "slash", "hang-up", "no-expand", "no-sessions"])
def test_firmware_quirks_change_no_fact(generation, quirk, farm, read):
    bmc = farm.add(build_server("a", generation=generation, gpus=2))
    truth = read(bmc)
    assert truth["gpu"]["count"] == 2
    if quirk == "pages":
        bmc.page_size = 1
    elif quirk == "no-expand":
        bmc.inject("bad-request", on="$expand")
    elif quirk == "no-sessions":
        bmc.inject("missing", on="/sessions")
    else:
        bmc.inject(quirk)
    assert read(bmc) == truth
    assert bmc.sessions == {}
    met = bmc.struck or [target for _, target in bmc.log if "page=2" in target]
    assert bool(met) == ((generation, quirk) != (4, "no-expand")), "only iLO 4 is never asked to expand"


def test_ilo4_is_also_read_at_the_redfish_root(farm, read):
    tree = build_server("a", generation=4)
    tree["/redfish/v1"] = tree.pop("/rest/v1")
    assert read(farm.add(tree))["health"]["status"] == "OK"


def test_a_resource_that_needs_a_licence_costs_only_its_own_facts(bmc, read):
    truth = read(bmc)
    bmc.inject("forbidden", on="/PCIDevices")
    assert read(bmc) == truth | {"gpu": {"count": None, "models": None}}
    assert (bmc.logins, bmc.sessions) == (2, {})


@pytest.mark.parametrize(("fault", "on"), [("not-ready", "/Bios"), ("not-ready", "/Systems?"), ("busy", "POST")])
def test_a_bmc_that_is_not_ready_is_asked_again(fault, on, bmc, read):
    bmc.inject(fault, on=on, times=1)
    assert (read(bmc)["security"]["status"], bmc.struck) == ("OK", [fault])


def test_a_resource_that_never_gets_ready_is_unknown_and_the_rest_is_read(bmc, read):
    bmc.inject("not-ready", on="/Bios")
    facts = read(bmc, timeout=6)
    assert (facts["security"]["status"], facts["storage"]["ssd"]) == ("Unknown", 2)
    assert "ResourceNotReadyRetry" in facts["security"]["findings"][0]["message"]


@pytest.mark.parametrize("fault", ["html", "forbidden", "broken-json"])
def test_an_ilo4_whose_ribcl_fails_has_unknown_health(fault, farm, read):
    bmc = farm.add(build_server("a", generation=4))
    bmc.inject(fault, on="/ribcl")
    facts = read(bmc)
    assert (facts["health"]["status"], facts["security"]["status"]) == ("Unknown", "OK")


def test_without_proliantutils_only_ilo4_fails_and_is_told_what_to_install(farm, bmc, server_for, monkeypatch):
    monkeypatch.setitem(sys.modules, "proliantutils.ilo.ribcl", None)
    old = farm.add(build_server("old", generation=4))
    readings = read_servers([server_for(bmc), server_for(old)])
    assert list(readings.servers) == [bmc.address]
    assert readings.errors[old.address].kind == "dependency"
    assert f"{sys.executable} -m pip install proliantutils" in readings.errors[old.address].message


def test_a_fleet_is_read_in_order_with_progress(farm, server_for):
    bmcs = [farm.add(build_server(f"worker{number}")) for number in range(40)]
    progress = []
    readings = read_servers([server_for(bmc) for bmc in bmcs], workers=8, progress=lambda *step: progress.append(step))
    assert [facts["uuid"] for facts in readings.servers.values()] == [bmc.uuid for bmc in bmcs]
    assert progress == [(done, 40) for done in range(1, 41)]


def test_readings_that_overlap_leave_the_interpreter_as_it_was(farm, server_for):
    usual = sys.getswitchinterval()
    servers = [[server_for(farm.add(build_server("a"), latency=latency))] for latency in (0.02, 0.05)]
    with ThreadPoolExecutor() as pool:
        assert all(each.servers for each in pool.map(read_servers, servers))
    assert sys.getswitchinterval() == usual
