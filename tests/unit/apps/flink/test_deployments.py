import pytest

from plugins.module_utils._charts.values import TERMS, nested
from plugins.module_utils._common.documents import dig
from tests.unit.apps.flink.support import DEFAULTS, manifest, read, refusal, written

COMPUTE = {"key": "compute", "operator": "Exists", "effect": "NoSchedule"}


def pod(spec, role):
    return spec[role]["podTemplate"]["spec"]


def test_nothing_but_a_source_and_an_empty_list_does_not_turn_it_on():
    assert read(**dict.fromkeys(DEFAULTS, ""), deployments=[], chart_source="/charts") is None


def test_each_role_gets_its_pool_and_keeps_the_rest():
    spec = written(manifest(image="flink:1.20", taskManager={"resource": {"cpu": 1}}))
    assert spec == {
        "image": "flink:1.20",
        "serviceAccount": "flink",
        "jobManager": {"podTemplate": {"spec": {"nodeSelector": {"nodepool": "services"}}}},
        "taskManager": {
            "resource": {"cpu": 1},
            "podTemplate": {"spec": {"nodeSelector": {"nodepool": "compute"}, "tolerations": [COMPUTE]}},
        },
    }


def test_no_list_is_left_in_the_common_template_for_the_operator_to_blend():
    common, own = {"key": "a", "value": "1"}, {"key": "b", "operator": "Exists"}
    zone = {"key": "zone", "operator": "In", "values": ["z1"]}
    rest = {"containers": [{"name": "flink-main-container"}], "volumes": [{"name": "tmp", "emptyDir": {}}]}
    deployment = manifest(
        metadata={"annotations": {"metalpool.k8s/taskmanager-pools": "compute, spot"}},
        podTemplate={"spec": {"tolerations": [common], **nested(TERMS, [{"matchExpressions": [zone]}]), **rest}},
        taskManager={"podTemplate": {"spec": {"tolerations": [own]}}},
    )
    spec = written(deployment)
    assert spec["podTemplate"] == {"spec": rest}
    assert pod(spec, "jobManager")["tolerations"] == [common]
    assert pod(spec, "taskManager")["tolerations"] == [common, own, COMPUTE]
    pools = {"key": "nodepool", "operator": "In", "values": ["compute", "spot"]}
    assert dig(pod(spec, "taskManager"), *TERMS) == [{"matchExpressions": [pools, zone]}]


def test_adding_a_job_manager_keeps_its_standby_replicas():
    assert written(manifest(flinkConfiguration={"kubernetes.jobmanager.replicas": 2}))["jobManager"]["replicas"] == 2


def test_a_blue_green_deployment_is_placed_in_its_template():
    delay = "kubernetes.operator.bluegreen.deployment-deletion.delay"
    spec = written(manifest("FlinkBlueGreenDeployment", configuration={delay: 5000}))
    assert spec["configuration"] == {delay: "5000"}
    assert pod(spec["template"]["spec"], "taskManager")["nodeSelector"] == {"nodepool": "compute"}


def test_what_has_no_pods_needs_no_pools_and_is_left_as_it_is():
    given = [manifest("FlinkSessionJob", deploymentName="session"), manifest("Secret") | {"apiVersion": "v1"}]
    flink = read(deployments=given, jobmanager_pools=None, taskmanager_pools=None)
    assert [each.manifest for each in flink.deployments] == given


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"operator_version": None}, "flink_operator_version: is not set"),
        ({"operator_version": 1.1}, "put it in quotes"),
        ({"operator_version": "1.15"}, "expected a whole version"),
        ({"operator_version": "1.9.0"}, "use 1.10.0 or later"),
        ({"values": {"watchNamespaces": []}}, "with flink_watch_namespaces"),
        ({"values": {"defaultConfiguration": {"config.yaml": ""}}}, "with flink_operator_configuration"),
        ({"taskmanager_pools": None}, "taskManager: has no pool; set flink_taskmanager_pools"),
        ({"taskmanager_pools": "compte"}, "did you mean compute?"),
        ({"deployments": [manifest(), manifest()]}, "orders in flink is given 2 times"),
        ({"deployments": [manifest(jobManager="small")]}, "jobManager must be a mapping"),
        ({"deployments": [manifest(flinkConfiguration="a: b")]}, "flinkConfiguration must be a mapping"),
        (
            {"deployments": [manifest(jobManager={"podTemplate": {"spec": {"nodeSelector": {"ssd": True}}}})]},
            "in its podTemplate, spec.nodeSelector.ssd must be text",
        ),
        (
            {"deployments": [manifest(metadata={"namespace": "b"})], "watch_namespaces": "a"},
            "add b to flink_watch_namespaces",
        ),
    ],
)
def test_a_mistake_is_reported_once_with_its_remedy(given, said):
    [line] = refusal(**{"deployments": [manifest()]} | given).splitlines()[1:]
    assert said in line


def test_the_pods_of_another_kind_are_left_alone_with_a_warning():
    given = manifest("Deployment", template={"spec": {"containers": []}}) | {"apiVersion": "apps/v1"}
    flink = read(deployments=[given, manifest("Secret") | {"apiVersion": "v1"}, manifest()])
    [warning] = flink.warnings
    assert "Deployment orders in flink_deployments runs pods, which are neither placed" in warning
    assert flink.deployments[0].manifest == given
    assert "it has no spec.template.spec" in refusal(deployments=[given | {"spec": {}}])
