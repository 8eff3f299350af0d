import pytest

from plugins.module_utils._placement.explanation import explanation
from plugins.module_utils._placement.fit import Subject, placements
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
