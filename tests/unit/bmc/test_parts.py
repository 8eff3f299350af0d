"""Drives, cards and the system's own verdict, on captures with one thing broken."""

import pytest

from tests.lab.bmc import build_server
from tests.lab.bmc.parts import with_failures
from tests.lab.bmc.trees import key_of, load_capture, of_kind, system_of
from tests.unit.bmc.support import SYSTEM, aggregates, outcome, read

DELL = "/redfish/v1/systems/system.embedded.1"
DELL_CHASSIS = "/redfish/v1/chassis/system.embedded.1"
DELL_DRIVE = f"{DELL}/storage/cpu.1/drives/disk.bay.0:enclosure.internal.0-1"
CRITICAL = {"Health": "Critical", "State": "Enabled"}
UNEXPLAINED = "no component says why; read the BMC's event log"


def only_finding(tree):
    assert outcome(tree)[0] == "Degraded"
    [finding] = read(tree)["health"]["findings"]
    return finding


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"FailurePredicted": True}, "failure predicted"),
        ({"FailurePredicted": True, "MediaType": None, "CapacityBytes": 0}, "failure predicted"),
        ({"PredictedMediaLifeLeftPercent": 5}, "5% of its life left"),
        ({"PredictedMediaLifeLeftPercent": 0.0, "MediaType": None}, "0% of its life left"),
    ],
    ids=str,
)
def test_a_drive_that_is_about_to_fail_is_a_warning_unless_it_is_disabled(changes, reason):
    tree = load_capture("dell-r750")
    drive = tree[DELL_DRIVE]
    drive.update(changes)
    assert only_finding(tree) == {
        "component": "storage",
        "status": "Warning",
        "part": f"drive {drive['Name']}",
        "message": f"storage Warning: drive {drive['Name']} ({reason}, part {drive['PartNumber']})",
        "location": "slot 0",
        "model": drive["Model"],
        "part_number": drive["PartNumber"],
        "spare_part_number": None,
        "serial": drive["SerialNumber"],
    }
    drive["Status"]["State"] = "Disabled"
    assert outcome(tree) == ("OK", [])


@pytest.mark.parametrize(("media", "protocol", "left"), [("SSD", "SAS", 6), ("SSD", "SAS", None), ("HDD", "SAS", 0)])
def test_only_an_ssd_wears_out(media, protocol, left):
    tree = load_capture("dell-r750")
    tree[DELL_DRIVE].update(MediaType=media, Protocol=protocol, PredictedMediaLifeLeftPercent=left)
    assert outcome(tree) == ("OK", [])


@pytest.mark.parametrize("generation", [4, 5])
@pytest.mark.parametrize(("used", "expected"), [(94, []), (95, ["5% of its life left"])])
def test_smart_storage_counts_wear_upwards_and_ilos_summary_does_not_hide_it(generation, used, expected):
    tree = build_server("a", generation=generation)
    drive = next(resource for resource in tree.values() if resource.get("Location") == "1I:1:2")
    drive["SSDEnduranceUtilizationPercentage"] = used
    assert outcome(tree)[1] == [f"storage Warning: drive in box 1 bay 2 ({reason})" for reason in expected]


def test_a_drive_in_both_of_ilo5s_lists_is_one_finding_with_what_each_knows():
    finding = only_finding(with_failures(build_server("a"), {"disk": "Critical"}))
    assert (finding["location"], finding["model"], finding["serial"][-2:]) == ("box 1 bay 1", "LAB-SATA-SSD", "D1")


def test_an_nvme_drive_is_not_named_again_as_its_own_controller():
    findings = read(load_capture("ilo5-dl385-gen10plusv2"))["health"]["findings"]
    assert [finding["part"] for finding in findings if finding["serial"]] == ["drive in box 2 bay 5"]


def test_a_controller_that_is_only_in_the_controllers_collection():
    tree = load_capture("dell-r750")
    controller = of_kind(tree, "StorageController")[0]
    controller["Status"] = CRITICAL
    assert only_finding(tree)["message"] == f"storage Critical: controller {controller['Model']}"


def test_a_network_card_is_named_even_where_every_card_has_the_same_name():
    tree = load_capture("dell-r750")
    card = tree[f"{DELL_CHASSIS}/networkadapters/nic.slot.5"]
    card["Status"] = CRITICAL
    finding = only_finding(tree)
    assert (finding["component"], finding["status"]) == ("network", "Critical")
    assert finding["part"] == f"{card['Model']} with Id NIC.Slot.5"
    assert (finding["part_number"], finding["serial"]) == (card["PartNumber"].strip(), card["SerialNumber"].strip())


