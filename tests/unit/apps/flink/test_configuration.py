import pytest

from plugins.module_utils._apps.flink import chart
from plugins.module_utils._charts.release import Chart, Rendered
from tests.unit.apps.flink.support import manifest, read, refusal, written

OP = "kubernetes.operator."
TIMEOUT = f"{OP}deployment.readiness.timeout"
SAVEPOINTS = f"{OP}periodic.savepoint.interval"
LIMITS = {
    TIMEOUT: {"min": "30 s", "max": "10 min"},
    SAVEPOINTS: {"min": "1 h"},
    f"{OP}savepoint.format.type": {"allowed": ["NATIVE"]},
    f"{OP}savepoint.trigger.grace-period": "forbidden",
    f"{OP}user.artifacts.http.header": "forbidden",
}


def job_refusal(configuration, **given):
    return refusal(deployments=[manifest(flinkConfiguration=configuration)], **given)


@pytest.mark.parametrize(
    ("key", "value", "text"),
    [
        (TIMEOUT, "5 MINUTES", "5 MINUTES"),
        (TIMEOUT, 60000, "60000"),
        (SAVEPOINTS, "0 0 3 ? * MON-FRI", "0 0 3 ? * MON-FRI"),
        (f"{OP}job.restart.failed", True, "true"),
        (f"{OP}checkpoint.type", "incremental", "incremental"),
        (f"{OP}user.artifacts.http.header", "a:'1,2',b:3", "a:'1,2',b:3"),
        (f"{OP}user.artifacts.http.header.Accept", "text/plain", "text/plain"),
        (f"{OP}job.autoscaler.target.utilization", 0.7, "0.7"),
        ("kubernetes.container.image.pull-secrets", ["one", "two"], "one;two"),
        ("operator.name", "the job's own", "the job's own"),
    ],
)
def test_a_per_job_option_passes_as_text(key, value, text):
    assert written(manifest(flinkConfiguration={key: value}))["flinkConfiguration"] == {key: text}


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        *((TIMEOUT, each, "is no duration") for each in ("1.5h", "1h30m", "PT5M", "5 mins", "-1 s")),
        (TIMEOUT, None, "it has no value"),
        (SAVEPOINTS, "0 3 * * *", "nor a Quartz cron"),
        (SAVEPOINTS, "0 0 3 * * *", "nor a Quartz cron"),
        (f"{OP}job.restart.failed", "yes", "use one of: true, false"),
        (f"{OP}savepoint.history.max.count", 2**31, "whole number of 32 bits"),
        (f"{OP}savepoint.format.type", "NATIV", "did you mean NATIVE?"),
        (f"{OP}user.artifacts.http.header", "token", "expected entries such as"),
        *(
            (OP + name, "1", "move it to flink_operator_configuration")
            for name in (
                "reconcile.parallelism",
                "reconciler.max.parallelism",
                "exception.label.mapper",
                "plugins.listeners.audit.class",
                "metrics.reporter.prom.port",
                "default-configuration.namespace.others.parallelism.default",
            )
        ),
        (f"{OP}bluegreen.abort.grace-period", "1 min", "spec.configuration of a FlinkBlueGreenDeployment"),
        ("high-availability.cluster-id", "theirs", "to keep deployments apart"),
        ("kubernetes.taskmanager.node-selector", "nodepool:spot", "would override the pools"),
        ("kubernetes.pod-template-file.default", "/pod.yaml", "move its content to spec.podTemplate"),
        (f"{OP}deployment.readyness.timeout", "1 min", f"did you mean {TIMEOUT}?"),
        ("kubernetes.opertor.deployment.readiness.timeout", "1 min", f"did you mean {TIMEOUT}?"),
    ],
)
def test_what_the_operator_would_ignore_or_reject_is_refused(key, value, said):
    [line] = job_refusal({key: value}).splitlines()[1:]
    assert line.startswith(f"- flink_deployments[FlinkDeployment orders].flinkConfiguration[{key}]: ")
    assert said in line


def test_an_old_name_is_valid_from_the_release_that_brought_it():
    old, new = ({f"{OP}session.{middle}block-on-unmanaged-jobs": "false"} for middle in ("", "deletion."))
    for version in ("1.13.0", "1.14.0", "1.15.0"):
        assert written(manifest(flinkConfiguration=old), operator_version=version)["flinkConfiguration"] == old
        assert read(operator_configuration=old, operator_version=version).configuration == old
    assert "needs 1.13 or later" in job_refusal(old, operator_version="1.12.1")
    assert "needs 1.15 or later" in job_refusal(new, operator_version="1.14.0")


def test_options_are_judged_by_the_operators_version():
    recent, future = {f"{OP}session.deletion.block-on-session-jobs": False}, {f"{OP}job.hibernate": True}
    assert "needs 1.15 or later" in job_refusal(recent, operator_version="1.14.0")
    assert "the operator 1.15 has no such option" in job_refusal(future)

    newer = {"operator_version": "1.17.0"}
    [warning] = read(deployments=[manifest(flinkConfiguration=recent | future)], **newer).warnings
    assert "job.hibernate is passed on unchecked" in warning
    assert "forbids" in job_refusal(future, limits={f"{OP}job.hibernate": "forbidden"}, **newer)
    assert "is no duration" in job_refusal({TIMEOUT: "soon"}, **newer)


