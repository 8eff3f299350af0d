import json

import pytest

from plugins.module_utils._apps.flink.rollout import Awaited
from plugins.module_utils._apps.flink.status import error_of, standing
from tests.unit.apps.flink.support import manifest

RUNS, SUSPENDED = {"job": {}}, {"job": {"state": "suspended"}}
REJECTED = json.dumps({"type": "org.apache.flink.kubernetes.operator.exception.ValidationException", "message": "No"})


def live(spec=RUNS, job=None, seen=2, phase="DEPLOYED", manager="READY", lifecycle="DEPLOYED", error=None):
    status = {
        "observedGeneration": seen,
        "reconciliationStatus": {"state": phase, "lastReconciledSpec": seen and json.dumps({"spec": RUNS})},
        "jobStatus": {"state": job},
        "jobManagerDeploymentStatus": manager,
        "lifecycleState": lifecycle,
        "error": error,
    }
    return manifest(metadata={"generation": 2}, **spec) | {"status": status}


def bare(spec=RUNS, **status):
    return live(spec) | {"status": status}


CASES = {
    "running": (live(job="RUNNING"), "done"),
    "running after a savepoint has failed": (live(job="RUNNING", error="Timeout"), "done"),
    "a session job that was put back": (live(job="RUNNING", error=REJECTED) | {"kind": "FlinkSessionJob"}, "done"),
    "only the job's state": (bare(jobStatus={"state": "RUNNING"}), "done"),
    "only the lifecycle": (bare(lifecycleState="STABLE"), "done"),
    "only the JobManager of a session cluster": (bare({}, jobManagerDeploymentStatus="READY"), "done"),
    "no reconciliationStatus": (bare(observedGeneration=2, jobStatus={"state": "RUNNING"}), "done"),
    "only the JobManager of a job": (bare(jobManagerDeploymentStatus="READY"), "waiting"),
    "stable once, and restarting": (live(job="RESTARTING", lifecycle="STABLE"), "waiting"),
    "an error of no generation": (bare(jobStatus={"state": "RUNNING"}, error="No"), "waiting"),
    "suspended from the start, with an error": (bare(SUSPENDED, error="No"), "waiting"),
    "only the lifecycle and an error": (bare(lifecycleState="FAILED", error="No"), "failed"),
    "rejected under the operator's new defaults": (live(job="RUNNING", error=REJECTED), "failed"),
    "a finished batch job whose JobManager is shut down": (live(job="FINISHED", manager="MISSING"), "done"),
    "a session cluster": (live({}), "done"),
    "suspended from the start": (manifest(metadata={"generation": 1}, **SUSPENDED), "done"),
    "edited while suspended": (live(SUSPENDED, seen=1, lifecycle="SUSPENDED"), "done"),
    "not seen": (manifest(metadata={"generation": 1}), "waiting"),
    "the old job runs": (live(job="RUNNING", seen=1), "waiting"),
    "the old job had failed": (live(job="FAILED", seen=1, lifecycle="FAILED", error="Old"), "waiting"),
    "the old spec was rolled back": (live(seen=1, phase="ROLLED_BACK"), "waiting"),
    "stopped for an upgrade": (live(job="FINISHED", phase="UPGRADING"), "waiting"),
    "still to be suspended": (live(SUSPENDED, job="RUNNING", seen=1), "waiting"),
    "a session cluster that starts": (live({}, manager="DEPLOYING"), "waiting"),
    "an image that may yet be pulled": (live(job="RECONCILING", manager="ERROR", error="ErrImagePull"), "waiting"),
    "a first submission that is retried": (live(phase="UPGRADING", lifecycle="FAILED", error="Timeout"), "waiting"),
    "rejected from the start": (live(seen=None, lifecycle="FAILED", error=REJECTED), "failed"),
    "rejected while the old job runs": (live(job="RUNNING", seen=1, error=REJECTED), "failed"),
    "rejected while suspended": (live(SUSPENDED, seen=1, lifecycle="SUSPENDED", error=REJECTED), "failed"),
    "failed": (live(job="FAILED"), "failed"),
    "beyond recovery": (live(manager="MISSING", lifecycle="FAILED", error="Manual restore required."), "failed"),
    "rolled back": (live(job="RUNNING", phase="ROLLED_BACK"), "failed"),
    "being deleted": (live(job="RUNNING") | {"metadata": {"deletionTimestamp": "now"}}, "failed"),
}