@pytest.mark.parametrize("lists", [[DELL], [DELL_CHASSIS], [DELL, DELL_CHASSIS]], ids=["system", "chassis", "both"])
@pytest.mark.parametrize(
    ("device", "component"), [("49-0", "network"), ("228-0", "storage"), ("23-0", "processors"), ("0-28", "system")]
)
def test_a_pcie_device_counts_once_under_the_component_of_its_class(device, component, lists):
    tree = load_capture("dell-r750")
    for base in lists:
        tree[f"{base}/pciedevices/{device}"]["Status"] = {"Health": "Warning"}
    finding = only_finding(tree)
    assert (finding["component"], finding["status"]) == (component, "Warning")
    assert finding["part"].startswith(tree[f"{DELL}/pciedevices/{device}"]["Name"])


def test_a_card_that_is_also_a_pcie_device_is_one_finding():
    tree = load_capture("supermicro-821ge")
    card = of_kind(tree, "NetworkAdapter")[0]
    [device] = [each for each in of_kind(tree, "PCIeDevice") if each.get("SerialNumber") == card["SerialNumber"]]
    card["Status"] = device["Status"] = CRITICAL
    assert only_finding(tree)["serial"] == card["SerialNumber"]


def test_an_ilo_that_is_critical_for_a_card_names_it():
    tree = load_capture("ilo6-dl380a-gen11")
    gpu = next(device for device in of_kind(tree, "PCIeDevice") if "NVIDIA" in device["Name"])
    tree[SYSTEM]["Status"] = gpu["Status"] = CRITICAL
    assert only_finding(tree)["serial"] == gpu["SerialNumber"]


@pytest.mark.parametrize(("reply", "expected"), [(None, "OK"), ({"Members": 7}, "Unknown")], ids=["404", "garbled"])
@pytest.mark.parametrize(
    "path",
    [f"{DELL_CHASSIS}/networkadapters", f"{DELL_CHASSIS}/pciedevices", f"{DELL}/storage/ahci.embedded.1-1/controllers"],
)
def test_a_further_list_may_be_missing_but_not_broken(path, reply, expected):
    tree = load_capture("dell-r750")
    assert tree.pop(path)
    assert outcome(tree | {path: reply})[0] == expected


def test_ilo_names_a_dimm_by_hpes_own_number_and_a_battery_by_its_spare():
    tree = load_capture("ilo5-dl360-gen10plus")
    aggregates(tree).update(Memory={"Status": CRITICAL}, SmartStorageBattery={"Status": CRITICAL})
    tree[f"{SYSTEM}/memory/proc1dimm1"]["Status"] = CRITICAL
    tree[f"{SYSTEM}/memory/proc1dimm1"]["Oem"]["Hpe"]["DIMMStatus"] = "MapOutError"
    tree["/redfish/v1/chassis/1"]["Oem"]["Hpe"]["SmartStorageBattery"][0]["Status"] = CRITICAL
    assert outcome(tree)[1] == [
        "battery Critical: HPE Smart Stor Hybridcap (spare part P07473-001)",
        "memory Critical: PROC 1 DIMM 1 (MapOutError, part P11443-091)",
    ]


@pytest.mark.parametrize("name", ["dell-r750", "ilo6-dl380a-gen11", "supermicro-821ge"])
@pytest.mark.parametrize("key", ["Health", "HealthRollup"])
@pytest.mark.parametrize(("health", "status"), [("Critical", "Degraded"), ("Warning", "OK")])
def test_a_system_fault_that_no_component_explains(name, key, health, status):
    tree = load_capture(name)
    system_of(tree)["Status"][key] = health
    assert outcome(tree) == (status, [f"system {health}: {UNEXPLAINED}"])
    assert read(tree)["health"]["components"]["system"] == health
    assert outcome(tree, health_components="fans,storage") == ("OK", [])


def test_a_lesser_fault_does_not_explain_a_critical_system():
    tree = with_failures(build_server("a"), {"port": "Warning"})
    tree[SYSTEM]["Status"] = CRITICAL
    assert outcome(tree, health_components="fans,system") == ("Degraded", [f"system Critical: {UNEXPLAINED}"])


def test_a_component_that_is_left_out_still_explains_the_system_unless_that_is_chosen_alone():
    tree = with_failures(build_server("a"), {"disk": "Critical"})
    assert outcome(tree, health_components="fans,system") == ("OK", [])
    assert outcome(tree, health_components="system")[0] == "Degraded"
    assert outcome(build_server("a"), health_components="system") == ("OK", [])


def test_a_gpu_baseboard_is_part_of_the_system():
    tree = load_capture("nvidia-dgx-h100")
    tree["/redfish/v1/systems/hgx_baseboard_0"]["Status"] = CRITICAL
    assert outcome(tree) == ("Degraded", [f"system Critical: {UNEXPLAINED}"])


def test_the_systems_word_alone_is_not_enough():
    tree = load_capture("openbmc-stock")
    system_of(tree).update(PowerState="On", Status={"Health": "OK", "State": "Enabled"})
    assert outcome(tree)[0] == "Unknown"


