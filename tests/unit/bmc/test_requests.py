"""A request is saved only where other replies prove its answer."""

import pytest

from plugins.module_utils._bmc.readers import reader, storage
from tests.lab.bmc import build_server
from tests.lab.bmc.parts import with_failures
from tests.lab.bmc.trees import capture_names, load_capture
from tests.unit.bmc.support import SYSTEM, aggregates, messages, outcome, read

ROOT = "/redfish/v1"
ARRAY = f"{SYSTEM}/smartstorage/arraycontrollers/1"
ADAPTERS = f"{SYSTEM}/smartstorage/hostbusadapters"
UNCONFIGURED = f"{ARRAY}/unconfigureddrives"
MODEL = "HPE Smart Array P408i-a SR Gen10"
WORN = {"MediaType": "SSD", "InterfaceType": "SAS", "SerialNumber": "WORN", "SSDEnduranceUtilizationPercentage": 99}


def add_member(tree, collection, number, resource):
    path = f"{collection}/{number}"
    tree[path] = {"@odata.id": path, "Status": {"Health": "OK", "State": "Enabled"}, **resource}
    tree.setdefault(collection, {"Members": []})["Members"].append({"@odata.id": path})


def asked_for(tree, **options):
    asked = []
    read(tree, asked=asked, **options)
    return {path.partition("?")[0].lower() for path in asked}


@pytest.fixture
def ilo5():
    """With one Smart Array, which is a PCI device too and has no unconfigured drive."""
    tree = build_server("a")
    tree[ARRAY]["Model"] = MODEL
    tree[ARRAY]["Links"]["UnconfiguredDrives"] = {"@odata.id": UNCONFIGURED}
    tree[UNCONFIGURED] = {"Members": []}
    add_member(tree, f"{SYSTEM}/pcidevices", 9, {"Name": MODEL, "ClassCode": 1, "SubclassCode": 7})
    return tree


@pytest.mark.parametrize("name", [name for name in capture_names() if name.startswith("ilo")])
def test_a_capture_reads_the_same_with_no_request_saved(name, monkeypatch):
    sound = load_capture(name)
    trees = [sound, with_failures(sound, {"disk": "Critical"})]
    facts = [read(tree) for tree in trees]
    monkeypatch.setattr(reader, "_bmc_in_root", lambda machine: None)
    monkeypatch.setattr(storage, "_are_all_drives", lambda machine, drives: False)
    assert [read(tree) for tree in trees] == facts


def test_what_other_replies_prove_is_not_asked_for(ilo5):
    assert asked_for(ilo5).isdisjoint({f"{ROOT}/managers/1", UNCONFIGURED})


@pytest.mark.parametrize("generation", [5, 6, 7])
@pytest.mark.parametrize(
    "managers",
    [
        None,
        [],
        [{"ManagerType": "iLO 5"}],
        [{"ManagerFirmwareVersion": "9.99"}],
        [{"ManagerType": "iLO 5", "ManagerFirmwareVersion": "unknown"}],
        [{"ManagerType": "iLO CM", "ManagerFirmwareVersion": "9.99"}],
        [{"ManagerType": "iLO 5", "ManagerFirmwareVersion": "9.99"}] * 2,
    ],
)
def test_the_manager_is_read_unless_the_root_names_one_ilo_and_its_version(generation, managers):
    tree = build_server("a", generation=generation)
    truth = read(tree)["bmc"]
    tree[ROOT]["Oem"]["Hpe"]["Manager"] = managers
    assert (read(tree)["bmc"], truth["generation"]) == (truth, generation)


DRIVE_DOUBTS = {
    "an absent one there": lambda tree: [
        tree.update({"/absent": {"@odata.id": "/absent", "Status": {"State": "Absent"}}}),
        tree[f"{SYSTEM}/storage/1"]["Drives"].append({"@odata.id": "/absent"}),
        tree[f"{SYSTEM}/storage/1"].pop("Drives@odata.count", None),
    ],
    "a fault in iLO's summary": lambda tree: aggregates(tree)["Storage"]["Status"].update(Health="Warning"),
    "no summary": lambda tree: aggregates(tree).pop("Storage"),
    "no standard view": lambda tree: tree[f"{SYSTEM}/storage"].update({"Members": [], "Members@odata.count": 0}),
    "one more there": lambda tree: tree[f"{SYSTEM}/storage/1"]["Drives"].append({"@odata.id": f"{UNCONFIGURED}/7"}),
    "one fewer there": lambda tree: tree[f"{SYSTEM}/storage/1"]["Drives"].pop(),
    "a list cut short": lambda tree: tree[f"{SYSTEM}/storage/1"].update({"Drives@odata.count": 3}),
    "another controller's": lambda tree: tree[f"{SYSTEM}/storage/1/drives/1"].update(SerialNumber="OTHER"),
    "an unreadable drive": lambda tree: tree[f"{ARRAY}/diskdrives"]["Members"].append({"@odata.id": "/gone"}),
    "no serial numbers": lambda tree: [each.pop("SerialNumber") for each in tree.values() if "MediaType" in each],
    "one serial for all": lambda tree: [each.update(SerialNumber="0") for each in tree.values() if "MediaType" in each],
    "no drives": lambda tree: [
        tree[f"{SYSTEM}/storage/1"].update(Drives=[]),
        tree[f"{ARRAY}/diskdrives"].update({"Members": [], "Members@odata.count": 0}),
    ],
}


@pytest.mark.parametrize("doubt", DRIVE_DOUBTS)
def test_unconfigured_drives_are_read_unless_both_views_list_the_same_drives(doubt, ilo5):
    add_member(ilo5, UNCONFIGURED, 7, WORN)
    DRIVE_DOUBTS[doubt](ilo5)
    assert UNCONFIGURED in asked_for(ilo5)
    assert "1% of its life left" in messages(read(ilo5)["health"])[0]


def test_a_drive_counts_behind_an_adapter_that_is_missing_from_the_pci_devices(ilo5):
    add_member(ilo5, ADAPTERS, 1, {"Links": {"Drives": {"@odata.id": f"{ADAPTERS}/1/diskdrives"}}})
    add_member(ilo5, f"{ADAPTERS}/1/diskdrives", 1, WORN)
    status, [message] = outcome(ilo5)
    assert (status, "1% of its life left" in message) == ("Degraded", True)
