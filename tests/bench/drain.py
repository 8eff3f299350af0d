"""Planning many drains in a busy cluster. It all happens in memory, as in a check run."""

import time
from dataclasses import replace

from plugins.module_utils._model.pod import REQUIRED
from plugins.module_utils._nodes.run import converge
from tests.bench.measuring import Row, medians, target
from tests.unit.nodes.world import World

NODES, PODS, REPLICAS = 250, 10_000, 10
HOST = "kubernetes.io/hostname"


def busy_world():
    """Every pod selects pool p, which a fifth of the Nodes are to leave. A quarter of the apps keep replicas apart."""
    world = World(metalpool_pools=[{"name": "p"}, {"name": "q"}], nodes_max_disruption="100%")
    names = [f"node{number:03}" for number in range(NODES)]
    for name in names:
        world.add(name, labels={HOST: name}, node_pool="p")
    world.settle()
    for number in range(PODS):
        app = number // REPLICAS
        labels = {"component": "server", "instance": f"app{app}"}
        apart = {"podAntiAffinity": {REQUIRED: [{"topologyKey": HOST, "labelSelector": {"matchLabels": labels}}]}}
        world.add_pod(
            f"app{app}-{number}",
            names[number % NODES],
            nodeSelector={"nodepool": "p"},
            affinity={} if app % 4 else apart,
            containers=[{"name": "main", "resources": {"requests": {"cpu": "100m", "memory": f"{128 + app % 256}Mi"}}}],
        )
        world.pods[-1] = replace(world.pods[-1], labels=labels)
    for name in names[::5]:
        world.hosts[name]["node_pool"] = "q"
    return world


def cpu_seconds(world, drain):
    fleet, cluster = world.fleet(nodes_drain=drain), world.target()
    started = time.process_time()
    outcome = converge(cluster, fleet, fleet.plan(cluster))
    seconds = time.process_time() - started
    if len(outcome.plan.holds) != (0 if drain else NODES // 5):
        raise SystemExit(f"{len(outcome.plan.holds)} changes were held with nodes_drain={drain}: {outcome.failures}")
    return seconds


def measure():
    world = busy_world()
    without, drained = medians(lambda: (cpu_seconds(world, drain=False), cpu_seconds(world, drain=True)))
    yield Row(
        f"plan the drain of {NODES // 5} of {NODES} Nodes, with {PODS} pods",
        f"{drained:.1f} s of CPU",
        f"without the drain {without:.1f} s",
        f"{drained / without:.0f}x the time",
        target("15 s", drained <= 15),
    )
