"""The real scheduler judges generated pod affinity and topology spread, and we must agree with it."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from plugins.module_utils._drain.displacement import stranded
from plugins.module_utils._drain.plan import plan_drain
from plugins.module_utils._kube.nodes import list_nodes
from plugins.module_utils._kube.workloads import load_workloads
from plugins.module_utils._model.pod import REQUIRED, Pod
from tests.lab.processes import wait_for

HOST = "kubernetes.io/hostname"
NODES = {
    "old": {"zone": "a", "rack": "1", "disk": "ssd"},
    "a1": {"zone": "a", "rack": "2", "disk": "ssd"},
    "b1": {"zone": "b", "rack": "1", "disk": "ssd"},
    "b2": {"zone": "b", "rack": "2"},
    "tainted": {"zone": "c", "rack": "2"},
    "bare": {"disk": "ssd"},
}
KEYS = (HOST, "zone", "zone", "rack")
APPS = ("web", "db", "rare")


def selector(dice):
    either = {"matchExpressions": [{"key": "app", "operator": "In", "values": dice.sample(APPS, 2)}]}
    return dice.choice([either, *({"matchLabels": {"app": app}} for app in (*APPS, "web"))])


def term(dice):
    reach = dice.choice(({}, {}, {}, {"namespaces": ["kube-public"]}, {"namespaceSelector": {}}))
    return {"topologyKey": dice.choice(KEYS), "labelSelector": selector(dice)} | reach


def spread(dice, key):
    options = [{"minDomains": 4}, {"nodeAffinityPolicy": "Ignore"}, {"matchLabelKeys": ["revision"]}]
    anyway = {"whenUnsatisfiable": "ScheduleAnyway"}
    return {
        "topologyKey": key,
        "labelSelector": selector(dice),
        "maxSkew": dice.choice((1, 1, 2)),
        "whenUnsatisfiable": "DoNotSchedule",
        "nodeTaintsPolicy": dice.choice(("Honor", "Ignore")),
    } | dice.choice([{}, {}, anyway, *options])


def labels(dice, apps=APPS):
    return {"app": dice.choice(apps), "revision": dice.choice("12")}


def pod_spec(dice):
    keys = dice.sample(sorted(set(KEYS)), dice.choice((0, 1, 1, 2)))
    terms = {"podAffinity": dice.choice((0, 0, 0, 1, 2)), "podAntiAffinity": dice.choice((0, 0, 0, 0, 1))}
    return {
        "nodeSelector": dice.choice(({}, {}, {"disk": "ssd"})),
        "topologySpreadConstraints": [spread(dice, key) for key in keys],
        "affinity": {kind: {REQUIRED: [term(dice) for _ in range(count)]} for kind, count in terms.items() if count},
    }


def populate(cluster, dice):
    for name, node_labels in NODES.items():
        taints = {"old": ["node.kubernetes.io/unschedulable:NoSchedule"], "tainted": ["fault:NoSchedule"]}
        cluster.add_node(name, node_labels, taints.get(name, ()))
        # Each Node alone offers a resource, through which a pod can be aimed at it without touching its selectors.
        cluster.api.patch("nodes", f"{name}/status", {"status": {"allocatable": {f"example.com/{name}": "999"}}})
    for number in range(8):
        cluster.add_pod(f"resident{number}", {"labels": labels(dice, APPS[:2])}, nodeName=dice.choice([*NODES][1:]))
    cluster.api.patch("nodes", "bare", {"metadata": {"labels": {"last": "change"}}})
    cluster.add_pod("probe", nodeSelector={"last": "change"})
    cluster.wait_running("probe")


def scheduled(cluster, pods):
    """Whether the scheduler binds all the pods, which are then deleted. It learns of pods in the order of events."""

    def verdict(name):
        pod = cluster.api.get("pods", name, "default")
        return (pod["spec"].get("nodeName") or pod["status"].get("conditions")) and pod

    names = [cluster.add_pod(name, {"labels": labels}, **spec)["metadata"]["name"] for name, labels, spec in pods]
    found = [wait_for(lambda name=name: verdict(name), "the scheduler's verdict", pause=0.01) for name in names]
    for name in names:
        cluster.api.delete("pods", name, "default")
    return all(each["spec"].get("nodeName") for each in found)


def on_old(name, pod_labels, spec):
    """A StatefulSet's, whose replacement comes when it has gone, as the pods do that the scheduler is shown here."""
    metadata = {"name": name, "labels": pod_labels, "ownerReferences": [{"kind": "StatefulSet", "controller": True}]}
    return Pod.from_api({"metadata": metadata, "spec": spec | {"nodeName": "old"}})


@pytest.mark.parametrize("seed", [1, 2])
def test_we_agree_with_the_scheduler_on_every_pod_and_node(cluster, client, seed):
    dice, outcomes = random.Random(seed), Counter()
    populate(cluster, dice)
    workloads, nodes = load_workloads(client), list_nodes(client).values()
    for number in range(60):
        pod_labels, spec = labels(dice), pod_spec(dice)
        for node in ("a1", "b1", "b2", "bare"):
            container = {"name": "main", "image": "app", "resources": {"limits": {f"example.com/{node}": "1"}}}
            aimed = (f"{number}.{node}", pod_labels, spec | {"containers": [container]})
            pod = on_old(*aimed)
            stuck = stranded(replace(workloads, pods=(*workloads.pods, pod)), [pod], nodes)
            assert (not stuck) == scheduled(cluster, [aimed]), (aimed, stuck)
            causes = ("pod affinity", "anti-affinity", "maxSkew", "needs the label zone")
            outcomes.update([cause for cause in causes if cause in stuck[0].reason] if stuck else ["fits"])
    # Each has to decide now and then, or the agreement would prove little.
    assert min(outcomes[each] for each in ("fits", *causes)) >= 3, outcomes


@pytest.mark.parametrize("seed", [3, 4])
def test_the_scheduler_binds_every_group_that_we_call_movable_in_any_order(cluster, client, seed):
    dice, outcomes = random.Random(seed), Counter()
    populate(cluster, dice)
    workloads, nodes = load_workloads(client), list_nodes(client).values()
    for number in range(120):
        # Unlike pods that repel each other would not have shared a Node.
        kinds = [(labels(dice), pod_spec(dice)) for _ in range(dice.choice((1, 2)))]
        for _labels, spec in kinds if len(kinds) > 1 else ():
            spec["affinity"].pop("podAntiAffinity", None)
        group = [(f"{number}.{each}", *dice.choice(kinds)) for each in range(dice.randint(2, 4))]
        pods = [on_old(*each) for each in group]
        plan = plan_drain(replace(workloads, pods=(*workloads.pods, *pods)), pods, nodes, by_cordon=True)
        if not plan.stuck:
            dice.shuffle(group)
            assert scheduled(cluster, group), group
        outcomes["stuck" if plan.stuck else "spread" if any(pod.spreads for pod in pods) else "other"] += 1
    assert min(outcomes["stuck"], outcomes["spread"]) >= 10, outcomes
