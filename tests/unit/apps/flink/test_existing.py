import pytest

from plugins.module_utils._apps.flink.existing import hazards
from plugins.module_utils._charts.values import merged, nested
from tests.unit.apps.flink.support import manifest, read

JOB = {"jarURI": "local:///orders.jar"}
SSD = {"podTemplate": {"spec": {"nodeSelector": {"disk": "ssd"}}}}


def placed(pools="compute", kind="FlinkDeployment", **spec):
    given = manifest(kind, {"namespace": "jobs"}, **spec)
    return read(deployments=[given], taskmanager_pools=pools).deployments[0].manifest


@pytest.mark.parametrize("dry_run", [True, False])
@pytest.mark.parametrize("pools", ["spot", "compute, spot"])
def test_a_job_moves_only_with_an_upgrade_mode(pools, dry_run):
    live, wanted = placed(job=JOB | {"upgradeMode": "savepoint"}), placed(pools, job=JOB)
    [said] = hazards(wanted, live, wanted if dry_run else None)
    assert "FlinkDeployment orders in jobs would be placed anew" in said
    assert "spec.job.upgradeMode: stateless to drop the state, or to keep it, last-state with" in said
    assert all(name in said for name in ("state.checkpoints.dir", "state.savepoints.dir"))
    for mode in ("savepoint", "last-state", "stateless"):
        wanted = placed(pools, job=JOB | {"upgradeMode": mode})
        assert not list(hazards(wanted, live, wanted if dry_run else None))


def test_a_blue_green_job_is_guarded_in_its_template():
    live, wanted = (
        placed(each, "FlinkBlueGreenDeployment", template={"spec": {"job": JOB}}) for each in ("compute", "spot")
    )
    [said] = hazards(wanted, live, wanted)
    assert "Set spec.template.spec.job.upgradeMode" in said


def test_another_edit_and_a_session_cluster_need_no_upgrade_mode():
    assert not list(hazards(placed(job=JOB, image="flink:2.0"), placed(job=JOB), None))
    assert not list(hazards(placed("spot"), placed(), None))


@pytest.mark.parametrize(
    ("foreign", "field", "dry_run"),
    [
        (SSD, "spec.podTemplate.spec.nodeSelector.disk", True),
        (SSD, "spec.podTemplate.spec.nodeSelector.disk", False),
        ({"taskManager": SSD}, "spec.taskManager.podTemplate.spec.nodeSelector.disk", True),
        (nested(("podTemplate", "spec", "nodeName"), "other1"), "spec.podTemplate.spec.nodeName", True),
        (
            {"flinkConfiguration": {"kubernetes.taskmanager.node-selector": "disk:ssd"}},
            "spec.flinkConfiguration.kubernetes.taskmanager.node-selector",
            False,
        ),
    ],
)
def test_a_placement_that_someone_else_wrote_is_named(foreign, field, dry_run):
    live = merged(placed(), {"spec": foreign})
    [said] = hazards(placed(), live, live if dry_run else None)
    assert f"would keep {field}, which" in said


def test_other_fields_and_empty_ones_may_stay():
    live = merged(placed(), {"spec": {"podTemplate": {"spec": {"tolerations": [], "priorityClassName": "high"}}}})
    assert not list(hazards(placed(), live, live))
