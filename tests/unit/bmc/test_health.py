import pytest

from tests.lab.bmc import build_server
from tests.lab.bmc.parts import PARTS, with_failures
from tests.lab.bmc.trees import system_of
from tests.unit.bmc.support import SYSTEM, aggregates, messages, read

GENERATIONS = [4, 5, 6, 7, None]


@pytest.mark.parametrize("generation", GENERATIONS)
def test_a_sound_server_without_a_battery_is_ok(generation):
    health = read(build_server("a", generation=generation))["health"]
    assert (health["status"], health["findings"], health["components"]["battery"]) == ("OK", [], None)


@pytest.mark.parametrize("generation", [5, 6, 7, None])
@pytest.mark.parametrize(
    ("part", "message"),
    [
        ("fan", "fans Critical: Fan 1"),
        ("temperature", "temperatures Critical: Inlet Ambient"),
        ("cpu", "processors Critical: Proc 1"),
        ("dimm", "memory Critical: PROC 1 DIMM 1"),
        ("port", "network Critical: Port 1"),
        ("disk", "storage Critical: drive in box 1 bay 1"),
    ],
)
def test_a_finding_names_the_failed_part_once(generation, part, message):
    health = read(with_failures(build_server("a", generation=generation), {part: "Critical"}))["health"]
    assert (health["status"], messages(health)) == ("Degraded", [message])


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ("fan", "fans Warning: Fan 1"),
        ("dimm", "memory Warning: CPU 1 DIMM 1"),
        ("port", "network Warning: Port 1"),
        ("disk", "storage Warning: drive in port 1i box 1 bay 1"),
        ("battery", "battery Warning"),
        ("supply", "power Warning: Power Supply 1 (spare part 800100-001)"),
    ],
)
def test_ilo4_names_the_failed_part(part, message):
    assert messages(read(with_failures(build_server("a", generation=4), {part: "Warning"}))["health"]) == [message]


@pytest.mark.parametrize("generation", [4, 5])
def test_a_server_whose_parts_have_all_failed_is_degraded(generation):
    health = read(with_failures(build_server("a", generation=generation), dict.fromkeys(PARTS, "Critical")))["health"]
    assert (health["status"], set(health["components"].values())) == ("Degraded", {"Critical"})


def test_a_component_that_was_not_chosen_is_reported_but_not_judged():
    health = read(with_failures(build_server("a"), {"port": "Warning"}), health_components="fans,storage")["health"]
    assert (health["status"], health["components"]["network"]) == ("OK", "Warning")


def test_choosing_only_what_is_absent_is_not_ok():
    health = read(build_server("a"), health_components=["battery"])["health"]
    assert (health["status"], messages(health)) == ("Unknown", ["this BMC monitors none of: battery"])


@pytest.mark.parametrize(
    ("key", "status", "expected"),
    [
        ("Network", {"Health": "Unknown"}, "OK"),
        ("SmartStorageBattery", {"Health": "Critical", "State": "Absent"}, "OK"),
        ("Storage", {"Health": "Unknown"}, "Unknown"),
        ("Fans", {"Health": None}, "Unknown"),
    ],
)
def test_what_is_not_monitored_differs_from_what_is_unreadable(key, status, expected):
    tree = build_server("a")
    aggregates(tree)[key] = {"Status": status}
    assert read(tree)["health"]["status"] == expected


def test_a_fault_outweighs_a_gap_and_both_are_told():
    tree = with_failures(build_server("a", generation=None), {"dimm": "Warning"})
    del tree[f"{SYSTEM}/storage"]
    health = read(tree)["health"]
    assert health["status"] == "Degraded"
    assert [(item["component"], item["status"]) for item in health["findings"]] == [
        ("memory", "Warning"),
        ("storage", "Unknown"),
    ]


@pytest.mark.parametrize(
    ("failures", "expected"), [({}, "OK"), ({"fan": "Warning"}, "Degraded"), ({"bios": "Warning"}, "Unknown")]
)
def test_an_ilo_without_a_summary_is_judged_by_its_parts(failures, expected):
    tree = with_failures(build_server("a"), failures)
    del tree[SYSTEM]["Oem"]["Hpe"]["AggregateHealthStatus"]
    assert read(tree)["health"]["status"] == expected


@pytest.mark.parametrize(("failures", "expected"), [({}, "OK"), ({"fan": "Warning"}, "Degraded")])
def test_a_dimm_without_status_and_a_drive_without_health_leave_the_rest_to_be_judged(failures, expected):
    tree = with_failures(build_server("a", generation=None), failures)
    del tree[f"{SYSTEM}/memory/1"]["Status"]
    tree[f"{SYSTEM}/storage/1/drives/1"]["Status"]["Health"] = None
    facts = read(tree)
    assert (facts["health"]["status"], facts["storage"]["ssd"]) == (expected, 2)


