import pytest

from plugins.module_utils._bmc.errors import BmcError
from plugins.module_utils._bmc.facts import Facts
from tests.lab.bmc import build_server
from tests.lab.bmc.servers import Spec
from tests.lab.bmc.trees import load_capture, of_kind
from tests.unit.bmc.support import SYSTEM, read

DRIVE = f"{SYSTEM}/storage/1/drives/1"


def shape(node):
    return {key: shape(value) for key, value in node.items()} if isinstance(node, dict) else None


@pytest.mark.parametrize("serving", [{}, {"expand": False}, {"page_size": 1}], ids=str)
@pytest.mark.parametrize("generation", [4, 5, 6, 7, None])
def test_every_generation_tells_the_same_hardware_however_it_serves_collections(generation, serving):
    tree = build_server("a", generation=generation, gpus=3, memory_gib=512, persistent_gib=64, hdd=4, ssd=2, nvme=1)
    facts = read(tree, serving=serving)
    assert shape(facts) == shape(Facts().as_json())
    assert (facts["uuid"], facts["serial"], facts["power_state"]) == (Spec("a").uuid, Spec("a").serial, "On")
    assert list(facts["cpu"].values()) == ["amd64", 2, 32, 32, 64, True, True]
    assert facts["memory"] == {"gib": 512, "persistent_gib": None if generation == 4 else 64}
    assert facts["gpu"] == {"count": 3, "models": ["NVIDIA L40S"]}
    assert facts["storage"] == {"hdd": 4, "ssd": 2, "nvme": 1, "raid_levels": ["RAID1"]}
    assert facts["network"] == {"sriov": True}


@pytest.mark.parametrize(("generation", "firmware"), [(4, "2.20"), (5, "2.72"), (7, "1.14.00"), (None, "3.1.4")])
def test_generation_and_firmware_come_from_the_manager(generation, firmware):
    bmc = read(build_server("a", generation=generation))["bmc"]
    assert (bmc["generation"], bmc["firmware"]) == (generation, firmware)


@pytest.mark.parametrize("generation", [4, 5, None])
def test_the_bmcs_own_video_chip_is_no_gpu(generation):
    assert read(build_server("a", generation=generation))["gpu"] == {"count": 0, "models": []}


@pytest.mark.parametrize("generation", [5, None])
@pytest.mark.parametrize(
    ("vendor", "device", "bus", "name", "expected"),
    [
        (0x8086, 0x4C90, None, "Intel(R) UHD Graphics P750", 0),
        (0x8086, 0x4C90, 0, "Video Controller", 0),
        (0x8086, 0x56C0, None, "Intel Graphics", 1),
        (0x8086, 0x0BD5, None, "Intel Corporation", 1),
        (0x8086, 0xFFF0, None, "Intel(R) Data Center GPU Flex 140", 1),
        (0x8086, 0xFFF0, 23, "Video Controller", 1),
        (0x8086, 0xFFF0, None, "Video Controller", None),
        (0x1002, 0x164E, 9, "Video Controller", 0),
        (0x1002, 0xFFF0, 9, "AMD Radeon(TM) Graphics", 0),
        (0x1002, 0x740F, 9, "AMD Instinct MI210", 1),
        (0x18CA, 0x0020, 9, "Volari Z9", 0),
    ],
)
def test_integrated_graphics_is_no_gpu_but_a_card_is(generation, vendor, device, bus, name, expected):
    tree = build_server("a", generation=generation)
    if generation:
        tree[f"{SYSTEM}/pcidevices/1"].update(VendorID=vendor, DeviceID=device, BusNumber=bus, Name=name)
    else:
        tree["/redfish/v1/chassis/1/pciedevices/1/pciefunctions/1"].update(
            VendorId=hex(vendor), DeviceId=hex(device), BusNumber=None if bus is None else hex(bus), Name=name
        )
    assert read(tree)["gpu"]["count"] == expected


@pytest.mark.parametrize(("model", "expected"), [("Intel UHD Graphics 770", 0), ("Intel Data Center GPU Max 1100", 1)])
def test_integrated_graphics_is_no_gpu_among_the_processors_either(model, expected):
    assert read(build_server("a", generation=None, gpus=1, gpu_model=model))["gpu"]["count"] == expected


def test_pci_devices_may_be_linked_as_a_collection_or_one_by_one():
    tree = build_server("a", gpus=2)
    collection = tree[f"{SYSTEM}/pcidevices"]
    for link in ({"@odata.id": collection["@odata.id"]}, collection["Members"]):
        tree[SYSTEM]["Oem"]["Hpe"]["Links"]["PCIDevices"] = link
        assert read(tree)["gpu"]["count"] == 2


