"""A stand-in operator makes StatefulSets, which the real controllers and the real scheduler run."""

import pytest

from plugins.module_utils._charts.values import merged
from tests.lab.charts import sources
from tests.lab.processes import wait_for

ABSENT = {"state": "absent"}


def nifi(name="flows", group=None, **spec):
    spec = {"image": {"productVersion": "2.6.0"}, "nodes": {"roleGroups": {"a": group or {"replicas": 1}}}} | spec
    return {
        "apiVersion": "nifi.stackable.tech/v1alpha1",
        "kind": "NifiCluster",
        "metadata": {"name": name},
        "spec": spec,
    }


def reference(product):
    return {key: value for key, value in product.items() if key != "spec"}


def pods_of(lab, name):
    return lab.api.list("pods", lab.namespace, labelSelector=f"app.kubernetes.io/instance={name}")


@pytest.fixture
def lab(lab):
    """Something else has put the drivers there, which saves each run three charts."""
    for node in ("data1", "data2", "gpu1"):
        lab.cluster.set_csi_drivers(node, ["secrets.stackable.tech", "listeners.stackable.tech"])
    lab.vars |= {"stackable_base_operators": [], "stackable_operators": "nifi"}
    return lab


def test_a_run_ends_once_each_product_is_available_or_is_not_meant_to_be(lab):
    lab.api.patch("nodes", "gpu1", {"metadata": {"labels": {"disk": "ssd"}}})
    lab.api.patch("nodes", "operators1", {"metadata": {"labels": {"disk": "ssd"}}})
    on_gpu = {"config": {"affinity": {"nodeSelector": {"nodepool": "gpu"}}}}
    fast = {"replicas": 2, "podOverrides": {"spec": {"nodeSelector": {"disk": "ssd"}}}}
    flows = nifi(nodes={**on_gpu, "roleGroups": {"a": fast}})
    others = [
        nifi("stopped", clusterOperation={"stopped": True}),
        nifi("paused", clusterOperation={"reconciliationPaused": True}),
        nifi("idle", nodes={"roleGroups": {"a": {"replicas": 1}, "spare": {"replicas": 0}}}),
    ]
    assert lab.converge(stackable_products=[flows, *others])["lines"][-4:] == [
        "NifiCluster flows is available on gpu1",
        "NifiCluster stopped is stopped, so it is not waited for",
        "NifiCluster paused is paused, so it is not waited for",
        "NifiCluster idle is available on data1",
    ]

    # Until the operator acts, the status still says Available.
    lab.vars["stackable_products"] = [merged(flows, {"spec": {"clusterConfig": {"edited": True}}})]
    old = {pod["metadata"]["uid"] for pod in pods_of(lab, "flows")}
    lab.converge()
    new = [pod for pod in pods_of(lab, "flows") if pod["metadata"]["uid"] not in old]
    assert [pod["status"]["phase"] for pod in new] == ["Running"] * 2

    lab.cluster.add_node("gpu2", {"nodepool": "gpu", "disk": "ssd"})
    lab.cluster.set_csi_drivers("gpu2", ["secrets.stackable.tech", "listeners.stackable.tech"])
    lab.api.patch("nodes", "gpu1", {"metadata": {"labels": {"nodepool": "data"}}})
    assert f"The pod {lab.namespace}/flows-node-a-0 runs on gpu1, outside the pool gpu" in lab.run()["msg"]


def test_a_timeout_gives_the_operators_words_and_why_the_pods_wait(lab):
    huge = nifi("huge", {"config": {"resources": {"storage": {"data": {"capacity": "1Pi"}}}}})
    broken = nifi("broken", image={"productVersion": "missing"})
    lab.converge(stackable_products=[nifi("rejected")])
    lab.vars["stackable_products"] = [nifi("rejected", image={"version": "2.6.0"}), huge, broken]
    lab.converge(metalpool_wait=False)
    wait_for(lambda: "unbound" in str(pods_of(lab, "huge")) and "ImagePull" in str(pods_of(lab, "broken")), "the pods")
    wait_for(lambda: "InvalidNifiCluster" in str(lab.api.list("events", lab.namespace)), "the operator's error")

    failure = lab.run(metalpool_wait_timeout=1)["msg"]
    assert "operators1" not in failure
    for words in (
        "NifiCluster rejected is not available after 1 s: its operator rejects its spec.",
        "Its operator says: InvalidNifiCluster: object is invalid: missing field `productVersion`",
        'its operator reports Available=False: StatefulSet ["huge-node-a"] missing ready replicas.',
        "pod has unbound immediate PersistentVolumeClaims",
        f"{lab.namespace}/broken-node-a-0 on data1: ImagePullBackOff",
    ):
        assert words in failure
    warnings = str(lab.converge(check=True)["warnings"])
    assert "NifiCluster rejected is not available: its operator rejects its spec" in warnings
    assert "NifiCluster huge is not available: its operator reports" in warnings


