from dataclasses import replace

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._control_plane.plan import MEMORY, plan_evictions, plan_taints
from plugins.module_utils._control_plane.settings import ControlPlaneSettings
from plugins.module_utils._model.marks import Mark
from plugins.module_utils._model.node import CONTROL_PLANE, MASTER
from plugins.module_utils._model.ownership import ANNOTATION, Ownership, with_ownership
from plugins.module_utils._model.workloads import Workloads
from tests.unit.nodes.world import taken_out
from tests.unit.placement.objects import node, pod

NEW, OLD = f"{CONTROL_PLANE}:NoSchedule", f"{MASTER}:NoSchedule"
SEEN = {MEMORY: '{"version": 1, "worker_seen": true}'}
WORKER = node("worker1")
OPENSHIFT = {"labels": {"node.openshift.io/os_id": "rhcos"}}
TALOS = {"info": {"osImage": "Talos (v1.9.1)"}}


def control(*taints, name="control1", labels=None, **fields):
    return node(name, {CONTROL_PLANE: "", **(labels or {})}, taints, **fields)


def plan(workloads, *nodes, version=(1, 34), force=False):
    return plan_taints(ControlPlaneSettings(workloads, force), nodes, version)


def taints(planned):
    return [str(taint) for taint in planned.nodes[0].taints]


@pytest.mark.parametrize(("minor", "wanted"), [(19, [OLD]), (23, [OLD]), (24, [OLD, NEW]), (25, [NEW])])
def test_forbid_uses_the_key_of_the_release(minor, wanted):
    assert taints(plan("forbid", control(), WORKER, version=(1, minor))) == wanted


def test_a_taint_with_a_value_counts():
    assert not plan("forbid", control(f"{CONTROL_PLANE}=true:NoSchedule"), WORKER).changes


def test_an_outdated_taint_stays_with_a_warning():
    planned = plan("forbid", control(OLD), WORKER)

    assert taints(planned) == [OLD, NEW]
    assert f"kubectl taint node control1 {MASTER}-" in planned.warnings[0]


@pytest.mark.parametrize(
    ("workers", "shortage"),
    [
        ([], "there is no worker"),
        ([node("w", ready=False)], "w is not Ready"),
        ([node("w", cordoned=True)], "w is cordoned"),
        ([node("w", {}, ["gpu:NoSchedule"])], "w has the taint gpu:NoSchedule"),
        ([node("w", {"kubernetes.io/os": "windows"})], "w runs Windows"),
    ],
)
def test_without_a_usable_worker_forbid_is_refused_and_auto_allows_unless_one_is_down(workers, shortage):
    with pytest.raises(MetalpoolError, match=f"{shortage}.*control_plane_force"):
        plan("forbid", control(), *workers)

    assert taints(plan("forbid", control(), *workers, force=True)) == [NEW]
    assert not plan("forbid", control(NEW), *workers).changes
    opened = [] if "not Ready" in shortage else [f"control1: remove the taint {NEW} (auto: {shortage})"]
    assert [str(change) for change in plan("auto", control(NEW), *workers).changes] == opened


@pytest.mark.parametrize("down", [node("w", ready=False), node("w", {}, ["node.kubernetes.io/unreachable:NoExecute"])])
def test_a_first_auto_run_during_an_outage_opens_nothing(down):
    planned = plan("auto", control(NEW), down, node("gpu", {}, ["gpu:NoSchedule"]))
    assert (planned.changes, "taints stay as they are" in planned.warnings[0]) == ((), True)


def test_allow_warns_only_where_workers_exist_and_names_taints_that_remain():
    assert plan("allow", control(OLD, NEW)).warnings == ()
    assert "starve etcd" in plan("allow", control(), WORKER).warnings[0]
    assert "CriticalAddonsOnly" in plan("allow", control(NEW, "CriticalAddonsOnly=true:NoExecute")).warnings[0]


def test_in_an_outage_auto_neither_opens_nor_closes_and_hands_on_its_memory():
    planned = plan("auto", control(NEW, annotations=SEEN), control(name="control2"))

    assert [str(change) for change in planned.changes] == [
        "control2: remember that a worker has joined (auto: a worker has joined before)"
    ]
    assert planned.summary.startswith("The control plane is open to ordinary pods only on control2")


