import json
import re

import pytest
import yaml

from plugins.module_utils._apps.flink.chart import operator_defaults
from plugins.module_utils._apps.flink.deployments import Deployment
from plugins.module_utils._apps.flink.existing import Write
from plugins.module_utils._apps.flink.validation import Validator
from plugins.module_utils._charts.values import merged
from tests.docs import blocks
from tests.lab.binaries import ROOT
from tests.unit.apps.flink.support import manifest, read, refusal

OP = "kubernetes.operator."
DEFAULT = f"{OP}default-configuration."
MEMORY = {"resource": {"memory": "2g"}}
JOB = {"jarURI": "https://example.com/orders.jar", "parallelism": 1}
SOUND = {"flinkVersion": "v1_20", "jobManager": MEMORY, "taskManager": MEMORY, "job": JOB}
CHECKPOINTS, SAVEPOINTS = {"state.checkpoints.dir": "s3://a"}, {"state.savepoints.dir": "s3://b"}
STANDBY, STATEFUL = {"jobManager": {"replicas": 2}}, {"job": {"upgradeMode": "last-state"}}
NO_MEMORY = {"jobManager": None, "taskManager": None}


def cluster(spec=None, options=None, name="orders"):
    return manifest(metadata={"name": name}, **merged(SOUND, spec or {}, {"flinkConfiguration": options}))


def session_job(**spec):
    return manifest("FlinkSessionJob", **merged({"deploymentName": "session", "job": JOB}, spec))


def deployed(given):
    return given | {"status": {"reconciliationStatus": {"lastReconciledSpec": json.dumps({"spec": given["spec"]})}}}


def said(given, defaults=(), series=(1, 15), live=None, session=None):
    validator = Validator(series, None if defaults is None else dict(defaults))
    return list(validator.rejections(given, "jobs", live, session))


@pytest.mark.parametrize(
    ("given", "phrase"),
    [
        (cluster(name="n" * 46), "46 characters; shorten it to 45"),
        (cluster(name="1st"), "must start with a letter"),
        (cluster(name="orders.eu"), "only lower-case letters"),
        (manifest("FlinkBlueGreenDeployment", {"name": "n" * 40}, template={"spec": SOUND}), "shorten it to 39"),
        (cluster({"flinkVersion": None}), "flinkVersion is not set"),
        (cluster({"flinkVersion": "v1_14"}), "no longer supported"),
        (cluster({"jobManager": None}), "jobManager.resource.memory is not set"),
        (cluster({"taskManager": None}, {"taskmanager.memory.task.heap.size": "1g"}), "taskManager.resource.memory"),
        (cluster({"taskManager": None}, {"taskmanager.heap.size": "1g"}), "taskManager.resource.memory"),
        (cluster({"taskManager": {"resource": {"memory": "2 gigs"}}}), "cannot be '2 gigs'"),
        (cluster(STANDBY), "standby JobManagers need high availability"),
        (cluster(STANDBY, {"high-availability.type": "NONE", "high-availability": "zookeeper"}), "standby"),
        (cluster({"jobManager": {"replicas": 0}}), "jobManager.replicas must be at least 1"),
        (cluster({"taskManager": {"replicas": 0}}), "taskManager.replicas must be at least 1"),
        (cluster({"job": {"parallelism": None}}), "job.parallelism has no default"),
        (cluster(STATEFUL), "last-state needs a checkpoint directory"),
        (cluster({"job": {"upgradeMode": "savepoint"}}, SAVEPOINTS), "savepoint needs a checkpoint directory"),
        (cluster({"job": {"upgradeMode": "savepoint"}}, CHECKPOINTS), "savepoint needs a savepoint directory"),
        (cluster({"job": {"savepointTriggerNonce": 0}}), "savepointTriggerNonce needs a savepoint directory"),
        (cluster({}, {f"{OP}periodic.savepoint.interval": "1 h"}), "interval needs a savepoint directory"),
        (cluster({}, {f"{OP}job.upgrade.last-state.max.allowed.checkpoint.age": "1 h"}), "age needs a savepoint"),
        (cluster({}, {f"{OP}deployment.rollback.enabled": True}), "rollback.enabled needs high availability"),
        (
            cluster(
                {}, {f"{OP}cluster.health-check.enabled": True, f"{OP}reconciler.jm-deployment-recovery.enabled": False}
            ),
            "jm-deployment-recovery.enabled; turn that on",
        ),
        (cluster({"ingress": {"className": "nginx"}}), "ingress.template is not set"),
        (cluster({"logConfiguration": {"log4j.properties": ""}}), "cannot have log4j.properties"),
        (session_job(job=None), "it has no job"),
        (session_job(deploymentName=None), "deploymentName must start with a letter"),
        (session_job(job={"jarURI": "s3://a/b.jar"}), "must have the scheme https"),
    ],
)
def test_what_the_operator_rejects_is_refused(given, phrase):
    [reason] = said(given)
    assert phrase in reason


