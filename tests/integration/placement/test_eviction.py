from dataclasses import replace

import pytest

from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._drain.eviction import EvictionError, evict
from plugins.module_utils._kube.client import ApiError
from plugins.module_utils._kube.workloads import load_workloads
from tests.lab.processes import wait_for


@pytest.fixture
def pod(cluster, client):
    cluster.add_node("worker1")
    cluster.add_deployment("web")
    cluster.wait_running("web")
    (running,) = load_workloads(client).ordinary_pods("worker1")
    return running


def uids(cluster):
    return [each["metadata"]["uid"] for each in cluster.pods("web") if "deletionTimestamp" not in each["metadata"]]


def run(client, pod, timeout=60, check=lambda: None, progress=print):
    evict(client, [pod], timeout=timeout, check=check, progress=progress)


def test_a_budget_that_blocks_until_the_deadline_is_named(cluster, client, pod):
    cluster.add_disruption_budget("web", minAvailable=1)

    with pytest.raises(EvictionError, match=f"{pod}: blocked by .*The disruption budget web needs 1 healthy"):
        run(client, pod, timeout=0.5)

    assert uids(cluster) == [pod.uid]


def test_eviction_goes_ahead_once_the_budget_allows(cluster, client, pod):
    cluster.add_disruption_budget("web", minAvailable=1)
    said = []

    def scale_up_when_blocked(message):
        said.append(message)
        cluster.api.patch("deployments", "web", {"spec": {"replicas": 2}}, "default")

    run(client, pod, progress=scale_up_when_blocked)

    assert "blocked by a PodDisruptionBudget" in said[0]
    assert said[-1] == f"Evicting {pod}"
    assert pod.uid not in [each["metadata"]["uid"] for each in cluster.pods("web")]


def test_a_pod_that_does_not_terminate_is_waited_for(cluster, client, pod):
    cluster.api.patch("pods", pod.name, {"metadata": {"finalizers": ["example.com/hold"]}}, "default")
    try:
        with pytest.raises(EvictionError, match="still terminating"):
            run(client, pod, timeout=0.5)
    finally:
        cluster.api.patch("pods", pod.name, {"metadata": {"finalizers": None}}, "default")


def test_a_successor_with_the_same_name_is_spared(cluster, client, pod):
    run(client, replace(pod, uid="uid-of-its-predecessor"))

    assert uids(cluster) == [pod.uid]


def test_a_pod_that_has_gone_is_no_error(cluster, client, pod):
    cluster.api.delete("pods", pod.name, "default")
    successor = wait_for(lambda: uids(cluster), "the replacement")

    run(client, pod)

    assert uids(cluster) == successor


def test_nothing_is_evicted_after_the_lease_is_lost(cluster, client, pod):
    def lost():
        raise MetalpoolError("lost the Lease")

    with pytest.raises(MetalpoolError, match="lost the Lease"):
        run(client, pod, check=lost)

    assert uids(cluster) == [pod.uid]


def test_a_missing_permission_is_not_waited_for(cluster, connect_to, pod):
    with pytest.raises(ApiError, match=r"403.*pods/eviction"):
        run(connect_to(cluster, "guest"), pod)
