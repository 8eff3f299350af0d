"""Fleets in memory, and their reports."""

from dataclasses import replace
from functools import cache

from plugins.module_utils._common.commands import Invocation
from plugins.module_utils._model.pod import Pod
from plugins.module_utils._model.workloads import Workloads
from plugins.module_utils._report.attention import PART_FIELDS
from plugins.module_utils._report.baseline import read_baseline
from plugins.module_utils._report.document import build_report
from plugins.module_utils._report.machines import observe
from plugins.module_utils._report.next_commands import NextCommands
from tests.unit.nodes.world import FENCE_RULE, World, node

COMMANDS = NextCommands(Invocation(("metalpool.k8s.report",), ("-i", "inventory.yml")), context="production")
DRIVER = "secrets.stackable.tech"
SERVER = {"vendor": "HPE", "bios.version": "2.80", "bmc.firmware": "2.72", "health.components.fans": "OK"}
BAD_DISK = {
    "health.status": "Degraded",
    "health.components.storage": "Critical",
    "health.findings": [
        {"component": "storage", "status": "Critical", "part": "bay 3", "message": "storage Critical: bay 3"}
    ],
}
NO_SECURE_BOOT = {
    "security.status": "Degraded",
    "security.findings": [
        {
            "setting": "SecureBootStatus",
            "value": "Disabled",
            "wanted": "Enabled",
            "message": "SecureBootStatus is Disabled, wanted Enabled",
        }
    ],
}
POOLS = [
    {"name": "gpu", "match": {"hardware.gpu.count": {"ge": 1}}},
    {"name": "data", "match": {"hardware.storage.nvme": {"ge": 2}}},
]
GPU, DATA = SERVER | {"gpu.count": 2}, SERVER | {"storage.nvme": 4}


def report_of(world, drivers=None, baseline=None, is_slice=False, **options):
    fleet = replace(world.fleet(**options), **({"inventory": None} if is_slice else {}))
    seen = observe(fleet, world.nodes, Workloads(tuple(world.pods)), drivers or {}, world.now)
    return build_report(seen, "https://k8s.example.com:6443", read_baseline(baseline or {}), COMMANDS)


def machine(report, name):
    return next(each for each in report["machines"] if each["name"] == name)


def troubled_report():
    """One of everything."""
    world = World(metalpool_pools=POOLS, metalpool_rules=[FENCE_RULE], nodes_max_disruption="100%")
    world.add("gpu1", hardware=GPU).add("data1", "data2", "data10", hardware=DATA).add("vm1", hardware=None).settle()
    world.report("gpu1", GPU | BAD_DISK)
    world.report("data1", DATA | NO_SECURE_BOOT)
    world.report("data2", "Cannot connect")
    world.report("data10", DATA | {"bios.version": "2.42"})
    world.hosts["spare1"] = {}
    for pod, name in (("nifi-0", "data1"), ("nifi-1", "data10"), ("train", "gpu1")):
        world.add_pod(pod, name)
    return report_of(world, {"data1": frozenset([DRIVER]), "data10": frozenset([DRIVER])})


def report_with_text(text):
    """Has `text` wherever a BMC or a Node is free to put some."""
    said = dict.fromkeys(("vendor", "model", "serial", "power_state", "bios.version", "bmc.model"), text)
    said |= {
        "gpu.count": 1,
        "gpu.models": [text],
        "health.status": "Degraded",
        "health.findings": [{"component": "fans", "status": "Critical", "part": text, "message": text}],
        "security.status": "Degraded",
        "security.findings": [{"setting": "ProcAes", "value": text, "wanted": "Enabled", "message": text}],
    }
    world = World().add("a", hardware=said).add("b", hardware=said | {"bios.version": "1"}).add("c")
    world.report("c", text)
    world.edit("a", info={"kubeletVersion": text})
    return report_of(world, {"a": frozenset([text])})


def large_report(size):
    """A new fleet, of which one in 100 has a bad disk, one in 250 is unreadable and one in 10 has a GPU."""
    world = World(metalpool_pools=POOLS)
    for number in range(1, size + 1):
        hardware = GPU if number % 10 == 0 else DATA
        world.add(f"worker{number}", hardware=hardware | (BAD_DISK if number % 100 == 1 else {}))
        if number % 250 == 0:
            world.report(f"worker{number}", "Cannot connect")
        for pod in range(number % 12):
            world.add_pod(f"app-{number}-{pod}", f"worker{number}")
    return report_of(world, nodes_max_disruption="100%")


