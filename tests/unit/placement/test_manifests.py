import pytest

from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._placement.fit import placements
from plugins.module_utils._placement.manifests import workloads_in
from tests.unit.placement.objects import affinity, node

SPEC = {"containers": [], "nodeSelector": {"pool": "a"}}
TEMPLATE = {"template": {"spec": SPEC}}
KINDS = ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job")


def fits(manifest, *nodes):
    (placement,) = placements(workloads_in([manifest]), nodes)
    return placement.fits


@pytest.mark.parametrize(
    "manifest",
    [
        *({"kind": kind, "spec": TEMPLATE} for kind in KINDS),
        {"kind": "Pod", "spec": SPEC},
        {"apiVersion": "batch/v1", "kind": "CronJob", "spec": {"jobTemplate": {"spec": TEMPLATE}}},
        {"apiVersion": "example.com/v1", "kind": "Rollout", "spec": TEMPLATE},
        {"kind": "List", "items": [{"kind": "Pod", "spec": SPEC}, {"kind": "Service"}]},
    ],
)
def test_every_kind_of_workload_is_judged_by_its_pod_spec(manifest):
    assert fits(manifest, node("in", {"pool": "a"}), node("out")) == ("in",)


def test_rendered_yaml_is_read_as_kubernetes_reads_it():
    text = """
---
# Source: empty.yaml
---
kind: CustomResourceDefinition
enum: [a, =]
---
{apiVersion: example.com/v1, kind: Job, spec: {}}
---
kind: Pod
metadata: {name: web}
spec: {nodeSelector: {built: 2024-01-02}, affinity: null, tolerations: null}
"""

    assert [str(each) for each in workloads_in([text], "apps")] == ["apps/web"]
    assert fits(text, node("in", {"built": "2024-01-02"}), node("out")) == ("in",)


def test_a_daemon_set_gets_the_tolerations_that_its_controller_adds():
    nodes = (node("a", cordoned=True), node("b", {}, ["node.kubernetes.io/network-unavailable:NoSchedule"]))

    assert fits({"kind": "Deployment", "spec": {"template": {"spec": {}}}}, *nodes) == ()
    assert fits({"kind": "DaemonSet", "spec": {"template": {"spec": {}}}}, *nodes) == ("a",)
    assert fits({"kind": "DaemonSet", "spec": {"template": {"spec": {"hostNetwork": True}}}}, *nodes) == ("a", "b")


def test_a_node_name_bypasses_the_scheduler_but_not_the_kubelet():
    pinned = {"kind": "Pod", "spec": {"nodeName": "a"}}

    assert fits(pinned, node("a", {}, ["x:NoSchedule"], cordoned=True), node("b")) == ("a",)
    assert fits(pinned, node("a", {}, ["x:NoExecute"])) == ()


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (None, "it has no spec"),
        ({"nodeSelector": {"gpu": True}}, "spec.nodeSelector.gpu must be text; put it in quotes"),
        ({"nodeSelector": ["gpu"]}, "spec.nodeSelector must be a mapping"),
        ({"tolerations": {"key": "a"}}, "spec.tolerations must be a list"),
        ({"tolerations": [{"effect": "Noschedule"}]}, "did you mean NoSchedule"),
        ({"affinity": affinity([("gpu", "in", "a")])}, "cannot be 'in'; did you mean In"),
        ({"affinity": affinity([("gpu", None)])}, "needs a key and an operator"),
    ],
)
def test_a_malformed_spec_is_named(spec, message):
    with pytest.raises(MetalpoolError, match=f"Pod web is not valid: .*{message}"):
        workloads_in([{"kind": "Pod", "metadata": {"name": "web"}, "spec": spec}])


@pytest.mark.parametrize(
    ("manifest", "message"),
    [("files/app.yml", "not its path"), ({"spec": {}}, "has no kind"), ("a: b\npassword: hunter2: x", "at line 2")],
)
def test_what_is_no_manifest_is_refused_without_being_quoted(manifest, message):
    with pytest.raises(MetalpoolError, match=message) as caught:
        workloads_in([manifest])

    assert "hunter2" not in str(caught.value)
