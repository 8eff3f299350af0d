"""The lab's own small servers, as iLO 4 to 7 and a standard Redfish BMC would describe them."""

import re
import uuid
from dataclasses import dataclass

from .controls import add_controls, add_ilo4_controls
from .trees import key_of

ROOT = "/redfish/v1"
SYSTEM = f"{ROOT}/Systems/1"
CHASSIS = f"{ROOT}/Chassis/1"
MANAGER = f"{ROOT}/Managers/1"

MODELS = {4: "ProLiant DL380 Gen9", 5: "ProLiant DL380 Gen10", 6: "ProLiant DL380 Gen11", 7: "ProLiant DL380 Gen12"}
FIRMWARE = {4: "iLO 4 v2.20", 5: "iLO 5 v2.72", 6: "iLO 6 v1.66", 7: "1.14.00 May 28 2025", None: "3.1.4"}
AGGREGATES = (
    "BiosOrHardwareHealth",
    "Fans",
    "Temperatures",
    "Processors",
    "Memory",
    "Network",
    "Storage",
    "PowerSupplies",
)


@dataclass(frozen=True)
class Spec:
    """What a server is made of. A `generation` of None is a standard Redfish BMC; `raid` is a level or None.

    With `dell`, that standard BMC applies BIOS settings through jobs, as iDRAC does.
    """

    name: str
    generation: int | None = 5
    gpus: int = 0
    gpu_model: str = "NVIDIA L40S"
    memory_gib: int = 128
    persistent_gib: int = 0
    hdd: int = 0
    ssd: int = 2
    nvme: int = 0
    raid: str | None = "RAID1"
    sockets: int = 2
    cores_per_socket: int = 16
    battery: bool = False
    hardened: bool = True
    powered: bool = True
    dell: bool = False
    legacy_boot: bool = False
    setup_mode: bool = False

    @property
    def uuid(self):
        return str(uuid.uuid5(uuid.NAMESPACE_DNS, self.name))

    @property
    def serial(self):
        return f"LAB{self.uuid[:7].upper()}"

    @property
    def disks(self):
        """(bay, media, protocol) of each disk."""
        kinds = [("HDD", "SAS")] * self.hdd + [("SSD", "SATA")] * self.ssd + [("SSD", "NVMe")] * self.nvme
        return [(bay, *kind) for bay, kind in enumerate(kinds, 1)]

    @property
    def volumes(self):
        return [self.raid] if self.raid and self.hdd + self.ssd >= 2 else []


def build_server(name, **options):
    """The tree of a server. The options are the fields of `Spec`."""
    spec = Spec(name, **({"generation": None} if options.get("dell") else {}) | options)
    tree = {}
    (_build_ilo4 if spec.generation == 4 else _build_redfish)(tree, spec)
    (add_ilo4_controls if spec.generation == 4 else add_controls)(tree, spec)
    return tree


def _ok():
    return {"Health": "OK", "State": "Enabled"}


def _add(tree, path, kind, **fields):
    tree[key_of(path)] = {"@odata.id": path, "@odata.type": f"#{kind}.{kind}", "Id": path.split("/")[-1], **fields}
    return {"@odata.id": path}


def _collect(tree, path, kind, members):
    links = [_add(tree, f"{path}/{number}", kind, **fields) for number, fields in enumerate(members, 1)]
    return _add(tree, path, f"{kind}Collection", **{"Members": links, "Members@odata.count": len(links)})


def _bios(spec):
    settings = {
        "SecureBootStatus": "Enabled" if spec.hardened else "Disabled",
        "AssetTagProtection": "Locked" if spec.hardened else "Unlocked",
        "UefiShellStartup": "Disabled",
        **dict.fromkeys(("ProcAes", "ProcVirtualization", "IntelProcVtd", "Sriov"), "Enabled"),
        "TpmState": "PresentEnabled",
    }
    if spec.generation is None:
        return dict.fromkeys(("AesNi", "SvmMode", "Iommu", "SriovGlobalEnable"), "Enabled")
    if spec.generation > 4:
        settings["UefiShellScriptVerification"] = "Enabled" if spec.hardened else "Disabled"
    return settings


