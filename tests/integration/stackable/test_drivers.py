"""The real DaemonSet controller decides where the CSI drivers are."""

import pytest

from tests.lab.charts.pods import KUBELET_DIR
from tests.lab.cluster import taint
from tests.lab.processes import wait_for

SECRETS, LISTENERS = "secrets.stackable.tech", "listeners.stackable.tech"


def claim_spec(driver):
    return {"storageClassName": driver, "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1"}}}


def mount_volumes(lab):
    """Each in another way. The claim's class does not tell its driver, and the ephemeral one has no volume."""
    volume = {"capacity": {"storage": "1"}, "accessModes": ["ReadWriteOnce"], "storageClassName": "custom"}
    volume["csi"] = {"driver": LISTENERS, "volumeHandle": "it"}
    lab.api.create("persistentvolumes", {"metadata": {"name": "listener"}, "spec": volume})
    claim = {"metadata": {"name": "listener"}, "spec": claim_spec("custom") | {"volumeName": "listener"}}
    lab.api.create("persistentvolumeclaims", claim, "default")
    for node, source in {
        "data1": {"ephemeral": {"volumeClaimTemplate": {"spec": claim_spec(SECRETS)}}},
        "data2": {"persistentVolumeClaim": {"claimName": "listener"}},
        "gpu1": {"csi": {"driver": LISTENERS}},
    }.items():
        lab.cluster.add_pod(
            node, nodeName=node, volumes=[{"name": "it", **source}], tolerations=[{"operator": "Exists"}]
        )
        lab.cluster.wait_running(node)
    wait_for(lambda: len(lab.api.list("persistentvolumeclaims", "default")) == 2, "the ephemeral claim")


def expect_drivers_on(lab, *nodes):
    wait_for(lambda: lab.cluster.nodes_with(SECRETS) == lab.cluster.nodes_with(LISTENERS) == set(nodes), str(nodes))


@pytest.mark.parametrize(("old", "new"), [("24.11.1", "25.7.0"), ("26.3.0", "26.7.0")])
def test_drivers_stay_where_their_volumes_are_in_use_under_any_fence(lab, old, new):
    lab.cluster.add_node("unused", {"nodepool": "data"})
    lab.vars |= {"stackable_base_operators": "secret, listener", "stackable_release": new}
    lab.converge(stackable_release=old)
    mount_volumes(lab)
    for node, fence in {"data1": "repair=disk:NoSchedule", "data2": "gone:NoExecute", "unused": "x:NoSchedule"}.items():
        lab.api.patch("nodes", node, {"spec": {"taints": [taint(fence)]}})
    lab.api.patch("nodes", "gpu1", {"metadata": {"labels": {"nodepool": "other"}}})
    expect_drivers_on(lab, "data1", "unused")

    result = lab.converge()
    assert f"{SECRETS} tolerates gone:NoExecute, repair=disk:NoSchedule and stays on gpu1" in str(result["lines"])
    assert "but misses unused" in str(result["warnings"])
    expect_drivers_on(lab, "data1", "data2", "gpu1")
    drivers = [each["spec"] for each in lab.api.list("pods", lab.namespace) if "args" in each["spec"]["containers"][0]]
    assert {each["containers"][0]["image"].rpartition(":")[2] for each in drivers} == {new}
    assert not lab.converge()["changed"]

    lab.api.delete("pods", namespace="default")
    lab.converge()
    expect_drivers_on(lab, "data1", "data2")


def test_a_driver_that_a_kubelet_does_not_find_fails_the_run(lab):
    lab.api.patch("nodes", "data2", {"metadata": {"annotations": {KUBELET_DIR: "/srv/kubelet"}}})
    lab.cluster.add_node("down1", {"nodepool": "data"}, ready=False)
    lab.vars["metalpool_pools"].append({"name": "spot", "external": True})
    lab.vars |= {"stackable_base_operators": "secret", "stackable_workload_pools": "data, spot"}
    assert not any("CSINodes" in each for each in lab.converge(check=True)["warnings"])
    assert f"The CSINodes do not list the CSI driver {SECRETS}" not in str(lab.converge(metalpool_wait=False))
    wait_for(lambda: lab.api.list("daemonsets")[0]["status"].get("numberAvailable") == 2, "the drivers")
    wait_for(lambda: lab.api.list("deployments")[0]["status"].get("availableReplicas"), "the controller")

    missing = f"The CSINodes do not list the CSI driver {SECRETS} on data2"
    assert f"{missing}, so" in str(lab.converge(check=True)["warnings"])
    failure = lab.run(metalpool_wait_timeout=1)["msg"]
    assert f"{missing} after 1 s" in failure
    assert "stackable_kubelet_dir" in failure

    lab.api.patch("nodes", "data2", {"metadata": {"annotations": {KUBELET_DIR: None}}})
    result = lab.converge(stackable_kubelet_dir="/srv/kubelet")
    assert f"CSI driver {SECRETS} is registered on data1, data2" in result["lines"]
    assert f"The CSI driver {SECRETS} is not on down1, which must come up first." in result["warnings"]
