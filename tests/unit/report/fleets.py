"""Fleets in memory, and their reports."""

from plugins.module_utils._model.workloads import Workloads
from plugins.module_utils._report.document import build_report
from plugins.module_utils._report.machines import observe
from tests.unit.nodes.world import FENCE_RULE, World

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


def report_of(world, drivers=None, **options):
    seen = observe(world.fleet(**options), world.nodes, Workloads(tuple(world.pods)), drivers or {}, world.now)
    return build_report(seen, "https://k8s.example.com:6443")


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
    for pod, node in (("nifi-0", "data1"), ("nifi-1", "data10"), ("train", "gpu1")):
        world.add_pod(pod, node)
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
