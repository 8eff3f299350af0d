from dataclasses import replace

import pytest

from plugins.module_utils._model.marks import SOURCES, Mark
from plugins.module_utils._model.ownership import ANNOTATION, Ownership, with_ownership
from plugins.module_utils._placement.explanation import explanation
from plugins.module_utils._placement.fit import Subject, placements
from tests.unit.nodes.world import OUT, taken_out
from tests.unit.placement.objects import affinity, node


def pending(name="web", status=None, owner="ReplicaSet", **spec):
    metadata = {"name": name, "ownerReferences": [{"kind": owner, "controller": True}]}
    return Subject.from_pod({"metadata": metadata, "spec": spec, "status": {"phase": "Pending", **(status or {})}})


def test_replicas_and_nodes_are_grouped_with_the_easiest_fix_first():
    nodes = [
        node("a", {}, ["node.kubernetes.io/unschedulable:NoSchedule"], cordoned=True),
        node("b", {"pool": "gpu"}, ["gpu=yes:NoSchedule", "soft:PreferNoSchedule"]),
        node("c", {"pool": "gpu"}, ["gpu=yes:NoSchedule"]),
    ]
    pods = [pending(name, nodeSelector={"pool": "gpu"}) for name in ("web-1", "web-2")]

    assert explanation(placements(pods, nodes)) == [
        "default/web-1, default/web-2: Pending, fits no Node",
        "  Not on b, c:",
        "    the taint gpu=yes:NoSchedule is not tolerated",
        '      Fix: add the toleration {key: gpu, value: "yes", effect: NoSchedule}, or remove the taint',
        "  Not on a:",
        "    the nodeSelector needs the label pool=gpu",
        "      Fix: give a Node the label pool=gpu, or correct the nodeSelector",
        "    cordoned",
        "      Fix: run `kubectl uncordon` once the work on the Node is done",
    ]


def test_a_node_that_is_out_has_one_obstacle_for_that_with_its_reason():
    down = [f"node.kubernetes.io/{name}:NoExecute" for name in ("unreachable", "out-of-service")]
    nodes = [taken_out(node("a", taints=[*down, "gpu:NoSchedule"]))]
    fix = "Fix: run the maintenance_end playbook for its host once the work is done"
    for pod in (pending(), pending(tolerations=[{"operator": "Exists", "effect": "NoSchedule"}])):
        lines = explanation(placements([pod], nodes))
        assert lines[1:4] == ["  Not on a:", f"    {OUT}", f"      {fix}"]
        assert ("kubernetes.io" in "".join(lines), "gpu" in "".join(lines)) == (False, pod == pending())
    assert placements([pending(tolerations=[{"operator": "Exists"}])], nodes)[0].fits == ("a",)
    assert explanation(placements([pending(nodeName="a")], nodes))[-2:] == [f"  a is {OUT}", f"    {fix}"]


def test_affinity_names_only_what_the_node_lacks():
    terms = affinity([("ssd", "Exists"), ("cores", "Gt", "8"), ("old", "DoesNotExist")], [("pool", "In", "a", "b")])

    lines = explanation(placements([pending(affinity=terms)], [node("a", {"ssd": "", "cores": "4", "old": ""})]))

    assert lines[2:] == [
        "    the node affinity needs cores>8 and !old, or pool in (a, b)",
        "      Fix: label a Node so that it meets pool in (a, b), or correct the node affinity",
    ]


def test_a_scheduled_pod_gets_the_kubelets_words_and_they_cannot_steer_the_terminal():
    status = {"containerStatuses": [{"state": {"waiting": {"reason": "ErrImagePull", "message": "no\x1b[2J tag"}}}]}

    assert explanation(placements([pending(status=status, nodeName="a")], [node("a")])) == [
        "default/web: Pending, but already scheduled to a, so placement is not the cause",
        "  The kubelet says: ErrImagePull: no [2J tag",
    ]


def test_a_daemon_sets_pod_is_judged_on_its_own_node_alone():
    term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["a"]}]}
    own = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}}

    lines = explanation(placements([pending(owner="DaemonSet", affinity=own)], [node("a"), node("b")]))

    assert lines[0] == "default/web: Pending, fits 1 of 2 Nodes (a)"
    assert not any("Fix" in line for line in lines)