def test_an_absent_part_carries_any_health_at_all():
    tree = build_server("a", generation=None)
    tree[f"{SYSTEM}/memory/1"]["Status"] = {"State": "Absent", "Health": "Critical"}
    assert read(tree)["health"]["status"] == "OK"


@pytest.mark.parametrize("generation", GENERATIONS)
def test_a_powered_off_server_is_unknown_and_has_no_count_of_drives(generation):
    facts = read(with_failures(build_server("a", generation=generation, powered=False), {"fan": "Critical"}))
    assert (facts["health"]["status"], messages(facts["health"])) == ("Unknown", ["the server is powered off"])
    assert {*facts["storage"].values(), *facts["gpu"].values(), *facts["health"]["components"].values()} == {None}


@pytest.mark.parametrize(("state", "expected"), [("InPostDiscoveryComplete", ("OK", 2)), ("InPost", ("Unknown", None))])
def test_only_early_post_states_hide_the_devices(state, expected):
    tree = build_server("a")
    tree[SYSTEM]["Oem"]["Hpe"]["PostState"] = state
    facts = read(tree)
    assert (facts["health"]["status"], facts["storage"]["ssd"]) == expected


def test_fans_and_temperatures_are_found_without_the_thermal_resource():
    tree = build_server("a", generation=None)
    base, warning = "/redfish/v1/chassis/1", {"Health": "Warning"}
    tree[base] = {"ThermalSubsystem": {"@odata.id": f"{base}/ts"}, "Sensors": {"@odata.id": f"{base}/sensors"}}
    tree[f"{base}/ts"] = {"Fans": {"@odata.id": f"{base}/ts/fans"}}
    tree[f"{base}/ts/fans"] = {"Members": [{"Name": "Fan 9", "Status": warning}]}
    tree[f"{base}/sensors"] = {"Members": [{"@odata.id": f"{base}/sensors/{name}"} for name in ("temp_1", "volt_1")]}
    tree[f"{base}/sensors/temp_1"] = {"Name": "Inlet", "ReadingType": "Temperature", "Status": warning}
    tree[f"{base}/sensors/volt_1"] = {"Name": "12V", "ReadingType": "Voltage", "Status": warning}
    for expand in (True, False):
        health = read(tree, serving={"expand": expand})["health"]
        assert messages(health) == ["fans Warning: Fan 9", "temperatures Warning: Inlet"]


def test_fans_are_found_on_a_chassis_that_the_system_does_not_link_to():
    tree = with_failures(build_server("a", generation=None), {"fan": "Warning"})
    tree[SYSTEM]["Links"]["Chassis"] = []
    tree["/redfish/v1"]["Chassis"] = {"@odata.id": "/redfish/v1/Chassis"}
    tree["/redfish/v1/chassis"] = {"Members": [{"@odata.id": "/redfish/v1/Chassis/1"}]}
    assert messages(read(tree)["health"]) == ["fans Warning: Fan 1"]


@pytest.mark.parametrize("reply", [{}, {"error": {"code": "Base.1.1.GeneralError"}}])
def test_a_part_whose_reply_is_empty_or_an_error_is_unreadable(reply):
    tree = build_server("a", generation=None)
    tree[f"{SYSTEM}/storage/1/drives/1"] = reply
    assert read(tree)["health"]["status"] == "Unknown"


def discovering(tree, **states):
    oem = system_of(tree)["Oem"]
    (oem.get("Hpe") or oem["Hp"]).setdefault("DeviceDiscoveryComplete", {}).update(states)
    return tree


@pytest.mark.parametrize("generation", [4, 5, 6, 7])
@pytest.mark.parametrize("state", ["Busy", "DataIncomplete", "Initial", "vAuxDeviceDiscoveryComplete", None])
def test_devices_are_unknown_until_ilo_has_discovered_them(generation, state):
    facts = read(discovering(build_server("a", generation=generation, gpus=1), DeviceDiscovery=state))
    assert {*facts["storage"].values(), *facts["gpu"].values()} == {None}
    assert (facts["health"]["status"], facts["cpu"]["cores"]) == ("Unknown", 32)
    assert [finding["component"] for finding in facts["health"]["findings"]] == ["network", "storage"]