@pytest.mark.parametrize(
    "given",
    [
        cluster(name="n" * 45),
        cluster({"job": None}, {f"{OP}periodic.savepoint.interval": "1 h"}),
        cluster({"job": {"parallelism": None}, "taskManager": {"replicas": 2}}),
        cluster(NO_MEMORY, {"jobmanager.memory.process.size": "1g", "taskmanager": {"memory.flink.size": "1g"}}),
        cluster(
            NO_MEMORY, {"jobmanager.heap.size": "1g", "taskmanager.memory": {"task.heap.size": "1g", "managed.size": 0}}
        ),
        cluster({"jobManager": {"resource": None, "resources": {"limits": {"memory": "2Gi"}}}}),
        *(
            cluster({"jobManager": {"resource": {"memory": size}}})
            for size in ("2Gi", "1.5g", "2 GB", "2 gibibytes", 9)
        ),
        *(cluster(STANDBY, {name: "kubernetes"}) for name in ("high-availability.type", "high-availability")),
        cluster(STANDBY, {"high-availability": "org.example.HaServicesFactory"}),
        cluster(STATEFUL, CHECKPOINTS),
        cluster({"job": {"upgradeMode": "savepoint"}}, {"execution.checkpointing": {"dir": "a", "savepoint-dir": "b"}}),
        cluster({}, {f"{OP}cluster.health-check.enabled": True}),
        cluster({"jobManager": {"replicas": "for the CRD to refuse"}}),
        session_job() | {"metadata": {"name": "n" * 60}},
    ],
)
def test_what_it_takes_is_taken(given):
    assert said(given) == []


@pytest.mark.parametrize(
    ("scope", "series", "counts"),
    [
        ("", (1, 10), True),
        (f"{DEFAULT}namespace.jobs.", (1, 10), True),
        (f"{DEFAULT}namespace.other.", (1, 15), False),
        (f"{DEFAULT}flink-version.v1_20.", (1, 10), True),
        (f"{DEFAULT}flink-version.v1_19.", (1, 15), False),
        (f"{DEFAULT}flink-version.v1_19+.", (1, 11), True),
        (f"{DEFAULT}flink-version.v1_19+.", (1, 10), False),
        (f"{DEFAULT}flink-version.v2_0+.", (1, 15), False),
    ],
)
def test_the_operators_defaults_count_where_they_apply(scope, series, counts):
    assert (said(cluster(STATEFUL), {f"{scope}state.checkpoints.dir": "s3://a"}, series) == []) == counts


def test_a_stronger_layer_can_take_a_default_away():
    defaults = {"high-availability.type": "kubernetes"}
    assert said(cluster(STANDBY, {"high-availability.type": "none"}), defaults)
    assert said(cluster(STANDBY), defaults | {f"{DEFAULT}namespace.jobs.high-availability.type": "none"})


def test_with_unknown_defaults_only_the_spec_is_judged():
    assert len(said(cluster(merged(STATEFUL, NO_MEMORY), name="1st"), defaults=None)) == 1


def test_a_session_job_is_judged_with_its_cluster():
    job = session_job(**STATEFUL)
    assert said(job, session=cluster({"job": None}, CHECKPOINTS)) == said(job) == []
    assert "needs a checkpoint directory" in said(job, session=cluster({"job": None}))[0]
    assert "runs a job of its own" in said(session_job(), session=cluster())[0]
    assert "parallelism" in said(session_job(job={"parallelism": 0}), session=cluster({"job": None}))[0]


def test_a_jars_scheme_is_limited_from_1_15_on():
    job = session_job(job={"jarURI": "S3://a/b.jar"})
    assert said(job, series=(1, 14)) == said(job, {f"{OP}user.artifacts.allowed-schemes": "https;s3"}) == []


