"""Supplies, fans and their redundancy, on captures with one thing broken."""

import pytest

from tests.lab.bmc import build_server
from tests.lab.bmc.trees import load_capture, of_kind
from tests.unit.bmc.support import SYSTEM, aggregates, outcome, read

CHASSIS = "/redfish/v1/chassis/1"
DELL = "/redfish/v1/chassis/system.embedded.1"
CRITICAL = {"Health": "Critical", "State": "Enabled"}
ABSENT = {"Health": "Warning", "State": "Absent"}
LOST = "power Warning: power supply redundancy (lost)"


def test_a_dead_supply_is_named_with_all_that_a_ticket_needs():
    tree = load_capture("ilo5-dl360-gen10plus")
    supply = tree[f"{CHASSIS}/power"]["PowerSupplies"][1]
    supply["Status"] = tree[SYSTEM]["Status"] = aggregates(tree)["PowerSupplies"]["Status"] = CRITICAL
    aggregates(tree)["PowerSupplyRedundancy"] = "FailedRedundant"
    health = read(tree)["health"]
    assert (health["status"], health["components"]["power"]) == ("Degraded", "Critical")
    assert health["findings"] == [
        {
            "component": "power",
            "status": "Critical",
            "part": "power supply in bay 2",
            "message": "power Critical: power supply in bay 2 (spare part 866793-001)",
            "location": "bay 2",
            "model": supply["Model"],
            "part_number": None,
            "spare_part_number": "866793-001",
            "serial": supply["SerialNumber"],
        }
    ]
    assert outcome(tree, health_components="fans,storage,system") == ("OK", [])


@pytest.mark.parametrize("views", [["Power"], ["PowerSubsystem"], ["Power", "PowerSubsystem"]], ids=str)
def test_a_supply_in_warning_counts_once_wherever_it_is_listed(views):
    tree = load_capture("dell-r750")
    tree[f"{DELL}/power"]["PowerSupplies"][0]["Status"]["Health"] = "Warning"
    tree[f"{DELL}/powersubsystem/powersupplies/psu.slot.1"]["Status"]["Health"] = "Warning"
    for view in {"Power", "PowerSubsystem"} - set(views):
        del tree[DELL][view]
    assert outcome(tree) == ("Degraded", ["power Warning: PS1 (spare part 07GN3CA02)"])


def test_a_supply_without_input_is_a_fault_even_if_it_is_sound():
    tree = load_capture("dell-r750")
    tree[f"{DELL}/powersubsystem/powersupplies/psu.slot.1"]["LineInputStatus"] = "LossOfInput"
    assert outcome(tree) == ("Degraded", ["power Warning: PS1 (no input power, spare part 07GN3CA02)"])


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        ({"State": "Enabled", "Health": "Warning"}, [LOST]),
        ({"State": "Degraded", "Health": "OK"}, [LOST]),
        ({"State": "Disabled", "Health": "Warning"}, []),
        ({"State": "Enabled", "Health": None}, []),
    ],
    ids=str,
)
@pytest.mark.parametrize(("path", "key"), [("power", "Redundancy"), ("powersubsystem", "PowerSupplyRedundancy")])
def test_redundancy_counts_where_it_is_set_up(path, key, status, expected):
    tree = load_capture("dell-r750")
    tree[f"{DELL}/{path}"][key] = [{"Status": status}]
    assert outcome(tree) == ("Degraded" if expected else "OK", expected)


@pytest.mark.parametrize(
    ("name", "power"),
    [
        *((name, "OK") for name in ("ilo7-alletra4220-gen12", "ilo5-xl675d-a100", "ilo6-dl380a-gen11")),
        *((name, "OK") for name in ("dell-r750", "supermicro-821ge", "nvidia-dgx-h100")),
        ("dmtf-rackmount1", "Warning"),
        ("nvidia-gb200", None),
    ],
)
def test_the_power_of_the_captures(name, power):
    assert read(load_capture(name))["health"]["components"]["power"] == power


def test_an_empty_bay_is_no_fault_with_or_without_ilos_summary():
    tree = load_capture("ilo7-alletra4220-gen12")
    assert outcome(tree) == ("OK", [])
    del tree[SYSTEM]["Oem"]["Hpe"]["AggregateHealthStatus"]
    assert read(tree)["health"]["components"]["power"] == "OK"


@pytest.mark.parametrize(
    ("name", "state", "expected"),
    [
        ("ilo5-dl360-gen10plus", "FailedRedundant", [LOST]),
        ("ilo5-dl360-gen10plus", "NonRedundant", [LOST]),
        ("ilo5-dl360-gen10plus", "Unknown", []),
        ("ilo7-alletra4220-gen12", "NonRedundant", []),
    ],
)
def test_only_an_ilo_with_a_second_supply_has_redundancy_to_lose(name, state, expected):
    tree = load_capture(name)
    aggregates(tree)["PowerSupplyRedundancy"] = state
    assert outcome(tree) == ("Degraded" if expected else "OK", expected)


def test_a_pulled_supply_is_named_by_its_empty_bay():
    tree = load_capture("ilo5-dl360-gen10plus")
    aggregates(tree)["PowerSupplyRedundancy"] = "NonRedundant"
    tree[f"{CHASSIS}/power"]["PowerSupplies"][1]["Status"] = ABSENT
    tree[f"{CHASSIS}/power"]["Redundancy"][0]["Status"]["Health"] = "Warning"
    assert outcome(tree)[1] == ["power Warning: power supply redundancy (lost; not fitted: power supply in bay 2)"]