def fault(component, status, part, **ticket):
    """`ticket` is what the BMC says of the part, such as its serial."""
    finding = {"component": component, "status": status, "part": part, "message": f"{component} {status}: {part}"}
    return {
        "health.status": "Degraded",
        f"health.components.{component}": status,
        "health.findings": [finding | dict.fromkeys(PART_FIELDS) | ticket],
    }


def insecure(setting, value="Disabled", wanted="Enabled"):
    message = f"{setting} is {value}, wanted {wanted}"
    finding = {"setting": setting, "value": value, "wanted": wanted, "message": message}
    return {"security.status": "Degraded", "security.findings": [finding]}


def resize(world, *names, cpu=8, memory=32, gpus=0, pods=110):
    allocatable = {"cpu": str(cpu), "memory": f"{memory}Gi", "pods": str(pods)}
    for name in names:
        world.edit(name, allocatable=allocatable | ({"nvidia.com/gpu": str(gpus)} if gpus else {}))


def requesting(cpu=0, memory=0, gpus=0):
    """A pod's containers. Memory is in GiB."""
    requests = {"cpu": str(cpu), "memory": f"{memory}Gi", "nvidia.com/gpu": str(gpus)}
    return [{"name": "main", "resources": {"requests": requests}}]


def server(number):
    """The name of a server of the data centre, from 1 on. Its Node has the same."""
    return f"rack{(number - 1) // 20 + 1}-node{number:02}.dc1.example.com"


DATACENTRE_BASELINE = {"ProLiant DL380 Gen10": {"bios": "U30 v2.80", "bmc": "2.72"}}
_DRIVE = {"model": "MO003200KXAVU", "part_number": "P10226-B21", "spare_part_number": "P10652-001"}
_DEAD_DRIVE = fault(
    "storage", "Critical", "drive in box 1 bay 3", location="Box 1 Bay 3", serial="S4YPNA0R301742", **_DRIVE
)
_TROUBLES = {
    58: fault("storage", "Critical", "drive in box 2 bay 1", location="Box 2 Bay 1", serial="S4YPNA0R300915", **_DRIVE),
    72: fault("storage", "Critical", "drive in box 1 bay 8", location="Box 1 Bay 8", serial="S4YPNA0R302260", **_DRIVE),
    114: fault("storage", "Critical", "drive in box 1 bay 2", location="Box 1 Bay 2"),
    87: fault("memory", "Warning", "PROC 1 DIMM 4", location="PROC 1 DIMM 4", part_number="P43328-B21"),
    9: fault("fans", "Warning", "Fan 3"),
    **dict.fromkeys((3, 22, 41, 47, 66, 90, 103), insecure("UefiShellScriptVerification")),
    30: {"bios.version": "U30 v2.42 (01/23/2021)"},
    31: {"bios.version": "U30 v3.10 (02/22/2025)"},
    32: {"bmc.firmware": "2.44"},
    50: {"power_state": "Off"},
    121: insecure("SecureBootStatus"),
}


def _datacentre_server(number):
    """Its pool and its facts."""
    generation, model, firmware, pool, more = next(
        row
        for last, *row in (
            (15, 4, "ProLiant DL380 Gen9", "2.82", "services", {"storage.hdd": 2}),
            (74, 5, "ProLiant DL380 Gen10", "2.72", "data", {"storage.nvme": 4}),
            (112, 6, "ProLiant DL360 Gen11", "1.66", "services", {"storage.ssd": 2}),
            (120, 6, "ProLiant DL380a Gen11", "1.66", "gpu", {"gpu.count": 4, "gpu.models": ["NVIDIA L40S"]}),
            (121, None, "PowerEdge R750", "6.00.30.00", "services", {"vendor": "Dell Inc.", "bios.version": "1.8.2"}),
            (122, None, "SYS-121H-TNR", "11.01.01", "services", {"vendor": "Supermicro", "bios.version": "1.4"}),
            (124, 6, "ProLiant DL360 Gen11", "1.66", "services", {"storage.ssd": 2}),
        )
        if number <= last
    )
    parts = ("bios", "fans", "temperatures", "processors", "memory", "network")
    return pool, {
        "vendor": "HPE",
        "model": model,
        "serial": f"CZJ{number * 7919 % 100000:05}{number % 97:02}",
        "power_state": "On",
        "bios.version": "U30 v2.80 (01/25/2024)",
        "bmc.model": f"iLO {generation}" if generation else {121: "15G Monolithic", 122: "ASPEED"}[number],
        "bmc.generation": generation,
        "bmc.firmware": firmware,
        "cpu.architecture": "amd64",
        "cpu.cores": 32,
        "cpu.threads": 64,
        "memory.gib": 256,
        **{f"health.components.{name}": "OK" for name in parts},
        **more,
    }


