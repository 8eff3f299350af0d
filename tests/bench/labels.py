"""Changing one label on 1,000 Nodes."""

import json

from tests.bench.measuring import Cost, beside, empty_fleet, expect_label, ours, peer, timed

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
    with empty_fleet() as fleet:
        add_vms(fleet, NODES)

        def manifests(value):
            return [
                {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": {"rack": value}}}
                for name in fleet.hosts
            ]

        def file_of(value):
            (path := fleet.directory / f"{value}.yml").write_text("\n---\n".join(map(json.dumps, manifests(value))))
            return str(path)

        cost = relabel(fleet, "new", f"nodes, {NODES} Nodes")
        one_file = peer(fleet, "k8s, one file", {"kubernetes.core.k8s": {"src": file_of("k8s")}})
        expect_label(fleet, "rack", "k8s", NODES)
        kubectl = timed(
            fleet, "kubectl", "kubectl", "apply", "--server-side", "--force-conflicts", "-f", file_of("kubectl")
        )
        expect_label(fleet, "rack", "kubectl", NODES)
        task = {"kubernetes.core.k8s": {"definition": "{{ item }}"}, "loop": manifests("loop")[:LOOPED]}
        looped = peer(fleet, f"k8s, a loop of {LOOPED}", task)
        expect_label(fleet, "rack", "loop", LOOPED)

    work = f"Change a label on {NODES} Nodes"
    return [
        beside(work, cost, "k8s, one file", one_file, at_least=1),
        beside(work, cost, "kubectl apply --server-side", kubectl),
        beside(work, cost, f"k8s in a loop, scaled up from {LOOPED}", Cost(looped.seconds * NODES / LOOPED, 0)),
    ]