@pytest.mark.parametrize("release", ["24.11.1", "26.3.0"])
def test_kinds_without_conditions_do_not_hang(lab, tmp_path, release):
    spark = {"apiVersion": "spark.stackable.tech/v1alpha1"}
    lines = lab.converge(
        stackable_release=release,
        stackable_chart_source=str(sources.package_charts(tmp_path, [release], ["spark-k8s"])),
        stackable_operators="spark-k8s",
        stackable_products=[nifi("it") | spark | {"kind": kind} for kind in ("SparkHistoryServer", "SparkApplication")],
    )["lines"]
    assert lines[-2:] == [
        "SparkHistoryServer it is available on data1",
        "SparkApplication it is a job, in the phase Unknown, so it is not waited for",
    ]


def test_only_state_absent_removes_a_product_and_its_volumes_stay(lab):
    for name in ("one", "two"):
        spec = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "hostPath": {"path": f"/{name}"}}
        lab.api.create("persistentvolumes", {"metadata": {"name": name}, "spec": spec})
    stored = {"config": {"resources": {"storage": {"data": {"capacity": "1Gi"}}}}}
    deleting = {
        "metadata": {"name": "owning-node-a", "namespace": lab.namespace},
        "spec": {"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Delete"}},
    }
    products = [nifi("plain", stored), nifi("owning", stored, objectOverrides=[deleting])]
    lab.converge(stackable_products=products)
    assert not lab.converge(stackable_products=[])["changed"]

    def claims():
        found = lab.api.list("persistentvolumeclaims", lab.namespace)
        return {
            each["metadata"]["name"]: [owner["kind"] for owner in each["metadata"].get("ownerReferences", ())]
            for each in found
            if "deletionTimestamp" not in each["metadata"]
        }

    lab.vars["stackable_products"] = [products[0] | ABSENT, reference(products[1]) | ABSENT]
    typo = reference(products[0]) | ABSENT | {"apiVersion": "nifi.stackable.tech/v1"}
    assert "Set its apiVersion to nifi.stackable.tech/v1alpha1" in lab.run(stackable_products=[typo])["msg"]
    foreseen = lab.converge(check=True)["lines"][-6:]
    assert foreseen == [
        f"keep PersistentVolumeClaim data-owning-node-a-0 in {lab.namespace}, which would go with it",
        f"delete NifiCluster plain in {lab.namespace}",
        f"delete NifiCluster owning in {lab.namespace}",
        "These stay on purpose:",
        f"- Namespace (other things may be in them): {lab.namespace}",
        "- PersistentVolumeClaim (they hold your data): "
        f"{lab.namespace}/data-owning-node-a-0, {lab.namespace}/data-plain-node-a-0",
    ]
    assert claims() == {"data-plain-node-a-0": [], "data-owning-node-a-0": ["StatefulSet"]}

    assert lab.converge()["lines"][-6:] == foreseen
    assert pods_of(lab, "plain") == pods_of(lab, "owning") == []
    kept = {"data-plain-node-a-0": [], "data-owning-node-a-0": ["Namespace"]}
    wait_for(lambda: claims() == kept, "the garbage collector to pass the claims by")
    assert not lab.converge()["changed"]
    lab.api.delete("persistentvolumeclaims", namespace=lab.namespace)


def test_one_run_removes_a_product_and_then_the_operators_that_it_held(lab):
    mounts = {"podOverrides": {"spec": {"volumes": [{"name": "it", "csi": {"driver": "listeners.stackable.tech"}}]}}}
    lab.api.delete("csinodes")
    lab.vars["stackable_base_operators"] = "secret, listener"
    lab.converge(stackable_products=[nifi(group=mounts)])
    lab.vars |= {"stackable_state": "absent", "stackable_products": [reference(nifi()) | ABSENT]}
    assert "NifiCluster" in lab.run(stackable_products=[nifi()])["msg"]
    assert lab.converge(check=True)["lines"] == lab.converge()["lines"]
    assert lab.revisions() == {}
    assert not lab.converge()["changed"]