def _pci_devices(spec):
    video = {"Name": "Embedded Video Controller", "ClassCode": 3, "SubclassCode": 0, "VendorID": 0x102B}
    gpu = {"Name": spec.gpu_model, "ClassCode": 3, "SubclassCode": 2, "VendorID": 0x10DE}
    nvme = {"Name": "NVMe Drive", "ClassCode": 1, "SubclassCode": 8, "VendorID": 0x144D}
    return [dict(device) for device in [video] + [gpu] * spec.gpus + [nvme] * spec.nvme]


def _smart_drives(spec):
    return [
        {
            "Location": f"1I:1:{bay}",
            "LocationFormat": "ControllerPort:Box:Bay",
            "MediaType": media,
            "InterfaceType": protocol,
            "SerialNumber": f"{spec.serial}D{bay}",
            "Status": _ok(),
        }
        for bay, media, protocol in spec.disks
        if protocol != "NVMe"
    ]


def _smart_volumes(spec):
    return [{"Raid": level.removeprefix("RAID"), "Status": _ok()} for level in spec.volumes]


def _build_redfish(tree, spec):
    ilo = spec.generation is not None
    cores = spec.cores_per_socket
    cpu = {"ProcessorType": "CPU", "InstructionSet": "x86-64", "TotalCores": cores, "TotalThreads": 2 * cores}
    cpu |= {"Oem": {"Hpe": {"CoresEnabled": cores}}} if ilo else {"TotalEnabledCores": cores}
    processors = [{**cpu, "Socket": f"Proc {number + 1}", "Status": _ok()} for number in range(spec.sockets)]
    if not ilo:
        processors += [{"ProcessorType": "GPU", "Model": spec.gpu_model, "Status": _ok()} for _ in range(spec.gpus)]
    dimm = {"MemoryType": "DRAM", "CapacityMiB": spec.memory_gib * 512}
    dimms = [{**dimm, "DeviceLocator": f"PROC 1 DIMM {slot}", "Status": _ok()} for slot in (1, 2)]
    ports = [{"Name": f"Port {number}", "LinkStatus": "LinkUp", "Status": _ok()} for number in (1, 2)]
    thermal = _add(
        tree,
        f"{CHASSIS}/Thermal",
        "Thermal",
        Fans=[{"Name": f"Fan {number}", "Status": _ok()} for number in (1, 2)],
        Temperatures=[{"Name": "Inlet Ambient", "Status": _ok()}],
    )
    video = {"DeviceClass": "DisplayController", "VendorId": "0x1a03"}
    functions = _collect(tree, f"{CHASSIS}/PCIeDevices/1/PCIeFunctions", "PCIeFunction", [video])
    devices = _collect(tree, f"{CHASSIS}/PCIeDevices", "PCIeDevice", [{"PCIeFunctions": functions}])
    manager = {"Model": f"iLO {spec.generation}" if ilo else "Lab BMC", "FirmwareVersion": FIRMWARE[spec.generation]}
    system = {
        "Manufacturer": "HPE" if ilo else "Example",
        "Model": MODELS.get(spec.generation, "Rack 2U"),
        "SerialNumber": spec.serial,
        "UUID": spec.uuid.upper(),
        "SystemType": "Physical",
        "PowerState": "On" if spec.powered else "Off",
        "BiosVersion": "U30 v2.80 (01/25/2024)" if ilo else "1.2.3",
        "Status": _ok() if spec.powered else {"Health": "Critical", "State": "Disabled"},
        "MemorySummary": {
            "TotalSystemMemoryGiB": spec.memory_gib,
            "TotalSystemPersistentMemoryGiB": spec.persistent_gib,
        },
        "TrustedModules": [{"Status": _ok()}],
        "Bios": _add(tree, f"{SYSTEM}/Bios", "Bios", Attributes=_bios(spec)),
        "SecureBoot": _add(tree, f"{SYSTEM}/SecureBoot", "SecureBoot", SecureBootEnable=spec.hardened),
        "Processors": _collect(tree, f"{SYSTEM}/Processors", "Processor", processors),
        "Memory": _collect(tree, f"{SYSTEM}/Memory", "Memory", dimms),
        "EthernetInterfaces": _collect(tree, f"{SYSTEM}/EthernetInterfaces", "EthernetInterface", ports),
        "Storage": _storage(tree, spec),
        "Links": {
            "Chassis": [_add(tree, CHASSIS, "Chassis", Thermal=thermal, Power=_power(tree, spec), PCIeDevices=devices)],
            "ManagedBy": [{"@odata.id": MANAGER}],
        },
        "Oem": {"Hpe": _hpe_extension(tree, spec)} if ilo else {},
    }
    _add(
        tree,
        ROOT,
        "ServiceRoot",
        Systems=_collect(tree, f"{ROOT}/Systems", "ComputerSystem", [system]),
        Managers=_collect(tree, f"{ROOT}/Managers", "Manager", [manager]),
        Links={"Sessions": {"@odata.id": f"{ROOT}/SessionService/Sessions"}},
        ProtocolFeaturesSupported={"ExpandQuery": {"NoLinks": True}},
        Oem={"Hpe": {"Manager": [_introduction(manager)]}} if ilo else {},
    )


