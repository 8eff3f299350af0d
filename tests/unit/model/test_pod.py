from decimal import Decimal

import pytest

from plugins.module_utils._model.workloads import Workloads
from tests.unit.placement.objects import container, pod

SIDECAR = {"restartPolicy": "Always"}


def test_only_workloads_that_are_there_by_chance_are_ordinary():
    pods = (
        pod("web"),
        pod("bare", owner=None),
        pod("starting", phase="Pending"),
        pod("agent", owner="DaemonSet"),
        pod("etcd", owner="Node", metadata={"annotations": {"kubernetes.io/config.mirror": "1"}}),
        pod("done", phase="Succeeded"),
        pod("failed", phase="Failed"),
        pod("elsewhere", on="other"),
    )

    assert [each.name for each in Workloads(pods).ordinary_pods("old")] == ["web", "bare", "starting"]


def test_an_owner_is_not_always_a_controller():
    assert not pod(metadata={"ownerReferences": [{"kind": "ConfigMap"}]}).has_controller


@pytest.mark.parametrize(
    ("spec", "cpu"),
    [
        ({"containers": [container(cpu="250m"), container(cpu="1")]}, "1.25"),
        ({"containers": [{"resources": {"limits": {"cpu": "2"}}}]}, "2"),
        ({"containers": [container(cpu="1")], "initContainers": [container(cpu="3"), container(cpu="2")]}, "3"),
        ({"containers": [container(cpu="1")], "initContainers": [container(cpu="2") | SIDECAR]}, "3"),
        ({"initContainers": [container(cpu="2") | SIDECAR, container(cpu="3")]}, "5"),
        ({"initContainers": [container(cpu="3"), container(cpu="2") | SIDECAR]}, "3"),
        ({"containers": [container(cpu="1")], **container(cpu="4"), "overhead": {"cpu": "100m"}}, "4.1"),
    ],
)
def test_requests_are_the_most_that_the_pod_needs_at_once(spec, cpu):
    assert dict(pod(**spec).requests) == {"cpu": Decimal(cpu), "pods": 1}
