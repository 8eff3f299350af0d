import pytest

from plugins.module_utils._apps.stackable.availability import Sighting, selector_of
from plugins.module_utils._charts.values import merged
from tests.unit.placement.objects import node

NOON = "2026-01-01T12:00:00Z"
AVAILABLE = {"type": "Available", "status": "True"}


def product(*conditions, generation=1, **spec):
    written = [{"time": NOON}, {"time": "2026-01-01T13:00:00Z", "subresource": "status"}]
    return {
        "apiVersion": "hdfs.stackable.tech/v1alpha1",
        "kind": "HdfsCluster",
        "metadata": {"name": "it", "uid": "it", "generation": generation, "managedFields": written},
        "spec": merged(
            {"image": {"productVersion": "3.4.1"}, "nameNodes": {"roleGroups": {"a": {"replicas": 2}}}}, spec
        ),
        "status": {"conditions": list(conditions)},
    }


def workload(kind="StatefulSet", generation=1, **status):
    labels = {"component": "namenode", "role-group": "a", "version": "3.4.1-stackable26.3.0"}
    metadata = {"name": "a", "uid": "a", "generation": generation}
    return {
        "apiVersion": "apps/v1",
        "kind": kind,
        "metadata": metadata | {"labels": {f"app.kubernetes.io/{key}": value for key, value in labels.items()}},
        "spec": {"replicas": 2, "template": {"spec": {}}},
        "status": {"observedGeneration": generation, "replicas": 2, "availableReplicas": 2, "updatedReplicas": 2}
        | status,
    }


def event(reason, **times):
    return {"involvedObject": {"uid": "it"}, "reason": reason, "message": "why", **times}


@pytest.mark.parametrize(
    ("live", "made", "expected"),
    [
        (product(AVAILABLE), workload(), None),
        (product(), workload(), "its operator has not reported on it"),
        (product(AVAILABLE | {"status": "False", "message": "a\nb."}), workload(), "Available=False: a b"),
        (product(AVAILABLE, {"type": "Stopped", "status": "True"}), workload(), "Stopped=True"),
        (product(AVAILABLE, {"type": "ReconciliationPaused", "status": "True"}), workload(), "Paused=True"),
        (product(AVAILABLE), workload(updatedReplicas=1), "1 of 2 pods are up to date"),
        (product(AVAILABLE, image={"productVersion": "3.4.2"}), workload(), "from 3.4.1-stackable26.3.0 to 3.4.2"),
        (product(AVAILABLE, nameNodes={"roleGroups": {"a": {"replicas": 3}}}), workload(), "scaled it from 2 to 3"),
        (product(AVAILABLE, nameNodes={"roleGroups": {"b": {}}}), workload(), "nameNodes.b has no workload yet"),
        (product(AVAILABLE, nameNodes={"roleGroups": {"a": {"replicas": None}}}), workload(), None),
    ],
)
def test_the_condition_counts_only_if_the_workloads_agree(live, made, expected):
    said = Sighting(live, (made,)).shortfall([])
    assert said.endswith(expected) if expected else said is None


def test_a_workload_need_not_name_its_role_group():
    made = workload() | {"metadata": {"name": "a", "uid": "a", "generation": 1}}
    assert Sighting(product(AVAILABLE), (made,)).shortfall([]) is None


def test_a_product_with_no_status_is_not_available_for_lack_of_workloads():
    rejected = Sighting(product(), warnings=(event("ApplyFailed", lastTimestamp=NOON),), reports=False)
    unseen = Sighting(product() | {"kind": "SparkHistoryServer"}, reports=False)
    assert rejected.shortfall([]) == unseen.shortfall([]) == "its operator has made no workload for it"


def test_the_first_report_is_about_the_present_spec_whatever_came_before_it():
    seen = Sighting(product(AVAILABLE), warnings=(event("ApplyFailed", lastTimestamp=NOON),))
    assert seen.lag(None, is_upgraded=False, is_early=True) is None


def test_a_daemon_set_is_excused_on_a_node_that_is_down():
    seen = Sighting(
        product(AVAILABLE),
        (workload("DaemonSet", desiredNumberScheduled=2, updatedNumberScheduled=1, numberAvailable=1),),
    )
    assert seen.shortfall([node("a"), node("b", ready=False)]) is None
    assert seen.shortfall([node("a"), node("b")]) == "DaemonSet a: 1 of 2 pods are up to date"


def test_an_operator_gets_time_to_act_but_need_not():
    before = Sighting(product(AVAILABLE), (workload(),))
    edited = Sighting(product(AVAILABLE, generation=2), (workload(),))
    acted = Sighting(product(AVAILABLE, generation=2), (workload(generation=2),))
    assert "has not acted" in edited.lag(before, is_upgraded=False, is_early=True)
    assert "has not acted" in before.lag(before, is_upgraded=True, is_early=True)
    assert edited.lag(before, is_upgraded=False, is_early=False) is None
    assert acted.lag(before, is_upgraded=True, is_early=True) is None
    assert before.lag(before, is_upgraded=False, is_early=True) is None


@pytest.mark.parametrize(
    ("warning", "generation", "rejected"),
    [
        (event("ApplyFailed", eventTime="2026-01-01T12:00:00.500000Z"), 2, True),
        (event("ApplyFailed", eventTime="2026-01-01T11:59:59.500000Z"), 2, False),
        (event("ApplyFailed", eventTime="2026-01-01T11:00:00Z", series={"lastObservedTime": NOON}), 2, True),
        (event("ApplyFailed", lastTimestamp=NOON), 1, False),
        (event("InvalidHdfsCluster", lastTimestamp=NOON), 1, True),
    ],
)
def test_an_error_counts_if_it_is_about_the_present_spec(warning, generation, rejected):
    before = Sighting(product(AVAILABLE), (workload(),))
    seen = Sighting(product(AVAILABLE, generation=generation), (workload(),), (warning,))
    assert (seen.lag(before, is_upgraded=False, is_early=False) == "its operator rejects its spec") == rejected


def test_products_of_one_name_do_not_share_their_pods():
    assert selector_of(product()) == "app.kubernetes.io/name=hdfs,app.kubernetes.io/instance=it"