@pytest.mark.parametrize(
    ("before", "after", "phrase"),
    [
        (cluster(), cluster({"job": None}), "cannot lose its job"),
        (cluster({"job": None}), cluster(), "cannot gain its job"),
        (cluster(), cluster({"mode": "standalone"}), "cannot change from native"),
        (cluster(), cluster({"job": {"savepointRedeployNonce": 1}}), "needs job.initialSavepointPath"),
        (
            cluster({"flinkVersion": "v1_19", "job": {"state": "suspended", "upgradeMode": "last-state"}}),
            cluster(STATEFUL, CHECKPOINTS),
            "resume it on v1_19",
        ),
        (session_job(), session_job(deploymentName="other"), "cannot move from session"),
    ],
)
def test_some_edits_are_refused_once_the_operator_has_deployed(before, after, phrase):
    [reason] = said(after, live=deployed(before))
    assert phrase in reason
    assert said(after, live=before) == said(after, live=deployed(after)) == []


def test_fields_that_others_own_count_and_what_may_go_does_not():
    def rejections(ours, live, applied=None):
        return Write(Deployment(ours), live, applied).rejections(Validator((1, 15), {}), "jobs", None)

    partial = manifest(flinkVersion="v1_20")
    assert rejections(partial, None)
    assert rejections(partial, cluster(), partial)
    assert not rejections(partial, cluster(), cluster())
    assert not rejections(partial, cluster())
    assert not rejections(cluster(), cluster(STANDBY))


@pytest.mark.parametrize(
    ("data", "environment", "found"),
    [
        ({"flink-conf.yaml": "# a: b\na.b: 1\na.b: s3://c # d"}, [], {"a.b": "s3://c"}),
        ({"config.yaml": "a:\n  b: on\nc: [d, e]"}, [], {"a.b": "on", "c": "d;e"}),
        ({"flink-conf.yaml": "a: b"}, [{"name": "CONF_OVERRIDE_DIR"}], None),
        ({}, [], None),
    ],
)
def test_the_defaults_are_read_from_the_file_that_the_operator_mounts(data, environment, found):
    pod = {"containers": [{"env": environment}], "volumes": [{"configMap": {"name": "a"}}]}
    operator = {"kind": "Deployment", "spec": {"template": {"spec": pod}}}
    assert operator_defaults([operator, {"kind": "ConfigMap", "metadata": {"name": "a"}, "data": data}]) == found


def test_a_canary_and_other_kinds_are_neither_judged_nor_awaited():
    canary = manifest(metadata={"name": "canary", "labels": {"flink.apache.org/canary": "true"}})
    found = read(deployments=[canary, manifest("FlinkStateSnapshot"), manifest()]).deployments
    assert [each.is_run for each in found] == [False, False, True]


def test_an_absent_entry_needs_no_pool_and_cannot_be_present_too():
    gone = manifest(flinkConfiguration={"kubernetes.namespace": "a"}) | {"state": "absent"}
    flink = read(deployments=[gone], jobmanager_pools=None, watch_namespaces=["jobs"])
    assert (flink.deployments, len(flink.absent)) == ((), 1)
    assert "is given 2 times" in refusal(deployments=[gone, manifest()])


def test_no_mistake_among_the_deployments_is_in_the_way_of_uninstalling():
    assert read(state="absent", deployments="not: [yaml").absent == ()
    assert read(state="absent", deployments=[manifest() | {"state": "gone"}]).absent == ()


def examples():
    texts = [text for page in blocks.PAGES for text in blocks.examples(page)]
    texts += (each.read_text() for top in ("inventories", "extensions", "awx") for each in ROOT.glob(f"{top}/**/*.yml"))
    found = (yaml.safe_load(text) for text in texts if re.search(r"^ *flink_deployments:", text, re.MULTILINE))
    return [each.get("vars", each) for each in found]


def test_the_operator_would_take_every_example():
    judged = []
    for example in examples():
        flink = read(
            deployments=example["flink_deployments"], operator_configuration=example.get("flink_operator_configuration")
        )
        judged += (said(each.manifest, flink.configuration) for each in flink.deployments if each.is_run)
    assert len(judged) >= 2
    assert not any(judged)


def test_the_manuals_upgrade_modes_name_all_that_they_need():
    rows = re.findall(
        r"^\| `(savepoint|last-state|stateless)` \|(.*)", (ROOT / "docs/flink.md").read_text(), re.MULTILINE
    )
    assert len(rows) == 3
    for mode, text in rows:
        assert (
            said(cluster({"job": {"upgradeMode": mode}}, dict.fromkeys(re.findall(r"`(.*?)`", text), "s3://a"))) == []
        )
