import pytest

from plugins.module_utils._bmc.fleet import read_servers
from plugins.module_utils._bmc.transport.logins import MAX_REFUSALS
from tests.lab.bmc import build_server

FAULTS = {
    "hang": ("timeout", "in time"),
    "drip": ("timeout", "in time"),
    "reset": ("unreachable", "broke"),
    "html": ("protocol", "is a web page"),
    "broken-json": ("protocol", "not valid JSON"),
    "deep-json": ("protocol", "64 levels"),
    "flood": ("protocol", "8 MiB"),
    "odd-error": ("busy", "HTTP 500"),
    "circle": ("protocol", "circle"),
    "busy": ("busy", "HTTP 503"),
}


@pytest.mark.parametrize("on", ["", "/Systems"], ids=["from the start", "after the login"])
def test_each_fault_is_named_closes_its_session_and_spares_the_others(on, farm, bmc, server_for):
    faulty = {fault: farm.add(build_server(fault)) for fault in FAULTS}
    for fault, victim in faulty.items():
        victim.inject(fault, on=on)
    readings = read_servers([server_for(bmc), *(server_for(victim, timeout=5) for victim in faulty.values())])
    assert list(readings.servers) == [bmc.address]
    for fault, (kind, hint) in FAULTS.items():
        error = readings.errors[faulty[fault].address]
        assert (error.kind, hint in error.message, faulty[fault].sessions) == (kind, True, {}), (fault, error)


def test_a_bmc_that_is_down_is_unreachable_until_it_is_back(bmc, read):
    bmc.inject("down")
    error = read(bmc)
    assert error.kind == "unreachable"
    assert "bmc_address" in error.message
    bmc.clear()
    assert read(bmc)["uuid"] == bmc.uuid


def test_a_collection_that_pages_in_a_circle_gives_no_count(bmc, read):
    bmc.inject("circle", on="/Processors")
    facts = read(bmc)
    assert (facts["cpu"]["cores"], facts["storage"]["ssd"]) == (None, 2)


def test_a_collection_with_too_many_pages_gives_no_count(farm, read):
    bmc = farm.add(build_server("a", sockets=101))
    bmc.page_size = 1
    assert read(bmc)["cpu"]["cores"] is None


@pytest.mark.parametrize("on", ["GET /redfish/v1/", "POST", "/Systems", "/ribcl"])
def test_a_redirect_to_another_host_is_not_followed(on, farm, bmc, read):
    victim = farm.add(build_server("a", generation=4 if on == "/ribcl" else 5))
    victim.inject("redirect", on=on, to=bmc.address)
    assert "leads away from this BMC" in str(read(victim))
    assert bmc.connections == 0


@pytest.mark.parametrize("prefix", ["https://", "//", "http://"])
def test_a_link_to_another_host_is_not_followed(prefix, farm, bmc, read):
    victim = farm.add(build_server("a"))
    victim.tree["/redfish/v1/systems/1"]["Bios"] = {"@odata.id": f"{prefix}{bmc.address}/redfish/v1/Systems/1/Bios"}
    victim.tree["/redfish/v1"]["Links"]["Sessions"] = {"@odata.id": f"{prefix}{bmc.address}/redfish/v1/Sessions"}
    assert read(victim)["security"]["status"] == "Unknown"
    assert bmc.connections == 0


def test_a_link_cannot_turn_the_login_into_an_action(bmc, read):
    bmc.tree["/redfish/v1"]["Links"]["Sessions"] = {"@odata.id": "/redfish/v1/Systems/1/Actions/Reset"}
    assert read(bmc)["uuid"] == bmc.uuid
    assert [path for method, path in bmc.log if method == "POST"] == ["/redfish/v1/SessionService/Sessions"]


@pytest.mark.parametrize("sessions", [True, False], ids=["session", "basic"])
def test_a_refused_login_is_never_retried(sessions, bmc, read):
    if not sessions:
        bmc.inject("missing", on="POST")
    error = read(bmc, password="wrong-secret")
    assert (error.kind, bmc.refusals, bool(bmc.struck)) == ("auth", 1, not sessions)
    assert "wrong-secret" not in error.message


def test_a_wrong_shared_password_stops_early_and_spares_other_credentials(farm, server_for):
    bmcs = [farm.add(build_server(f"worker{number}"), latency=0.02) for number in range(30)]
    wrong = [server_for(bmc, password="stale") for bmc in bmcs[:25]]
    readings = read_servers(wrong + [server_for(bmc) for bmc in bmcs[25:]])
    kinds = [error.kind for error in readings.errors.values()]
    assert sum(bmc.refusals for bmc in bmcs) == kinds.count("auth") == MAX_REFUSALS
    assert (kinds.count("auth_skipped"), len(readings.servers)) == (25 - MAX_REFUSALS, 5)


def test_a_password_that_has_worked_is_tried_everywhere(farm, server_for):
    bmcs = [farm.add(build_server(f"worker{number}"), latency=0.5 * (number < 6)) for number in range(10)]
    for bmc in bmcs[:6]:
        bmc.inject("refuse-login")
    readings = read_servers([server_for(bmc) for bmc in bmcs])
    assert [error.kind for error in readings.errors.values()] == ["auth"] * 6
    assert len(readings.servers) == 4


def test_logins_that_hang_do_not_starve_the_rest(farm, server_for):
    hung = [farm.add(build_server(f"hung{number}")) for number in range(2 * MAX_REFUSALS)]
    for bmc in hung:
        bmc.inject("hang", on="POST")
    late = farm.add(build_server("late"), latency=0.1)
    readings = read_servers([*(server_for(bmc, timeout=2) for bmc in hung), server_for(late)])
    assert list(readings.servers) == [late.address]
    assert {error.kind for error in readings.errors.values()} == {"timeout"}