@pytest.mark.parametrize(
    ("key", "fix"),
    [
        ("node.kubernetes.io/disk-pressure", "Fix: see the Node's conditions"),
        ("node.cloudprovider.kubernetes.io/uninitialized", "Fix: check the cloud controller manager"),
    ],
)
def test_a_taint_that_reports_a_fault_is_not_to_be_tolerated(key, fix):
    assert fix in explanation(placements([pending()], [node("a", {}, [f"{key}:NoSchedule"])]))[-1]


def test_a_long_list_of_groups_is_cut_short():
    nodes = [node(f"n{number}", {}, [f"t{number}:NoSchedule"]) for number in range(11)]

    assert explanation(placements([pending()], nodes))[-1].startswith("  Not on 3 more Nodes")


def test_a_cluster_without_nodes_is_said_to_have_none():
    assert explanation(placements([pending()], [])) == ["default/web: Pending, but the cluster has no Nodes"]


def owning(plain, marks, **fields):
    return with_ownership(plain, Ownership("default", plain.name, marks, **fields))


def fixes(subject, *nodes):
    [placement] = placements([subject], nodes)
    return {group.nodes: [each.fix for each in group.obstacles] for group in placement.excluded}


def test_a_label_of_ours_is_not_to_be_set_by_hand():
    nodes = [owning(node(name, {"health": "Degraded"}), {Mark("health"): "health"}) for name in "ab"]

    assert fixes(pending(nodeSelector={"health": "OK"}), *nodes, node("c", {"health": "Degraded"})) == {
        ("a", "b"): [
            "metalpool.k8s owns the label health (source: health) and would undo a change by hand: repair the hardware "
            "or BMC fault that the report playbook shows, then run the nodes playbook, or correct the nodeSelector"
        ],
        ("c",): ["give a Node the label health=OK, or correct the nodeSelector"],
    }


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_is_named_with_where_to_turn(source):
    [[fix]] = fixes(pending(nodeSelector={"k": "x"}), owning(node("a", {"k": "y"}), {Mark("k"): source})).values()

    assert f"owns the label k (source: {source})" in fix
    assert "inventory" in fix or "report playbook" in fix


@pytest.mark.parametrize("pinned_to", [None, "a"])
@pytest.mark.parametrize(("source", "remedy"), [("rules", "fault"), ("custom", "node_taints"), ("pool", "inventory")])
def test_a_taint_of_ours_is_not_to_be_removed_by_hand(source, remedy, pinned_to):
    fenced = owning(node("a", {}, ["bad=yes:NoExecute", "other:NoExecute"]), {Mark("bad", "NoExecute"): source})

    [[ours, other]] = fixes(replace(pending(), pinned_to=pinned_to), fenced).values()

    assert ours.startswith(f"metalpool.k8s owns the taint bad:NoExecute (source: {source})")
    assert remedy in ours
    assert "remove the taint" not in ours
    assert other.endswith("or remove the taint")


def test_an_affinity_tells_our_labels_from_the_others():
    terms = affinity([("health", "In", "OK"), ("health", "NotIn", "Degraded"), ("rack", "Exists")])
    degraded = owning(node("a", {"health": "Degraded"}), {Mark("health"): "health"})

    [[fix]] = fixes(pending(affinity=terms), degraded).values()

    assert fix.startswith("label a Node so that it meets rack; also, metalpool.k8s owns the label health")
    assert fix.count("owns") == 1


def test_the_cordon_of_a_drain_is_left_to_the_playbook():
    assert fixes(pending(), owning(node("a", cordoned=True), {}, cordoned=True)) == {
        ("a",): ["metalpool.k8s owns this cordon, for a drain: let the nodes playbook finish, or run it again"]
    }


def test_a_damaged_record_owns_nothing():
    [[fix]] = fixes(pending(), node("a", {}, ["bad:NoSchedule"], annotations={ANNOTATION: "{"})).values()

    assert fix.endswith("or remove the taint")