@pytest.mark.parametrize(
    ("stage", "status"),
    [
        *((f"{stage}InitializationStarted", "Unknown") for stage in ("PrimaryProcessor", "Bus", "Memory")),
        ("PCIResourceConfigStarted", "Unknown"),
        *((stage, "OK") for stage in ("SystemHardwareInitializationComplete", "OSRunning", "None", "OEM")),
    ],
)
def test_a_server_early_in_its_boot_is_unknown(stage, status):
    tree = load_capture("supermicro-821ge")
    tree[SYSTEM]["BootProgress"]["LastState"] = stage
    facts = read(tree)
    assert (facts["health"]["status"], facts["gpu"]["count"]) == (status, 8 if status == "OK" else None)


@pytest.mark.parametrize("name", ["dell-r750", "supermicro-821ge"])
def test_ports_without_a_status_are_not_monitored(name):
    tree = load_capture(name)
    for part in of_kind(tree, "EthernetInterface") + of_kind(tree, "NetworkAdapter"):
        part.pop("Status", None)
    assert outcome(tree) == ("OK", [])


def test_the_dgx_is_judged_by_its_simple_storage():
    tree = load_capture("nvidia-dgx-h100")
    assert outcome(tree) == ("OK", [])
    tree["/redfish/v1/systems/dgx/simplestorage/0"]["Devices"][0]["Status"] = CRITICAL
    assert outcome(tree) == ("Degraded", ["storage Critical: NVMe_Device0_NSID1"])


def test_the_gb200_is_ok_without_a_health_on_its_storage():
    tree = load_capture("nvidia-gb200")
    tree["/redfish/v1/systems/system_0/storage/1"]["Status"] = {"State": "Enabled"}
    assert outcome(tree) == ("OK", [])
    tree["/redfish/v1/systems/system_0"]["Status"]["Health"] = "Warning"
    assert outcome(tree) == ("OK", [f"system Warning: {UNEXPLAINED}"])


def test_dells_board_controllers_never_have_a_health():
    tree = load_capture("dell-r750")
    collection = tree[f"{DELL}/storage"]
    collection["Members"] = [link for link in collection["Members"] if "ahci" in key_of(link["@odata.id"])]
    collection["Members@odata.count"] = 2
    del tree[DELL]["SimpleStorage"]
    assert outcome(tree) == ("OK", [])


@pytest.mark.parametrize(
    ("dimm", "expected"),
    [
        ("Good, In Use", ("OK", [])),
        ("Degraded", ("Degraded", ["memory Warning: CPU 1 DIMM 2"])),
        ("Other", ("Unknown", ["memory Unknown: iLO reports MEMORY as Other"])),
    ],
)
def test_ilo4s_summary_other_leaves_it_to_the_parts(dimm, expected):
    tree = build_server("a", generation=4)
    health = tree["/ribcl"]["GET_EMBEDDED_HEALTH_DATA"]
    health["HEALTH_AT_A_GLANCE"]["MEMORY"] = {"STATUS": "Other"}
    health["MEMORY"]["MEMORY_DETAILS"]["CPU_1"] += [
        {"SOCKET": {"VALUE": "2"}, "STATUS": {"VALUE": dimm}},
        {"SOCKET": {"VALUE": "3"}, "STATUS": {"VALUE": "Not Present"}},
    ]
    assert outcome(tree) == expected


def test_a_failed_drive_counts_even_if_ilos_summary_has_missed_it():
    tree = load_capture("ilo6-dl380a-gen11")
    tree["/redfish/v1/chassis/de00a000/drives/2"]["Status"] = CRITICAL
    assert outcome(tree) == ("Degraded", ["storage Critical: drive in box 1 bay 4"])


def test_a_dell_drive_is_not_named_again_as_a_pcie_device():
    tree = load_capture("dell-r750")
    tree[DELL_DRIVE]["Status"] = tree[f"{DELL}/pciedevices/228-0"]["Status"] = CRITICAL
    assert only_finding(tree)["part"].startswith("drive")


@pytest.mark.parametrize(
    ("name", "paths", "component"),
    [
        ("nvidia-gb200", ["chassis/io_board_0/networkadapters/io_board_0_cx7_0"], "network"),
        ("nvidia-dgx-h100", ["systems/hgx_baseboard_0/memory/gpu_sxm_1_dram_0"], "memory"),
        ("nvidia-dgx-h100", ["chassis/hgx_nvswitch_0/pciedevices/nvswitch_0", "systems/hgx_baseboard_0"], "system"),
    ],
)
def test_a_part_is_found_where_the_host_does_not_link_to_it(name, paths, component):
    tree = load_capture(name)
    for path in paths:
        tree[f"/redfish/v1/{path}"]["Status"] = CRITICAL
    finding = only_finding(tree)
    assert (finding["component"], finding["part"] is not None) == (component, True)


def test_a_collection_without_members_or_a_count_has_none():
    tree = load_capture("dell-r750")
    for key in ("Members", "Members@odata.count"):
        del tree[f"{DELL_CHASSIS}/networkadapters"][key]
    assert outcome(tree) == ("OK", [])