def _introduction(manager):
    version = re.search(r"\d+\.[\d.]+", manager["FirmwareVersion"])[0]
    return {"ManagerType": manager["Model"], "ManagerFirmwareVersion": version}


def _power(tree, spec):
    supplies = [
        {
            "Name": f"Power Supply {bay}",
            "Model": "LAB-800W",
            "SparePartNumber": "800100-001",
            "SerialNumber": f"{spec.serial}P{bay}",
            "Oem": {"Hpe": {"BayNumber": bay}} if spec.generation else {},
            "Status": _ok(),
        }
        for bay in (1, 2)
    ]
    return _add(tree, f"{CHASSIS}/Power", "Power", PowerSupplies=supplies, Redundancy=[{"Status": _ok()}])


def _storage(tree, spec):
    drives = [
        _add(
            tree,
            f"{SYSTEM}/Storage/1/Drives/{bay}",
            "Drive",
            Model=f"LAB-{protocol}-{media}",
            MediaType=media,
            Protocol=protocol,
            SerialNumber=f"{spec.serial}D{bay}",
            PhysicalLocation={"PartLocation": {"ServiceLabel": f"Slot=1:Port=1I:Box=1:Bay={bay}"}},
            Status=_ok(),
        )
        for bay, media, protocol in spec.disks
        if spec.powered
    ]
    volumes = [{"Name": "Boot", "RAIDType": level, "Status": _ok()} for level in spec.volumes if spec.powered]
    controller = {
        "Name": "Lab RAID",
        "StorageControllers": [{"Status": _ok()}],
        "Drives": drives,
        "Volumes": _collect(tree, f"{SYSTEM}/Storage/1/Volumes", "Volume", volumes),
        "Status": _ok(),
    }
    return _collect(tree, f"{SYSTEM}/Storage", "Storage", [controller])


def _hpe_extension(tree, spec):
    devices = _collect(tree, f"{SYSTEM}/PCIDevices", "HpeServerPciDevice", _pci_devices(spec))
    links = {"PCIDevices": [devices]}
    if spec.generation == 5:
        base = f"{SYSTEM}/SmartStorage"
        array = f"{base}/ArrayControllers/1"
        parts = {
            "PhysicalDrives": _collect(tree, f"{array}/DiskDrives", "HpeSmartStorageDiskDrive", _smart_drives(spec)),
            "LogicalDrives": _collect(tree, f"{array}/LogicalDrives", "HpeLogicalDrive", _smart_volumes(spec)),
        }
        _collect(tree, f"{base}/ArrayControllers", "HpeArrayController", [{"Links": parts, "Status": _ok()}])
        _collect(tree, f"{base}/HostBusAdapters", "HpeHostBusAdapter", [])
        links["SmartStorage"] = _add(tree, base, "HpeSmartStorage")
    monitored = AGGREGATES + (("SmartStorageBattery",) if spec.battery else ())
    return {
        "AggregateHealthStatus": {name: {"Status": {"Health": "OK"}} for name in monitored},
        "DeviceDiscoveryComplete": {
            "AMSDeviceDiscovery": "NoAMS",
            "DeviceDiscovery": "vMainDeviceDiscoveryComplete" if spec.powered else "vAuxDeviceDiscoveryComplete",
            **({"SmartArrayDiscovery": "Complete" if spec.powered else "Cached"} if spec.generation == 5 else {}),
        },
        "PostState": "FinishedPost" if spec.powered else "PowerOff",
        "Links": links,
    }