@pytest.mark.parametrize(
    ("changes", "counts"),
    [
        ({"Protocol": "PCIe"}, (0, 1, 1)),
        ({"Protocol": None}, (0, None, None)),
        ({"MediaType": None}, (None, None, 0)),
        ({"Protocol": "USB"}, (0, 1, 0)),
        ({"Status": {"State": "StandbyOffline"}}, (0, 2, 0)),
        ({"Status": {"State": "UnavailableOffline", "Health": "Critical"}}, (0, 2, 0)),
        ({"Status": {"State": "Absent"}}, (0, 1, 0)),
    ],
)
def test_a_drive_is_counted_as_what_it_is_known_to_be(changes, counts):
    tree = build_server("a", generation=6)
    tree[DRIVE].update(changes)
    storage = read(tree)["storage"]
    assert (storage["hdd"], storage["ssd"], storage["nvme"]) == counts


def test_a_disk_in_both_of_ilo5s_lists_is_matched_by_bay_when_it_has_no_serial():
    tree = build_server("a")
    del tree[DRIVE]["SerialNumber"]
    assert read(tree)["storage"]["ssd"] == 2


@pytest.mark.parametrize(
    ("volume", "levels"),
    [
        ({"Raid": "1+0"}, ["RAID10"]),
        ({"Raid": "1ADM"}, ["RAID1Triple"]),
        ({"VolumeType": "Mirrored"}, ["RAID1"]),
        ({"VolumeType": "Mirrored", "Links": {"Drives": [{"@odata.id": DRIVE}] * 3}}, None),
        ({"VolumeType": "StripedWithParity"}, None),
        ({"VolumeType": "SpannedStripesWithParity"}, None),
        ({"VolumeType": "NonRedundant"}, None),
        ({"VolumeType": "StripedWithParity", "RAIDType": "RAID6"}, ["RAID6"]),
        ({"VolumeType": "RawDevice"}, []),
        ({"RAIDType": "None"}, []),
        ({"Name": "mute"}, None),
    ],
)
def test_raid_levels_have_redfishs_names(volume, levels):
    tree = build_server("a", generation=6)
    tree[f"{SYSTEM}/storage/1/volumes/1"] = volume
    assert read(tree)["storage"]["raid_levels"] == levels


def test_a_collection_that_lists_fewer_members_than_it_counts_gives_no_total():
    tree = build_server("a")
    tree[f"{SYSTEM}/processors"]["Members"].pop()
    assert read(tree)["cpu"]["cores"] is None


def test_memory_is_summed_from_the_modules_where_the_summary_falls_short():
    tree = build_server("a", generation=None)
    tree[SYSTEM]["MemorySummary"] = {"TotalSystemMemoryGiB": 59.605}
    tree[f"{SYSTEM}/memory/2"].update(MemoryType="IntelOptane", CapacityMiB=262144)
    assert read(tree)["memory"] == {"gib": 64, "persistent_gib": 256}


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        (
            {"Processors_IntelVirtualizationTechnology": "Enable", "DevicesandIOPorts_SRIOV": "Disable"},
            (True, None, False),
        ),
        ({"DevicesandIOPorts_IntelVTforDirectedIOVTd": "Enabled"}, (None, True, None)),
        ({"SVMMode#0012": "Disabled", "IOMMU_00F2": "Auto", "SR_IOVSupport_0047": True}, (False, None, True)),
        ({"SRIOVEnable": 1, "VTdSupport": 0}, (None, False, True)),
        ({"VirtualNuma": "Enabled", "IioVtdErrorEn": "Enable"}, (None, None, None)),
    ],
)
def test_bios_switches_are_known_under_other_vendors_names(attributes, expected):
    tree = build_server("a", generation=None)
    tree[f"{SYSTEM}/bios"]["Attributes"] = attributes
    facts = read(tree)
    assert (facts["cpu"]["virtualization"], facts["cpu"]["iommu"], facts["network"]["sriov"]) == expected


def test_text_is_cleaned_and_an_unset_uuid_is_unknown():
    tree = build_server("a")
    tree[SYSTEM].update(Model=" DL380\x1b[2J\n Gen10\ud800 ", UUID="0" * 32)
    facts = read(tree)
    assert (facts["model"], facts["uuid"]) == ("DL380 [2J Gen10", None)


def test_sections_that_are_not_read_stay_unknown():
    facts = read(build_server("a"), sections=["health"])
    known = {key for key, value in facts.items() if value != Facts().as_json()[key]}
    assert known == {"vendor", "model", "serial", "uuid", "power_state", "health"}


def with_second_system(**fields):
    tree = build_server("a", generation=None)
    path = "/redfish/v1/systems/other"
    tree[path] = {"@odata.id": "/redfish/v1/Systems/Other", "Processors": {"@odata.id": f"{path}/gpus"}, **fields}
    tree[f"{path}/gpus"] = {"Members": [{"ProcessorType": "GPU", "Model": "H100"}]}
    tree["/redfish/v1/systems"]["Members"].insert(0, {"@odata.id": "/redfish/v1/Systems/Other"})
    return tree


def test_the_host_is_found_among_several_systems_and_has_its_baseboards_gpus():
    facts = read(with_second_system())
    assert (facts["model"], facts["gpu"]["count"]) == ("Rack 2U", 1)


