"""A lab fleet with one of everything that the report shows."""

from tests.lab.bmc import build_server
from tests.lab.bmc.trees import system_of

DRIVER = "secrets.stackable.tech"
FENCE = "storage=critical:NoSchedule"


def build_showcase(fleet):
    """Applies a healthy fleet, then lets things go wrong."""
    fleet.vars["metalpool_pools"] = [
        {"name": "gpu", "match": {"hardware.gpu.count": {"ge": 1}}},
        {"name": "data", "match": {"hardware.storage.nvme": {"ge": 2}}, "min_nodes": 3},
        {"name": "services"},
    ]
    fleet.vars["metalpool_rules"] = [
        {"name": "bad-storage", "match": {"hardware.health.components.storage": "Critical"}, "taints": [FENCE]}
    ]
    fleet.vars["nodes_max_disruption"] = "50%"
    for name in ("gpu1", "gpu2", "data1", "data2", "data3"):
        hardware = {"generation": 6, "gpus": 2, "memory_gib": 512} if "gpu" in name else {"nvme": 4, "battery": True}
        tree = build_server(name, **hardware)
        if name == "data3":
            system_of(tree)["BiosVersion"] = "U30 v2.42 (01/23/2021)"
        fleet.add_server(name, tree=tree)
        fleet.cluster.set_csi_drivers(name, [DRIVER])
    fleet.add_server("web1", generation=7, hardened=False)
    fleet.add_server("web2", generation=7)
    fleet.add_vm("vm1")
    fleet.cluster.set_csi_drivers("web1", [DRIVER])
    for name in ("web1", "web2", "vm1"):
        fleet.hosts[name]["node_pool"] = "services"
    run = fleet.run()
    if run.code:
        raise RuntimeError(run)

    for app, pool, replicas in (("train", "gpu", 4), ("nifi", "data", 9), ("shop", "services", 6)):
        fleet.cluster.add_deployment(app, replicas, nodeSelector={"nodepool": pool})
        fleet.cluster.wait_running(app, replicas)
    fleet.bmcs["data2"].fail("disk")
    fleet.bmcs["gpu2"].fail("fan", "Warning")
    fleet.bmcs["web2"].inject("down")