@pytest.mark.parametrize("memory", ["", "{", "null", '{"version": 2}', '{"version": 1, "worker_seen": false}'])
def test_a_strange_memory_keeps_the_control_plane_closed_until_allow(memory):
    closed = control(NEW, annotations={MEMORY: memory})

    assert not plan("auto", closed).changes
    assert not plan("auto", closed, WORKER).changes
    assert "damaged or from a newer release" in plan("auto", closed).warnings[0]
    assert plan("allow", closed).nodes == (control(),)


@pytest.mark.parametrize(
    ("marks", "taint", "setting"),
    [(OPENSHIFT, OLD, 'mastersSchedulable": '), (TALOS, NEW, "cluster.allowSchedulingOnControlPlanes: ")],
)
def test_a_distribution_that_keeps_the_taint_is_not_fought(marks, taint, setting):
    with pytest.raises(MetalpoolError, match=f"{setting}true"):
        plan("allow", control(taint, **marks))
    with pytest.raises(MetalpoolError, match=f"{setting}false"):
        plan("auto", control(**marks), WORKER)

    planned = plan("auto", control(taint, **marks), WORKER)
    assert (taints(planned), planned.warnings) == ([taint], ())


@pytest.mark.parametrize("workloads", ["allow", "auto"])
def test_a_taint_that_the_inventory_declares_is_not_fought(workloads):
    declared = Ownership("default", "control1", {Mark(CONTROL_PLANE, "NoSchedule"): "custom"})

    with pytest.raises(MetalpoolError, match="Take it out of node_taints"):
        plan(workloads, with_ownership(control(NEW), declared))
    with pytest.raises(MetalpoolError, match=r"Cannot tell whether .* control1: .* is damaged"):
        plan(workloads, control(NEW, annotations={ANNOTATION: "{"}))
    assert taints(plan(workloads, with_ownership(control(OLD), declared))) == []


def test_a_hosted_control_plane_needs_nothing():
    planned = plan("forbid", WORKER)

    assert not planned.changes
    assert "no control-plane Nodes" in planned.summary


def test_pods_are_evicted_only_from_tainted_nodes():
    workloads = Workloads((pod("web", "control1"), pod("other", "worker1")))

    assert plan_evictions(plan("allow", control(NEW), WORKER), workloads) == ((), ())
    assert plan_evictions(plan("forbid", control(), WORKER), workloads) == (workloads.pods[:1], ())


def test_maintenance_opens_no_control_plane_and_its_node_loses_no_pod():
    for worker in (taken_out(WORKER), replace(taken_out(WORKER), cordoned=False)):
        planned = plan("auto", control(NEW), worker)
        assert (planned.changes, "worker1 is out for maintenance" in planned.warnings[0]) == ((), True)
    planned = plan("forbid", taken_out(control()), WORKER)
    assert (planned.nodes[0].cordoned, taints(planned)) == (True, [NEW])
    assert plan_evictions(planned, Workloads((pod("web", "control1"),))) == ((), ())


FOREIGN = ["gpu:NoSchedule", "node.kubernetes.io/unreachable:NoExecute", f"{MASTER}:PreferNoSchedule"]
NODES = st.builds(
    node,
    st.just(""),
    st.sampled_from([{}, {CONTROL_PLANE: ""}, {MASTER: "true"}]),
    st.lists(st.sampled_from([NEW, OLD, *FOREIGN]), unique=True, max_size=3),
    ready=st.booleans(),
    annotations=st.sampled_from([{}, SEEN, {"other": "kept"}]),
)


@settings(deadline=None)
@given(st.sampled_from(["allow", "forbid", "auto"]), st.lists(NODES, max_size=5), st.integers(22, 26), st.booleans())
def test_planning_again_gives_nothing_and_what_is_foreign_survives(workloads, unnamed, minor, force):
    nodes = [replace(each, name=f"node{number}") for number, each in enumerate(unnamed)]
    try:
        planned = plan(workloads, *nodes, version=(1, minor), force=force)
    except MetalpoolError:
        reject()

    def foreign(each):
        return [taint for taint in each.taints if str(taint) in FOREIGN], each.annotations.get("other"), each.labels

    assert not plan(workloads, *planned.nodes, version=(1, minor), force=force).changes
    for change in planned.changes:
        assert change.before.is_control_plane
        assert foreign(change.after) == foreign(change.before)


def test_auto_does_not_open_in_an_outage_what_forbid_has_closed():
    closed, worker = plan("forbid", control(), node("worker1")).nodes
    assert plan("auto", closed, replace(worker, ready=False)).changes == ()
