import pytest

from tests.lab.bmc import build_server
from tests.lab.bmc.trees import capture_names, key_of, load_capture
from tests.lab.shared import SHARED
from tests.unit.bmc.support import messages, read


def test_every_capture_has_its_expected_facts():
    expected = load_capture("expected")
    captured = {path.stem for path in SHARED.glob("redfish/*.json")} - {"expected"}
    assert {name for name, facts in expected.items() if facts} == expected.keys() == captured
    assert len(captured) >= 13, "the README promises 12 BMCs and DMTF's mock-up"


@pytest.mark.parametrize("name", capture_names())
def test_a_capture_reads_the_same_without_expansion(name):
    tree = load_capture(name)
    assert read(tree, serving={"expand": False}) == read(tree)


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("ilo5-dl385-gen10plusv2", "storage Critical: drive in box 2 bay 5"),
        ("ilo5-xl675d-a100", "storage Warning: drive in box 3 bay 4"),
        ("ilo5-dl325-gen10plus", "network Warning: port 2 of Marvell"),
    ],
)
def test_findings_name_the_part(name, start):
    assert messages(read(load_capture(name))["health"])[0].startswith(start)


@pytest.fixture
def ilo4():
    """The single captured replies, held together by the lab's collections."""
    tree = build_server("a", generation=4)
    base = "/rest/v1/systems/1"
    array = load_capture("ilo4/array_mem_settings")
    system = load_capture("ilo4/response_body_for_rest_op")
    system["Oem"]["Hp"]["links"]["SmartStorage"] = {"href": f"{base}/SmartStorage"}
    return tree | {
        "/rest/v1/systems": {"links": {"Member": [{"href": base}]}},
        base: system,
        f"{base}/bios": load_capture("ilo4/get_bios_settings"),
        f"{base}/pcidevices": load_capture("ilo4/pci_device_details"),
        f"{base}/smartstorage": load_capture("ilo4/storage_settings"),
        f"{base}/smartstorage/arraycontrollers": {"Items": [array]},
        key_of(array["Links"]["PhysicalDrives"]["@odata.id"]): {"Items": load_capture("ilo4/disk_details_list")},
        key_of(array["Links"]["LogicalDrives"]["@odata.id"]): {"Items": load_capture("ilo4/logical_details")},
        "/rest/v1/managers/1": load_capture("ilo4/get_manager_details"),
        "/ribcl": load_capture("ilo4/get_embedded_health_output"),
    }


def test_a_real_ilo4_that_is_off(ilo4):
    facts = read(ilo4)
    assert (facts["model"], facts["power_state"], facts["memory"]["gib"]) == ("ProLiant BL460c Gen9", "Off", 16)
    assert facts["bmc"] == {"model": "iLO 4", "generation": 4, "firmware": "2.20"}
    assert facts["bios"]["version"] == "I36 v1.40 (01/28/2015)"
    assert facts["health"]["status"] == "Unknown"
    assert [finding["setting"] for finding in facts["security"]["findings"]] == [
        "SecureBootStatus",
        "AssetTagProtection",
    ]


def test_a_real_ilo4_that_is_on(ilo4):
    system = ilo4["/rest/v1/systems/1"]
    system["Power"], system["Oem"]["Hp"]["PostState"] = "On", "FinishedPost"
    undiscovered = read(ilo4)
    assert {*undiscovered["gpu"].values(), *undiscovered["storage"].values()} == {None}

    system["Oem"]["Hp"]["DeviceDiscoveryComplete"].update(
        vMainDeviceDiscovery="Complete", SmartArrayDiscovery="Complete"
    )
    facts = read(ilo4)
    assert (facts["cpu"]["cores"], facts["cpu"]["threads"]) == (16, 32)
    assert facts["gpu"] == {"count": 1, "models": ["HAWAII XTGL"]}
    assert facts["storage"] == {"hdd": 1, "ssd": 0, "nvme": 0, "raid_levels": ["RAID0"]}
    assert (facts["health"]["status"], facts["health"]["components"]["power"]) == ("OK", "OK")