@pytest.mark.parametrize(("seen", "verdict"), CASES.values(), ids=CASES)
def test_the_verdict(seen, verdict):
    assert standing(seen, None).verdict == verdict


def test_an_error_from_before_the_run_counts_only_once_it_has_come_back():
    rejected = live(seen=1, error=REJECTED)
    awaited, verdicts = Awaited(rejected, "jobs", before=rejected), []
    for each in (rejected, live(seen=1), rejected, None):
        awaited.see(each)
        verdicts.append(awaited.standing.verdict)
    assert verdicts == ["waiting", "waiting", "failed", "failed"]


@pytest.mark.parametrize(
    ("quiet", "before", "lacks_nodes"),
    [
        (bare(SUSPENDED), {}, False),
        (live(SUSPENDED, seen=1, lifecycle="SUSPENDED"), {"metadata": {"generation": 1}}, False),
        (bare(jobStatus={"state": "RUNNING"}), {"metadata": {"generation": 1}}, False),
        (bare(), {}, True),
    ],
    ids=["suspended from the start", "edited while suspended", "a status of no generation", "an empty pool"],
)
def test_silence_is_consent_only_once_the_operator_has_had_time_to_object(quiet, before, lacks_nodes):
    def verdict(seen, before, is_early):
        awaited = Awaited(seen, "jobs", before, lacks_nodes)
        awaited.see(seen, is_early)
        return awaited.standing.verdict

    assert verdict(quiet, before, is_early=True) == "waiting"
    assert verdict(quiet, before, is_early=False) == "done"
    assert verdict(quiet, None, is_early=True) == verdict(quiet, quiet, is_early=True) == "done"
    assert verdict(quiet | {"status": quiet["status"] | {"error": REJECTED}}, before, is_early=True) == "failed"


def blue_green(spec, recorded, state="ACTIVE_BLUE", job="RUNNING", error=None):
    last = json.dumps({"spec": {"template": {"spec": {"mode": "native"} | recorded}}})
    status = {"blueGreenState": state, "jobStatus": {"state": job}, "lastReconciledSpec": last, "error": error}
    return manifest("FlinkBlueGreenDeployment", template={"spec": spec}) | {"status": status}


OLD, NEW = {"image": "a"}, {"image": "b"}


@pytest.mark.parametrize(
    ("seen", "verdict"),
    [
        (blue_green(OLD, OLD), "done"),
        (blue_green(OLD | {"mode": "native"}, OLD), "done"),
        (blue_green(NEW, OLD), "waiting"),
        (blue_green({}, OLD), "waiting"),
        (blue_green(NEW, NEW, "TRANSITIONING_TO_GREEN"), "waiting"),
        (blue_green(NEW, NEW, "ACTIVE_GREEN"), "done"),
        (blue_green(NEW, NEW, job="FAILING", error="Aborting deployment"), "failed"),
        (blue_green(SUSPENDED, OLD), "waiting"),
        (blue_green(SUSPENDED, SUSPENDED, job="SUSPENDED"), "done"),
    ],
)
def test_a_blue_green_deployment_is_done_after_its_transition(seen, verdict):
    assert standing(seen, blue_green(OLD, OLD)).verdict == verdict


def test_an_error_is_told_with_its_causes_and_each_once():
    causes = [{"message": "Could not deploy"}, {"type": "java.lang.NullPointerException"}]
    thrown = json.dumps({"message": "Failed: Could not deploy", "stackTrace": "at", "throwableList": causes})
    assert error_of(live(error=thrown)) == "Failed: Could not deploy Caused by: java.lang.NullPointerException"
    assert [error_of(live(error=each)) for each in ("Job Not Found", "", None)] == ["Job Not Found", None, None]