@pytest.mark.parametrize(
    ("redundancy", "fitted", "expected"),
    [("Not Redundant", 2, [LOST]), ("Not Redundant", 1, []), ("Failed", 1, [LOST])],
)
def test_ilo4s_redundancy(redundancy, fitted, expected):
    tree = build_server("a", generation=4)
    health = tree["/ribcl"]["GET_EMBEDDED_HEALTH_DATA"]
    health["HEALTH_AT_A_GLANCE"]["POWER_SUPPLIES"] = [{"STATUS": "OK"}, {"REDUNDANCY": redundancy}]
    health["POWER_SUPPLIES"]["SMART_STORAGE_BATTERY"] = {"STATUS": {"VALUE": "OK"}}
    for supply in health["POWER_SUPPLIES"]["SUPPLY"][fitted:]:
        supply.update(PRESENT={"VALUE": "No"}, STATUS={"VALUE": "Unknown"})
    assert outcome(tree)[1] == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ({"error": {"code": "Base.1.1.InternalError"}}, "Unknown"),
        ({"error": {"code": "Base.1.1.ResourceMissingAtURI"}}, "OK"),
        ({"@odata.type": "#Power.Power"}, "OK"),
        (None, "OK"),
    ],
    ids=["broken", "missing with a 200", "hollow", "404"],
)
def test_supplies_that_cannot_be_read_are_unknown_unless_the_bmc_has_none(reply, expected):
    tree = build_server("a", generation=None)
    tree[f"{CHASSIS}/power"] = reply
    assert outcome(tree)[0] == expected


def test_a_pulled_fan_shows_only_in_the_redundancy():
    tree = load_capture("dell-r750")
    tree[f"{DELL}/thermal"]["Fans"][1]["Status"] = {"State": "Absent"}
    assert outcome(tree) == ("OK", [])
    tree[f"{DELL}/thermal"]["Redundancy"][0]["Status"] = CRITICAL
    assert outcome(tree) == ("Degraded", ["fans Critical: fan redundancy (lost; not fitted: System Board Fan2A)"])


def test_the_newer_resource_has_fan_redundancy_too():
    tree = load_capture("dell-r750")
    of_kind(tree, "ThermalSubsystem")[0]["FanRedundancy"][0]["Status"] = CRITICAL
    assert outcome(tree) == ("Degraded", ["fans Critical: fan redundancy (lost)"])


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ({"LiquidCooling": {"Status": {"Health": "Critical"}}}, ["fans Critical: liquid cooling"]),
        ({"LiquidCooling": {"Status": ABSENT}}, []),
        ({"LiquidCoolingRedundancy": "FailedRedundant"}, ["fans Warning: liquid cooling redundancy (lost)"]),
        ({"FanRedundancy": "FailedRedundant"}, ["fans Warning: fan redundancy (lost)"]),
        ({"FanRedundancy": "NonRedundant"}, []),
    ],
    ids=str,
)
def test_ilos_other_cooling_counts_under_fans(entries, expected):
    tree = load_capture("ilo7-dl360-gen12")
    aggregates(tree).update(entries)
    assert outcome(tree) == ("Degraded" if expected else "OK", expected)


def test_a_failed_pump_is_named():
    tree = load_capture("ilo7-dl360-gen12")
    aggregates(tree)["LiquidCooling"] = {"Status": CRITICAL}
    tree[f"{CHASSIS}/thermalsubsystem/pumps"] = {"Members": [{"Name": "Pump 2", "Status": CRITICAL}]}
    assert outcome(tree) == ("Degraded", ["fans Critical: Pump 2"])


@pytest.mark.parametrize(("path", "key"), [("thermal", "Fans"), ("power", "PowerSupplies")])
def test_a_part_that_is_out_of_service_in_one_view_is_not_excused_by_the_other(path, key):
    tree = load_capture("dell-r750")
    tree[f"{DELL}/{path}"][key][1]["Status"] = {"State": "UnavailableOffline", "Health": None}
    assert outcome(tree)[0] == "Unknown"


def test_lost_redundancy_is_named_beside_a_lesser_fault_in_the_other_view():
    tree = load_capture("dell-r750")
    tree[f"{DELL}/power"]["Redundancy"] = [{"Status": CRITICAL}]
    tree[f"{DELL}/powersubsystem/powersupplies/psu.slot.2"]["Status"]["Health"] = "Warning"
    assert outcome(tree)[1] == [
        "power Warning: PS2 (spare part 07GN3CA02)",
        "power Critical: power supply redundancy (lost)",
    ]


def test_a_single_supply_in_a_group_that_is_not_set_up_has_nothing_to_lose():
    tree = load_capture("ilo7-alletra4220-gen12")
    aggregates(tree)["PowerSupplyRedundancy"] = "NonRedundant"
    tree[f"{CHASSIS}/power"]["Redundancy"] = [{"Status": {"State": "Disabled", "Health": "OK"}}]
    assert outcome(tree) == ("OK", [])


@pytest.mark.parametrize("summary", [{"Health": "OK"}, {"Health": "Unknown"}, None], ids=str)
def test_the_supplies_are_read_when_ilos_summary_does_not_explain_its_system(summary):
    tree = load_capture("ilo6-dl380a-gen11")
    del aggregates(tree)["PowerSupplies"], aggregates(tree)["Fans"]
    aggregates(tree).update({"PowerSupplies": {"Status": summary}} if summary else {})
    assert outcome(tree) == ("OK", [])
    tree[SYSTEM]["Status"]["Health"] = tree[f"{CHASSIS}/power"]["PowerSupplies"][0]["Status"]["Health"] = "Warning"
    assert outcome(tree)[1] == ["power Warning: power supply in bay 1 (spare part P47163-001)"]
    aggregates(tree)["LiquidCooling"] = {"Status": CRITICAL}
    assert "fans Critical: liquid cooling" in outcome(tree)[1]