@pytest.mark.parametrize("state", ["Busy", "Initial", "Cached", "PendingSoftwareRAID"])
def test_an_unfinished_smart_array_discovery_hides_only_storage(state):
    facts = read(discovering(build_server("a", gpus=1), SmartArrayDiscovery=state))
    assert (set(facts["storage"].values()), facts["gpu"]["count"]) == ({None}, 1)
    assert messages(facts["health"]) == [
        f"storage Unknown: iLO has not finished discovering devices (SmartArrayDiscovery is {state})"
    ]


def test_a_fault_stands_during_discovery():
    tree = discovering(with_failures(build_server("a"), {"disk": "Critical"}), DeviceDiscovery="Busy")
    health = read(tree)["health"]
    assert (health["status"], health["components"]["storage"]) == ("Degraded", "Critical")


def test_the_agents_discovery_and_the_firmware_inventory_hide_nothing():
    facts = read(discovering(build_server("a"), AMSDeviceDiscovery="Busy", ServerFirmwareInventoryComplete=False))
    assert (facts["health"]["status"], facts["storage"]["ssd"], facts["gpu"]["count"]) == ("OK", 2, 0)


def parts_of(tree, component):
    if component in ("fans", "temperatures"):
        parts = tree["/redfish/v1/chassis/1/thermal"][component.title()]
    else:
        base = f"{SYSTEM}/{'ethernetinterfaces' if component == 'network' else component}/"
        parts = [resource for path, resource in tree.items() if path.startswith(base) and "Status" in resource]
        parts += [controller for storage in parts for controller in storage.get("StorageControllers", ())]
    assert parts
    return parts


SILENT = [{"State": "Enabled"}, {"State": None, "Health": None}, {}, None]


@pytest.mark.parametrize("component", ["fans", "temperatures", "network", "storage"])
@pytest.mark.parametrize(
    ("status", "system"),
    [
        ({"State": "Enabled", "Health": None}, "OK"),
        *((status, None) for status in SILENT),
    ],
    ids=str,
)
def test_parts_that_fail_to_report_or_that_no_system_verdict_covers_are_unknown(component, status, system):
    tree = build_server("a", generation=None)
    tree[SYSTEM]["Status"]["Health"] = system
    for part in parts_of(tree, component):
        part["Status"] = status
    health = read(tree)["health"]
    assert health["status"] == "Unknown"
    assert messages(health)[0] == f"{component} Unknown: none of its parts reports a health"


@pytest.mark.parametrize("component", ["fans", "temperatures", "network", "storage", "memory", "processors"])
@pytest.mark.parametrize("status", SILENT, ids=str)
def test_parts_that_never_report_are_not_monitored_on_a_sound_system(component, status):
    tree = build_server("a", generation=None)
    for part in parts_of(tree, component):
        part["Status"] = status
    health = read(tree)["health"]
    assert (health["status"], health["findings"], health["components"][component]) == ("OK", [], None)


@pytest.mark.parametrize("component", ["fans", "temperatures", "network", "storage"])
def test_a_component_whose_parts_are_all_absent_does_not_count(component):
    tree = build_server("a", generation=None)
    for part in parts_of(tree, component):
        part["Status"] = {"State": "Absent", "Health": None}
    assert read(tree)["health"]["status"] == "OK"


def test_ports_that_ilo_leaves_blank_are_not_monitored():
    tree = build_server("a")
    del aggregates(tree)["Network"]
    for port in parts_of(tree, "network"):
        port["Status"] = {"State": None, "Health": None}
    assert read(tree)["health"]["status"] == "OK"


@pytest.mark.parametrize(
    ("component", "expected"),
    [("fans", "Unknown"), ("processors", "Unknown"), ("memory", "Unknown"), ("temperatures", "OK"), ("network", "OK")],
)
def test_only_a_sensor_or_a_port_may_be_offline_without_a_health(component, expected):
    tree = build_server("a", generation=None)
    parts_of(tree, "temperatures").append({"Name": "Exhaust", "Status": {"Health": "OK"}})
    parts_of(tree, component)[0]["Status"] = {"State": "UnavailableOffline", "Health": None}
    assert read(tree)["health"]["status"] == expected


@pytest.mark.parametrize("state", ["UnavailableOffline", "Quiesced", "Degraded"])
def test_a_drive_that_is_out_of_service_without_a_health_is_not_ok(state):
    tree = build_server("a", generation=None)
    tree[f"{SYSTEM}/storage/1/drives/1"]["Status"] = {"State": state, "Health": None}
    health = read(tree)["health"]
    assert health["status"] == "Unknown"
    assert messages(health) == [f"storage Unknown: drive in box 1 bay 1 is {state}, and reports no health"]
