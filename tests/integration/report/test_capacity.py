"""The report's capacity, judged by the real scheduler and by kubectl."""

import re
import subprocess

from kubernetes.utils.quantity import parse_quantity

from plugins.module_utils._kube.nodes import list_nodes
from plugins.module_utils._kube.workloads import load_workloads
from tests.lab.processes import wait_for
from tests.unit.nodes.world import World
from tests.unit.report.fleets import report_of

GPU = "nvidia.com/gpu"


def container(name="main", cpu=0, memory=0, gpus=0, **fields):
    resources = {"requests": {"cpu": str(cpu), "memory": f"{memory}Gi"}, "limits": {GPU: str(gpus)}}
    return {"name": name, "image": "app", "resources": resources, **fields}


def pod(cpu=0, memory=0, gpus=0, **spec):
    return {"containers": [container("main", cpu, memory, gpus)], **spec}


def machine(cpu, *pods, state=None, **allocatable):
    return {"cpu": str(cpu), "memory": "64Gi", "pods": "110", **allocatable}, pods, state


SIDECAR = pod(2, initContainers=[container("proxy", 1, restartPolicy="Always"), container("setup", 3.5)])
TERM = {
    "topologyKey": "kubernetes.io/hostname",
    "labelSelector": {"matchExpressions": [{"key": "app", "operator": "Exists"}]},
}
ALOOF = pod(affinity={"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [TERM]}})
SPREAD = {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", **TERM}
STATIC = {"annotations": {"kubernetes.io/config.mirror": "x"}}
# Each pool's verdict and Nodes. The first Node is the largest in service.
POOLS = {
    "roomy": (True, machine(16, pod(4, 8), pod(3, 8)), machine(8, pod(4)), machine(8, pod(5))),
    "scattered": (False, machine(16, pod(6)), machine(8, pod(3)), machine(8, pod(3))),
    "memory": (False, machine(16, pod(1, 40)), machine(8, pod(1, 24.5))),
    "init-fits": (True, machine(16, SIDECAR), machine(4.5)),
    "init-too-large": (False, machine(16, SIDECAR), machine(4.4)),
    "overhead": (False, machine(16, pod(4, runtimeClassName="sandbox")), machine(4)),
    "slots": (False, machine(16, pod(), pod()), machine(8, pod(), pods="2")),
    "finished": (True, machine(16, pod(6)), machine(8, pod(7, ends=True))),
    "static": (True, machine(16, pod(9, metadata=STATIC), pod(1)), machine(8)),
    "daemon": (False, machine(16, pod(6)), machine(8)),
    "cordoned": (False, machine(16, pod(6)), machine(32, state="cordoned"), machine(4)),
    "fenced": (False, machine(16, pod(6)), machine(8, state="fenced")),
    "down": (False, machine(16, pod(5)), machine(8, pod(4), state="down"), machine(8)),
    "gpus-fit": (True, machine(8, pod(gpus=2), **{GPU: "4"}), machine(64, **{GPU: "2"})),
    "gpus-scattered": (False, machine(8, pod(gpus=2), **{GPU: "4"}), *[machine(64, pod(gpus=1), **{GPU: "2"})] * 2),
    "aloof": (False, machine(16, ALOOF), machine(8, pod())),
    "spread": (False, machine(16, pod(topologySpreadConstraints=[SPREAD])), machine(8, pod())),
}


def start(cluster, name, pool, spec, **more):
    spec = {key: value for key, value in spec.items() if key != "ends"}
    cluster.add_pod(name, nodeSelector={"nodepool": pool}, **spec, **more)


def take_down(cluster, name):
    """As the node lifecycle controller would."""
    cluster.set_ready(name, "Unknown")
    taint = {"key": "node.kubernetes.io/unreachable", "effect": "NoSchedule"}
    cluster.api.patch("nodes", name, {"spec": {"taints": [taint]}})


def build(cluster):
    for pool, (_fits, *machines) in POOLS.items():
        for number, (allocatable, pods, state) in enumerate(machines):
            name = f"{pool}-{number}"
            cluster.add_node(name, {"nodepool": pool}, ["broken:NoSchedule"] * (state == "fenced"))
            cluster.api.patch(
                "nodes", f"{name}/status", {"status": dict.fromkeys(("capacity", "allocatable"), allocatable)}
            )
            for place, spec in enumerate(pods):
                start(cluster, f"{name}-{place}", pool, spec, nodeName=name)
                cluster.wait_running(f"{name}-{place}")
                if spec.get("ends"):
                    cluster.api.patch("pods", f"{name}-{place}/status", {"status": {"phase": "Succeeded"}}, "default")
            if state == "cordoned":
                cluster.api.patch("nodes", name, {"spec": {"unschedulable": True}})
            elif state == "down":
                take_down(cluster, name)
    cluster.add_daemon_set("agent", nodeSelector={"nodepool": "daemon"}, **pod(2.5, 1))
    cluster.wait_running("agent", 2)


def described(environment):
    """By pool, the sums of `kubectl describe node`."""
    text = subprocess.run(
        ["kubectl", "describe", "nodes"], env=environment, check=True, capture_output=True, text=True
    ).stdout
    sums = {
        pool: {side: {"cores": 0, "memory_gib": 0, "gpus": 0} for side in ("allocatable", "requested")}
        for pool in POOLS
    }
    for each in re.split(r"^Name: ", text, flags=re.MULTILINE)[1:]:
        pool = re.search(r"nodepool=(\S+)", each)[1]
        for side, heading in (("allocatable", "Allocatable:"), ("requested", "Allocated resources:")):
            for key, resource, unit in (("cores", "cpu", 1), ("memory_gib", "memory", 2**30), ("gpus", GPU, 1)):
                if found := re.search(rf"^  {resource}:? +(\S+)", each.partition(heading)[2], re.MULTILINE):
                    sums[pool][side][key] += float(parse_quantity(found[1])) / unit
    return sums


def is_bound(cluster, name):
    def verdict():
        found = cluster.api.get("pods", name, "default")
        return (found["spec"].get("nodeName") or found["status"].get("conditions")) and found

    return "nodeName" in wait_for(verdict, "the scheduler's verdict", pause=0.01)["spec"]


def test_kubectl_has_the_same_sums_and_the_scheduler_the_same_verdicts(cluster, client, environment, request):
    sandbox = {"metadata": {"name": "sandbox"}, "handler": "kata", "overhead": {"podFixed": {"cpu": "250m"}}}
    cluster.api.request("POST", "/apis/node.k8s.io/v1/runtimeclasses", json=sandbox)
    request.addfinalizer(lambda: cluster.api.request("DELETE", "/apis/node.k8s.io/v1/runtimeclasses/sandbox"))
    build(cluster)
    world = World(metalpool_pools=[{"name": pool, "external": True} for pool in POOLS])
    world.nodes, world.pods = list_nodes(client), load_workloads(client).pods

    ours = {pool["name"]: pool["capacity"] for pool in report_of(world)["pools"]}

    assert {pool: {side: ours[pool][side] for side in ("allocatable", "requested")} for pool in ours} == described(
        environment
    )
    assert {pool: (each["largest_node"], each["fits_without_largest"]) for pool, each in ours.items()} == {
        pool: (f"{pool}-0", fits) for pool, (fits, *_) in POOLS.items()
    }
    for pool in POOLS:
        take_down(cluster, f"{pool}-0")
    # The scheduler learns of Nodes in the order of events.
    cluster.add_node("last", {"nodepool": "last"})
    start(cluster, "probe", "last", pod())
    cluster.wait_running("probe")
    for pool, (_fits, *machines) in POOLS.items():
        lost = {
            f"{pool}-{number}-{place}": spec
            for number, (_allocatable, pods, state) in enumerate(machines)
            for place, spec in enumerate(pods)
            if (number == 0 or state == "down") and "metadata" not in spec
        }
        pending = []
        for name, spec in lost.items():
            cluster.api.delete("pods", name, "default")
            start(cluster, f"{name}-again", pool, spec)
            pending += [] if is_bound(cluster, f"{name}-again") else [f"default/{name}"]
        assert [each["pod"] for each in ours[pool]["stranded"]] == pending, pool