def _build_ilo4(tree, spec):
    """RIS, from before Redfish. The key /ribcl holds the answer to GET_EMBEDDED_HEALTH."""

    def add(path, **fields):
        tree[key_of(path)] = {**fields, "links": {**fields.get("links", {}), "self": {"href": path}}}
        return {"href": path}

    def collect(path, members):
        links = [add(f"{path}/{number}", **fields) for number, fields in enumerate(members, 1)]
        return add(
            path, Total=len(links), Items=[tree[key_of(link["href"])] for link in links], links={"Member": links}
        )

    base = "/rest/v1/Systems/1"
    array = f"{base}/SmartStorage/ArrayControllers/1"
    parts = {
        "PhysicalDrives": collect(f"{array}/DiskDrives", _smart_drives(spec)),
        "LogicalDrives": collect(f"{array}/LogicalDrives", _smart_volumes(spec)),
    }
    collect(f"{base}/SmartStorage/ArrayControllers", [{"links": parts, "Status": _ok()}])
    collect(f"{base}/SmartStorage/HostBusAdapters", [])
    links = {
        "BIOS": add(f"{base}/bios", **_bios(spec)),
        "PCIDevices": collect(f"{base}/PCIDevices", _pci_devices(spec)),
        "SmartStorage": add(f"{base}/SmartStorage"),
    }
    system = {
        "Manufacturer": "HP",
        "Model": MODELS[4],
        "SerialNumber": spec.serial,
        "UUID": spec.uuid.upper(),
        "Power": "On" if spec.powered else "Off",
        "Status": _ok(),
        "Bios": {"Current": {"VersionString": "P89 v2.76 (10/21/2019)"}},
        "Memory": {"TotalSystemMemoryGB": spec.memory_gib},
        "Processors": {"Count": spec.sockets, "ProcessorFamily": "Intel(R) Xeon(R) CPU E5-2683 v4"},
        "Oem": {"Hp": {"links": links}},
        "links": {"ManagedBy": [{"href": "/rest/v1/Managers/1"}]},
    }
    manager = {"Model": "iLO 4", "Firmware": {"Current": {"VersionString": FIRMWARE[4]}}}
    services = {"Systems": collect("/rest/v1/Systems", [system]), "Managers": collect("/rest/v1/Managers", [manager])}
    add("/rest/v1", Oem={"Hp": {}}, links={**services, "Sessions": {"href": "/rest/v1/Sessions"}})
    tree["/ribcl"] = {"GET_EMBEDDED_HEALTH_DATA": _embedded_health(spec)}


def _embedded_health(spec):
    def part(label, **values):
        return {name: {"VALUE": value} for name, value in {"LABEL": label, "STATUS": "OK", **values}.items()}

    cores = spec.cores_per_socket
    technology = f"{cores}/{cores} cores; {2 * cores} threads"
    glance = ["BIOS_HARDWARE", "FANS", "TEMPERATURE", "PROCESSOR", "MEMORY", "NETWORK", "STORAGE", "POWER_SUPPLIES"]
    drives = [part(f"Port 1I Box 1 Bay {bay}") for bay, _, protocol in spec.disks if protocol != "NVMe"]
    return {
        "FANS": {"FAN": [part("Fan 1"), part("Fan 2")]},
        "POWER_SUPPLIES": {"SUPPLY": [part(f"Power Supply {bay}", SPARE="800100-001") for bay in (1, 2)]},
        "TEMPERATURE": {"TEMP": [part("Inlet Ambient")]},
        "PROCESSORS": {
            "PROCESSOR": [part(f"Proc {number + 1}", EXECUTION_TECHNOLOGY=technology) for number in range(spec.sockets)]
        },
        "MEMORY": {"MEMORY_DETAILS": {"CPU_1": [{"SOCKET": {"VALUE": "1"}, "STATUS": {"VALUE": "Good, In Use"}}]}},
        "NIC_INFORMATION": {"NIC": [{"NETWORK_PORT": {"VALUE": "Port 1"}, "STATUS": {"VALUE": "OK"}}]},
        "STORAGE": {"CONTROLLER": {**part("Controller on System Board"), "PHYSICAL_DRIVE": drives}},
        "HEALTH_AT_A_GLANCE": {name: {"STATUS": "OK"} for name in glance + ["BATTERY"] * spec.battery},
    }