def test_of_two_hosts_the_user_must_name_one_and_gets_none_of_the_others_gpus():
    tree = with_second_system(Model="Twin", Bios={"@odata.id": f"{SYSTEM}/bios"})
    for system in (None, "3"):
        with pytest.raises(BmcError, match=r"bmc_system.*one of: Other, 1"):
            read(tree, system=system)
    assert read(tree, system="other")["model"] == "Twin"
    assert read(tree, system="/redfish/v1/Systems/1/")["gpu"]["count"] == 0


def test_a_gpu_without_a_model_takes_the_name_of_its_card():
    tree = build_server("a", generation=None, gpus=1)
    tree["/redfish/v1/card"] = {"Model": "N/A", "Name": "NVIDIA L40"}
    tree[f"{SYSTEM}/processors/3"].update(Model=None, Name="GPU 1")
    assert read(tree)["gpu"] == {"count": 1, "models": None}
    tree[f"{SYSTEM}/processors/3"]["Links"] = {"PCIeDevice": {"@odata.id": "/redfish/v1/card"}}
    assert read(tree)["gpu"] == {"count": 1, "models": ["NVIDIA L40"]}


@pytest.mark.parametrize(
    ("media", "protocol", "counts"),
    [("SAS SSD", "SAS SSD", (0, 2, 0)), ("SAS HDD", "SAS HDD", (1, 1, 0)), ("NVMe SSD", None, (0, 1, 1))],
)
def test_a_drive_may_give_its_bus_and_its_media_in_one_field(media, protocol, counts):
    tree = build_server("a", generation=None)
    tree[DRIVE].update(MediaType=media, Protocol=protocol)
    storage = read(tree)["storage"]
    assert (storage["hdd"], storage["ssd"], storage["nvme"]) == counts


@pytest.mark.parametrize(
    "extra",
    [
        {"Name": "SD card", "CapacityBytes": 0},
        {"Name": "SD Card 1", "Status": {"State": "UnavailableOffline"}},
        {"Name": "Slot", "CapacityBytes": 0},
    ],
    ids=str,
)
def test_what_is_no_disk_does_not_hide_the_real_ones(extra):
    tree = load_capture("dell-r750")
    storage = tree["/redfish/v1/systems/system.embedded.1/storage/cpu.1"]
    storage["Drives"].append({"MediaType": None, "Status": {"State": "Enabled", "Health": None}} | extra)
    facts = read(tree)
    assert (facts["storage"], facts["health"]["status"]) == ({"hdd": 0, "ssd": 0, "nvme": 3, "raid_levels": []}, "OK")


@pytest.mark.parametrize("generation", [5, None])
@pytest.mark.parametrize(
    ("mib", "total", "expected"),
    [
        (15625, 244, 256),
        (31250, 488, 512),
        (15258, 238, 256),
        (16000, 250, 256),
        (23437, 366, 384),
        (16384, 128, 128),
        (15360, 240, 240),
    ],
)
def test_modules_whose_size_firmware_has_misconverted_count_as_what_they_are(generation, mib, total, expected):
    tree = build_server("a", generation=generation)
    tree[SYSTEM]["MemorySummary"]["TotalSystemMemoryGiB"] = total
    tree[f"{SYSTEM}/memory"] = {"Members": [{"Id": n, "MemoryType": "DRAM", "CapacityMiB": mib} for n in range(16)]}
    assert read(tree)["memory"]["gib"] == expected


@pytest.mark.parametrize("lists", ["empty", "missing"])
def test_a_storage_without_drives_or_controllers_sees_nothing(lists):
    tree = load_capture("nvidia-gb200")
    storage = tree["/redfish/v1/systems/system_0/storage/1"]
    storage.update({"Drives": [], "Drives@odata.count": 0})
    assert read(tree)["storage"]["nvme"] == 0
    tree["/redfish/v1/systems/system_0/storage/1/controllers"] = {"Members": []}
    if lists == "missing":
        del storage["Drives"], storage["Drives@odata.count"], storage["Controllers"]
    facts = read(tree)
    assert (set(facts["storage"].values()), facts["health"]["status"]) == ({None}, "OK")


@pytest.mark.parametrize(
    ("name", "cores", "enabled"),
    [("ilo5-dl360-gen10plus", 24, 8), ("dell-r750", 36, 8), ("supermicro-821ge", 64, None)],
)
def test_cores_that_the_bios_has_turned_off_are_still_installed(name, cores, enabled):
    tree = load_capture(name)
    for cpu in of_kind(tree, "Processor"):
        for holder, key in ((cpu, "TotalEnabledCores"), (cpu.get("Oem", {}).get("Hpe", {}), "CoresEnabled")):
            if holder.get(key):
                holder[key] = 4
    cpu = read(tree)["cpu"]
    assert (cpu["cores"], cpu["enabled_cores"]) == (cores, enabled)


def test_ilo4_says_how_many_of_its_cores_are_enabled():
    tree = build_server("a", generation=4)
    for cpu in tree["/ribcl"]["GET_EMBEDDED_HEALTH_DATA"]["PROCESSORS"]["PROCESSOR"]:
        cpu["EXECUTION_TECHNOLOGY"] = {"VALUE": "4/16 cores; 32 threads"}
    cpu = read(tree)["cpu"]
    assert (cpu["cores"], cpu["enabled_cores"]) == (32, 8)