@pytest.mark.parametrize(
    "configuration", [{TIMEOUT: "600 s"}, {TIMEOUT: "30000"}, {f"{OP}savepoint.format.type": "native"}]
)
def test_a_value_at_its_limit_passes(configuration):
    assert written(manifest(flinkConfiguration=configuration), limits=LIMITS)["flinkConfiguration"] == configuration


@pytest.mark.parametrize(
    ("configuration", "said"),
    [
        ({TIMEOUT: "601 s"}, "601 s is too much: flink_limits allows at most 10 min"),
        ({TIMEOUT: "60"}, "wants at least 30 s"),
        ({"kubernetes": {"operator.deployment": {"readiness.timeout": "1 h"}}}, "at most 10 min"),
        ({TIMEOUT: "1 min", "kubernetes": {"operator.deployment.readiness.timeout": "1 h"}}, "is given twice"),
        ({SAVEPOINTS: "* * * * * ?"}, "a cron expression would get round"),
        ({f"{OP}savepoint.format.type": "CANONICAL"}, "allows only NATIVE"),
        ({f"{OP}observer.savepoint.trigger.grace-period": "1 min"}, "forbids"),
        ({f"{OP}user.artifacts.http.header": {"Accept": "*"}}, "forbids"),
    ],
)
def test_no_spelling_gets_round_a_limit(configuration, said):
    assert said in job_refusal(configuration, limits=LIMITS)


def test_limits_cover_session_jobs_and_blue_green_deployments():
    spec = {"flinkConfiguration": {TIMEOUT: "1 h"}}
    both = [manifest("FlinkSessionJob", **spec), manifest("FlinkBlueGreenDeployment", template={"spec": spec})]
    assert refusal(deployments=both, limits=LIMITS).count("is too much") == 2


@pytest.mark.parametrize(
    ("key", "limit", "said"),
    [
        (f"{TIMEOUT}s", "forbidden", f"did you mean {TIMEOUT}?"),
        (f"{OP}reconcile.interval", "forbidden", "drop the limit"),
        (f"{OP}job.autoscaler.enabled", "forbidden", "would not hold"),
        (f"{OP}job.restart.failed", {"max": 1}, "only a number or a duration"),
        (TIMEOUT, "10 min", "expected `forbidden`, or a mapping"),
        (TIMEOUT, {"maximum": "1 h"}, "maximum is not a field"),
        (TIMEOUT, {"min": "1 h", "max": "1 min"}, "is above max"),
        (TIMEOUT, {"allowed": []}, "`allowed` is empty"),
    ],
)
def test_a_limit_that_would_not_hold_is_refused(key, limit, said):
    assert said in refusal(limits={key: limit})


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        (f"{OP}reconcile.intervall", "1 s", f"did you mean {OP}reconcile.interval?"),
        (f"{OP}retry.interval.multiplier", "twice", "expected a number"),
        (f"{OP}watched.namespaces", "a", "set flink_watch_namespaces"),
        (f"{OP}default-configuration.namespace.jobs.{TIMEOUT}", "soon", "is no duration"),
        (f"{OP}default-configuration.flink-version.v1_19+.{OP}reconcile.interval", "1 s", "cannot differ by job"),
        (f"{OP}default-configuration.jobs.parallelism.default", "1", "go on with namespace.<name>"),
        ("s3.secret-key", "cut#here", "cannot hold a '#'"),
    ],
)
def test_the_operators_own_configuration_is_checked(key, value, said):
    assert said in refusal(operator_configuration={key: value})


@pytest.mark.parametrize(
    ("file", "line"), [("flink-conf.yaml", "labels: a: b"), ("config.yaml", 'labels: "a: b"')], ids=["plain", "YAML"]
)
def test_the_configuration_joins_the_charts_own_lines_in_the_file_that_is_mounted(file, line):
    defaults = f"defaultConfiguration:\n  {file}: |\n    kept: 1\n    labels: old\n"
    wanted = {"labels": "a: b"}
    data = chart.values_for(wanted, (), False, Chart("", {"values.yaml": defaults.encode()}))["defaultConfiguration"]
    assert data == {file: f"kept: 1\n{line}\n"}

    def lost(mounted):
        volume = {"configMap": {"name": "conf", "items": [{"key": mounted, "path": mounted}]}}
        operator = {"kind": "Deployment", "spec": {"template": {"spec": {"volumes": [volume]}}}}
        config_map = {"kind": "ConfigMap", "metadata": {"name": "conf"}, "data": data}
        return bool(list(chart.lost_configuration(wanted, Rendered((operator, config_map)))))

    assert {name for name in chart.FILES if not lost(name)} == {file}
