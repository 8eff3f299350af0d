"""The oldest Kubernetes that everything is tested on, and one that lacks APIs."""

import pytest

from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._control_plane.run import run_control_plane
from plugins.module_utils._control_plane.settings import ControlPlaneSettings as Settings
from plugins.module_utils._kube.settings import Access
from plugins.module_utils._nodes.listing import describe_nodes
from tests.integration.nodes.support import apply, inventory
from tests.lab import binaries
from tests.lab.__main__ import running_lab
from tests.lab.cluster import CONTROL_PLANE, running_cluster
from tests.unit.nodes.world import World


def test_site_and_a_drain_work_on_the_oldest_tested_release():
    with running_lab(binaries.ROOT / "tests/lab/demo.yml", binaries.OLDER[0]) as fleet:
        fleet.hosts["old1"]["node_pool"] = "services"
        site = fleet.run(playbook="metalpool.k8s.site")
        assert site.code == 0, site
        assert len(fleet.cluster.api.list("deployments", "stackable-operators")) == 4
        fleet.cluster.api.patch("nodes", "vm1", {"spec": {"unschedulable": True}})
        fleet.cluster.add_deployment("web", nodeSelector={"nodepool": "services"})
        assert fleet.cluster.wait_running("web") == ["old1"]
        fleet.cluster.api.patch("nodes", "vm1", {"spec": {"unschedulable": None}})
        fleet.hosts["old1"]["node_pool"] = "data"
        drain = fleet.run("-e", "nodes_drain=true")
        assert (drain.code, fleet.cluster.wait_running("web")) == (0, ["vm1"]), drain


def test_without_the_eviction_api_all_else_goes_through(tmp_path, connect_to):
    needed = "Kubernetes 1.17, does not serve the Eviction API, policy/v1. That needs Kubernetes 1.22 or later"
    with running_cluster(tmp_path, binaries.TOO_OLD) as cluster:
        client = connect_to(cluster)
        world = inventory(cluster, "a", metalpool_pools=[{"name": "p"}, {"name": "q"}], nodes_drain=True)
        apply(client, world, node_pool="p")
        cluster.add_deployment("web", nodeSelector={"nodepool": "p"})
        cluster.wait_running("web")
        cluster.add_node("b")
        world.add("b", node_pool="p")

        world.hosts["a"] = {"node_pool": "q", "node_labels": {"rack": "r1"}}
        for check in (True, False):
            assert needed in apply(client, world, check)["failures"][0]
        assert cluster.labels("a").items() >= {"nodepool": "p", "rack": "r1"}.items()
        assert "unschedulable" not in cluster.node("a")["spec"]

        cluster.api.patch("nodes", "a", {"metadata": {"labels": {CONTROL_PLANE: ""}}})
        for check in (True, False):
            assert needed in run_control_plane(client, Settings("forbid", evict=True), check, print).error
        assert (len(cluster.taints("a")), cluster.wait_running("web")) == (1, ["a"])


def test_without_the_lease_api_it_reads_and_checks_but_does_not_write(tmp_path, connect_to):
    """As before 1.14, which is not to be had."""
    flags = ["--runtime-config=coordination.k8s.io/v1=false,storage.k8s.io/v1=false"]
    with running_cluster(tmp_path, binaries.TOO_OLD, flags=flags, controllers=False) as cluster:
        client, world = connect_to(cluster), World().add("a")
        cluster.add_node("a")
        assert describe_nodes(client, world.fleet().policy)["nodes"]["a"]["csi_drivers"] == []
        assert apply(client, world, check=True)["changed"]
        with pytest.raises(MetalpoolError, match=r"the Lease API, coordination.k8s.io/v1. That needs Kubernetes 1.14"):
            apply(client, world)
        assert cluster.ownership("a") is None


def test_a_missing_namespace_is_not_taken_for_a_missing_lease_api(cluster, client):
    with pytest.raises(MetalpoolError, match='namespaces "gone" not found'):
        apply(client, inventory(cluster, "a"), access=Access(lease_namespace="gone"))
