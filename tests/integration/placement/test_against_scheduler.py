"""The real scheduler decides every pair of a generated pod and a generated Node, and we must agree with it."""

import random
from collections import Counter

import pytest

from plugins.module_utils._placement.run import explain_manifests
from tests.lab.processes import wait_for

NODES = [f"node{number}" for number in range(6)]
CORDONED = NODES[0]
SPECS = 70
KEYS = ("disk", "example.com/size")
VALUES = ("", "ssd", "7", "08", "10", "1_0", "9223372036854775808")
TAINT_KEYS = ("dedicated", "example.com/fault")
EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")
CORDON = "node.kubernetes.io/unschedulable"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
SCHEDULER_SAYS = {
    "selector": ("node affinity", "NodeAffinity", "pod affinity terms conflict"),
    "affinity": ("node affinity", "NodeAffinity", "pod affinity terms conflict"),
    "taint": ("untolerated taint",),
    "cordon": ("were unschedulable", "untolerated taint"),
}


def some(dice, make, most):
    return [make(dice) for _ in range(dice.randint(0, most))]


def labels(dice, chance):
    return {key: dice.choice(VALUES) for key in KEYS if dice.random() < chance}


def expression(dice):
    operator = dice.choice(("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"))
    bound = [dice.choice(("7", "8", "9", "010", "ssd"))]
    values = {"In": dice.sample(VALUES, 3), "NotIn": dice.sample(VALUES, 2), "Gt": bound, "Lt": bound}
    return {"key": dice.choice(KEYS), "operator": operator, "values": values.get(operator, [])}


def term(dice):
    name = {"key": "metadata.name", "operator": dice.choice(("In", "NotIn")), "values": [dice.choice(NODES)]}
    return {"matchExpressions": some(dice, expression, 2), "matchFields": [name] if dice.random() < 0.3 else []}


def toleration(dice):
    key, effect = dice.choice((*TAINT_KEYS, CORDON, "")), dice.choice(("", "", *EFFECTS))
    seconds = {"tolerationSeconds": 600} if effect == "NoExecute" else {}
    if not key or dice.random() < 0.4:
        return {"key": key, "operator": "Exists", "effect": effect} | seconds
    return {"key": key, "operator": dice.choice(("", "Equal")), "value": dice.choice(("", "a")), "effect": effect}


def pod_spec(dice):
    spec = {"nodeSelector": labels(dice, 0.12), "tolerations": some(dice, toleration, 4)}
    if dice.random() < 0.7:
        spec["affinity"] = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term(dice), *some(dice, term, 2)]}}}
    return spec


def add_nodes(cluster, dice):
    for name in NODES:
        pairs = [f"{key}={dice.choice(('', 'a'))}" for key in TAINT_KEYS if name != CORDONED and dice.random() < 0.5]
        cluster.add_node(name, labels(dice, 0.8), [f"{pair}:{dice.choice(EFFECTS)}" for pair in pairs])
        # Each Node alone offers a resource, through which a pod can be aimed at it without touching its selectors.
        cluster.api.patch("nodes", f"{name}/status", {"status": {"allocatable": {f"example.com/{name}": "999"}}})
    cluster.api.patch("nodes", CORDONED, {"spec": {"unschedulable": True}})
    # The scheduler has seen all of the above once it binds a pod that needs the last change of all.
    cluster.api.patch("nodes", NODES[-1], {"metadata": {"labels": {"last": "change"}}})
    cluster.add_pod("probe", nodeSelector={"last": "change"}, tolerations=[{"operator": "Exists"}])
    cluster.wait_running("probe")


def scheduler_verdicts(cluster, specs):
    """For each spec and Node: None if the scheduler binds the pod there, and else its message."""
    for number, spec in enumerate(specs):
        for node in NODES:
            container = {"name": "main", "image": "app", "resources": {"limits": {f"example.com/{node}": "1"}}}
            cluster.add_pod(f"{number}.{node}", {"labels": {"app": "pair"}}, containers=[container], **spec)

    def decided():
        pods = cluster.pods("pair")
        return all(pod["spec"].get("nodeName") or pod["status"].get("conditions") for pod in pods) and pods

    return {
        pod["metadata"]["name"]: None if pod["spec"].get("nodeName") else pod["status"]["conditions"][0]["message"]
        for pod in wait_for(decided, "the scheduler's verdicts", pause=1)
    }


@pytest.mark.parametrize("seed", [1, 2])
def test_we_agree_with_the_scheduler_on_every_pod_and_node(cluster, client, seed):
    dice = random.Random(seed)
    add_nodes(cluster, dice)
    specs = [pod_spec(dice) for _ in range(SPECS)]
    manifests = [{"kind": "Pod", "metadata": {"name": str(number)}, "spec": spec} for number, spec in enumerate(specs)]

    theirs = scheduler_verdicts(cluster, specs)
    ours = explain_manifests(client, manifests)["placements"]

    outcomes = Counter()
    for spec, placement in zip(specs, ours, strict=True):
        verdicts = {node: theirs[f"{placement['name']}.{node}"] for node in NODES}
        assert placement["fits"] == [node for node in NODES if verdicts[node] is None], (spec, verdicts)
        outcomes["fits"] += len(placement["fits"])
        for group in placement["excluded"]:
            kinds = {obstacle["kind"] for obstacle in group["obstacles"]}
            for node in group["nodes"]:
                phrases = [phrase for kind in kinds for phrase in SCHEDULER_SAYS[kind]]
                assert any(phrase in verdicts[node] for phrase in phrases), (spec, node, verdicts[node])
            if len(kinds) == 1:
                outcomes[kinds.pop()] += len(group["nodes"])
    # Each kind of obstacle has to be the only cause now and then, or the agreement would prove little.
    assert min(outcomes[kind] for kind in ("fits", *SCHEDULER_SAYS)) >= 5, outcomes