def _run(world, namespace, name, on, owner="ReplicaSet", pool=None, **amounts):
    metadata = {"name": name, "namespace": namespace, "ownerReferences": [{"kind": owner, "controller": True}]}
    spec = {"nodeName": on, "containers": requesting(**amounts), "nodeSelector": {"nodepool": pool} if pool else {}}
    world.pods.append(Pod.from_api({"metadata": metadata, "spec": spec, "status": {"phase": "Running"}}))


def datacentre():
    """120 HPE servers that answer: 15 iLO 4, 59 iLO 5 and 46 iLO 6, of which 118 have the BIOS U30 v2.80.

    | Servers | Have |
    | 41, 58 | A dead drive, and a fence still to be applied |
    | 72 | A dead drive, its fence in place, and is out for maintenance |
    | 114 | A dead drive, and a fence that the GPU pool's size holds |
    | 9, 87 | A fan and a DIMM in Warning |
    | 3, 22, 41, 47, 66, 90, 103 | UefiShellScriptVerification Disabled |
    | 30, 31, 32 | An older BIOS, a newer BIOS, and older iLO firmware |
    | 50, 60, 100, 112 | A Node that is not Ready; a cordon; a move that its pods hold; no Node |

    Beside them are a Dell (121), a Supermicro (122), two BMCs that cannot be read (123, 124), a VM, and four Nodes
    of no host. The GPU pool is too full to lose a Node.
    """
    pools = [{**POOLS[0], "min_nodes": 8}, POOLS[1], {"name": "services", "match": {}}]
    world, specs = World(metalpool_pools=pools, metalpool_rules=[FENCE_RULE]), {}
    for number in range(1, 125):
        name, (pool, specs[number]) = server(number), _datacentre_server(number)
        world.add(name, hardware=specs[number], node_labels={"rack": name.partition("-")[0]})
        resize(world, name, cpu=63.5, memory=250, gpus=4 * (pool == "gpu"))
        world.edit(name, info={"kubeletVersion": "v1.34.3"})
    world.add("vm1.dc1.example.com", "retired1.dc1.example.com", hardware=None)
    troubles = {number: specs[number] | _TROUBLES.get(number, {}) for number in specs}
    troubles[41] |= _DEAD_DRIVE
    for number in specs.keys() - {41, 58, 114, 87}:
        world.report(server(number), troubles[number])
    world.report(server(41), specs[41] | _TROUBLES[41])
    world.settle()

    for number in (41, 58, 114, 87):
        world.report(server(number), troubles[number])
    world.report(server(123), "Cannot connect to ilo123.dc1.example.com: timed out. Check the address and the network.")
    world.report(server(124), "ilo124.dc1.example.com refused the login of monitor. Check bmc_password.")
    world.edit(server(50), ready=False)
    world.edit(server(60), cordoned=True)
    world.take_out(server(72), reason="new drive, INC4711")
    world.hosts[server(100)]["node_pool"] = "data"
    del world.nodes[server(112)], world.hosts["retired1.dc1.example.com"]
    for name in ("cp1", "cp2", "cp3"):
        role = "node-role.kubernetes.io/control-plane"
        world.nodes[name] = node(name, {role: ""}, [f"{role}:NoSchedule"], info={"kubeletVersion": "v1.34.3"})

    for number in specs.keys() - {112}:
        name, pool = server(number), _datacentre_server(number)[0]
        _run(world, "kube-system", f"cilium-{number}", name, "DaemonSet", cpu=0.1, memory=0.25)
        if pool == "gpu":
            _run(world, "ml", f"train-{number}", name, "Job", pool, cpu=32, memory=128, gpus=3)
        apps = {"data": ("kafka", "trino", "nifi"), "services": ("shop", "search")}.get(pool, ())
        for replica in range(2 + number % 5 if apps and number != 72 else 0):
            app = apps[replica % len(apps)]
            _run(world, app, f"{app}-{number}-{replica}", name, pool=pool, cpu=6, memory=24)
    return world


@cache
def datacentre_report():
    """Shared between tests, so copy it before changing it."""
    world = datacentre()
    drivers = {name: frozenset([DRIVER]) for name in world.nodes if name.startswith("rack")}
    return report_of(world, drivers, DATACENTRE_BASELINE)
