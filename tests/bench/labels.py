"""Changing one label on 1,000 Nodes."""

import itertools
import json

from tests.bench.measuring import Cost, beside, empty_fleet, expect_label, medians, ours, peer, timed

NODES = 1000
LOOPED = 10


def add_vms(fleet, count):
    """Nodes that are already managed, with the label rack=old."""
    fleet.hosts = {f"n{number:04}": {} for number in range(count)}
    fleet.cluster.add_idle_nodes(fleet.hosts)
    relabel(fleet, "old", "set-up")


def relabel(fleet, value, title, weigh=False):
    fleet.vars["node_labels"] = {"rack": value}
    cost = ours(fleet, title, weigh=weigh)
    expect_label(fleet, "rack", value, len(fleet.hosts))
    return cost


def measure():
    """The peers keep a label of their own, so that nobody takes one away from another."""
    values = (f"v{number}" for number in itertools.count())

    def by_peer(nodes, run):
        value = next(values)
        manifests = [
            {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": {"row": value}}}
            for name in list(fleet.hosts)[:nodes]
        ]
        (path := fleet.directory / "nodes.yml").write_text("\n---\n".join(map(json.dumps, manifests)))
        cost = run(str(path), manifests)
        expect_label(fleet, "row", value, nodes)
        return cost

    def kubectl(path, _manifests):
        return timed(fleet, "kubectl", "kubectl", "apply", "--server-side", "--force-conflicts", "-f", path)

    def one_file(path, _manifests):
        return peer(fleet, "k8s, one file", {"kubernetes.core.k8s": {"src": path}})

    def loop(_path, manifests):
        task = {"kubernetes.core.k8s": {"definition": "{{ item }}"}, "loop": manifests}
        return peer(fleet, f"k8s, a loop of {LOOPED}", task)

    def once():
        cost = relabel(fleet, next(values), f"nodes, {NODES} Nodes")
        idle = ours(fleet, "nodes, nothing to change")
        empty = peer(fleet, "an empty play", None, hosts="all")
        return cost, idle, empty, by_peer(NODES, kubectl), by_peer(NODES, one_file), by_peer(LOOPED, loop)

    with empty_fleet() as fleet:
        add_vms(fleet, NODES)
        by_peer(NODES, kubectl)
        cost, idle, empty, by_kubectl, by_file, looped = medians(once)

    work = f"Change a label on {NODES} Nodes"
    return [
        beside(work, cost, "kubectl apply --server-side", by_kubectl, at_least=0.75),
        beside(work, cost, "k8s, one file", by_file, at_least=1),
        beside(work, cost, f"k8s in a loop, scaled up from {LOOPED}", Cost(looped.seconds * NODES / LOOPED)),
        beside("The same, nothing to change", idle, "a play with no task", empty),
    ]
