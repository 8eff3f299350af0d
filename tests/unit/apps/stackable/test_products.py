import pytest

from plugins.module_utils._apps.stackable.guards import judge_applied, judge_plain, judge_product
from plugins.module_utils._apps.stackable.products import POOLS, mounted_drivers, read_product
from plugins.module_utils._charts.target import Target
from plugins.module_utils._charts.values import merged
from plugins.module_utils._common.errors import InvalidValueError
from plugins.module_utils._model.marks import Mark
from plugins.module_utils._model.pod import Constraints
from plugins.module_utils._placement.fit import placements
from plugins.module_utils._pools.settings import Pool
from tests.lab.charts.stackable_operator import pod_spec
from tests.unit.placement.objects import affinity, node

GPU = Pool("gpu", {"nodepool": "gpu"}, marks={Mark("gpu", "NoSchedule"): ""})
WORKLOADS = Target((Pool("data", {"nodepool": "data"}), GPU))
NODES = [
    node("data1", {"nodepool": "data"}),
    node("data2", {"nodepool": "data", "disk": "nvme"}),
    node("gpu1", {"nodepool": "gpu"}, ["gpu:NoSchedule"]),
    node("other1", {"nodepool": "other", "disk": "nvme"}),
]
TOLERATION = {"key": "gpu", "operator": "Exists", "effect": "NoSchedule"}


def product(kind="NifiCluster", pools=None, **spec):
    metadata = {"name": "it", **({"annotations": {POOLS: pools}} if pools else {})}
    manifest = {"apiVersion": "nifi.stackable.tech/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec}
    return read_product(manifest, WORKLOADS)


def selecting(**labels):
    return {"config": {"affinity": {"nodeSelector": labels}}}


def overriding(**spec):
    return {"podOverrides": {"spec": spec}}


def homes(found):
    return {each.subject.name: each.fits for each in placements(found.pods, NODES)}


def test_a_role_gets_its_selector_in_config_and_its_tolerations_in_pod_overrides():
    role = {"config": {"affinity": {"podAntiAffinity": {"mine": 1}}}, "roleGroups": {"default": {"replicas": 2}}}
    assert product(pools="gpu", nodes=role).manifest["spec"]["nodes"] == {
        "config": {"affinity": {"podAntiAffinity": {"mine": 1}, "nodeSelector": {"nodepool": "gpu"}}},
        "podOverrides": {"spec": {"tolerations": [TOLERATION]}},
        "roleGroups": {"default": {"replicas": 2}},
    }


def test_each_group_that_overrides_the_role_still_ends_on_a_workload_pool():
    groups = {
        "plain": None,
        "fast": selecting(disk="nvme"),
        "reset": selecting(),
        "gpu": selecting(nodepool="gpu"),
        "by-affinity": {"config": {"affinity": affinity([("nodepool", "In", "gpu")])}},
        "by-override": overriding(nodeSelector={"disk": "nvme"}),
    }
    assert homes(product(nodes={"roleGroups": groups})) == {
        "it (nodes.plain)": ("data1", "data2"),
        "it (nodes.fast)": ("data2",),
        "it (nodes.reset)": ("data1", "data2"),
        "it (nodes.gpu)": ("gpu1",),
        "it (nodes.by-affinity)": ("gpu1",),
        "it (nodes.by-override)": ("data2",),
    }


def test_a_groups_own_tolerations_gain_the_pools():
    found = product(pools="gpu", nodes={"roleGroups": {"a": overriding(tolerations=[{"key": "mine"}])}})
    spec = found.manifest["spec"]["nodes"]["roleGroups"]["a"]["podOverrides"]["spec"]
    assert spec["tolerations"] == [{"key": "mine"}, TOLERATION]


FAST = overriding(nodeSelector={"disk": "nvme"})
ON_GPU = affinity([("nodepool", "In", "gpu")])


@pytest.mark.parametrize(
    ("role", "group", "selector"),
    [
        (selecting(nodepool="gpu") | FAST, {}, {"nodepool": "gpu", "disk": "nvme"}),
        (selecting(nodepool="gpu"), FAST, {"nodepool": "gpu", "disk": "nvme"}),
        (FAST, selecting(nodepool="gpu"), {"nodepool": "gpu", "disk": "nvme"}),
        (overriding(nodeSelector={"nodepool": "gpu", "rack": "a"}), FAST, {"nodepool": "gpu", "disk": "nvme"}),
        (selecting(nodepool="gpu"), overriding(nodeSelector={}), {"nodepool": "gpu"}),
        (selecting(nodepool="gpu"), selecting(disk="nvme"), {"nodepool": "gpu", "disk": "nvme"}),
        (FAST, overriding(nodeSelector=None), {"nodepool": "data", "disk": "nvme"}),
        (overriding(nodeSelector={}), {}, {"nodepool": "data"}),
        (selecting(rack="a"), FAST, {"nodepool": "data", "disk": "nvme"}),
        ({"config": {"affinity": ON_GPU}}, overriding(affinity=affinity([("disk", "Exists")])), {"nodepool": "gpu"}),
    ],
)
def test_the_selector_that_the_operator_ends_with_names_the_pool(role, group, selector):
    found = product(nodes={**role, "roleGroups": {"a": group}})
    placed = found.manifest["spec"]["nodes"]
    spec = pod_spec(placed, placed["roleGroups"]["a"])
    assert spec["nodeSelector"] == selector
    assert spec.get("tolerations") == ([TOLERATION] if selector["nodepool"] == "gpu" else None)
    assert found.pods[0].constraints == Constraints.from_api(spec)
    assert read_product(found.given, REORDERED, found.manifest).manifest == found.manifest


def test_a_selector_that_sparks_job_does_not_read_is_moved_to_where_it_does():
    job = product("SparkApplication", job=selecting(nodepool="gpu")).manifest["spec"]["job"]
    assert job["podOverrides"]["spec"] == {"nodeSelector": {"nodepool": "gpu"}, "tolerations": [TOLERATION]}


@pytest.mark.parametrize(
    ("metadata", "selector", "refused"),
    [
        ({"name": "it-namenode-a", "namespace": "default"}, {"disk": "nvme"}, True),
        ({"name": "it-namenode-a", "namespace": "default"}, {"disk": "nvme", "nodepool": "data"}, False),
        ({"name": "it-datanode-a", "namespace": "default"}, {"disk": "nvme"}, False),
        ({"name": "it-namenode-a"}, {"disk": "nvme"}, False),
    ],
)
def test_object_overrides_have_the_last_word(metadata, selector, refused):
    patch = {"kind": "StatefulSet", "metadata": metadata, "spec": {"template": {"spec": {"nodeSelector": selector}}}}
    pods = product("HdfsCluster", nameNodes={"roleGroups": {"a": {}}}, objectOverrides=[patch]).pods
    problems = judge_product(pods, WORKLOADS, COVERED, NODES).problems
    assert ["(nameNodes.a, with objectOverrides) is aimed at other1" in each for each in problems] == [True] * refused


def test_opa_goes_on_all_the_pools():
    assert homes(product("OpaCluster", servers={"roleGroups": {"a": {}}})) == {
        "it (servers.a)": ("data1", "data2", "gpu1")
    }


def test_sparks_roles_are_placed_even_if_left_out():
    spec = product("SparkApplication", executor={"replicas": 3}).manifest["spec"]
    assert spec == {
        "job": overriding(nodeSelector={"nodepool": "data"}),
        "driver": selecting(nodepool="data"),
        "executor": {"replicas": 3, **selecting(nodepool="data")},
    }


def test_other_manifests_pass_unchanged():
    manifest = {"apiVersion": "example.com/v1", "kind": "Team", "metadata": {}, "spec": {"a": {"roleGroups": {}}}}
    assert read_product(manifest, WORKLOADS).manifest == manifest


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"pools": "other"}, "CSI drivers run only on stackable_workload_pools"),
        ({"nodes": {"config": {"tolerations": []}, "roleGroups": {}}}, "use podOverrides.spec.tolerations"),
        ({"nodes": {"roleGroups": ["default"]}}, "roleGroups must be a mapping"),
        ({"nodes": {**selecting(spot=True), "roleGroups": {}}}, "nodeSelector.spot must be text"),
    ],
)
def test_a_mistake_is_named(given, message):
    with pytest.raises(InvalidValueError, match=message):
        product(**given)


@pytest.mark.parametrize(
    ("role", "without_driver", "message"),
    [
        (selecting(nodepool="other"), "other1", "is aimed at other1"),
        (selecting(nodepool="nowhere"), "other1", "is aimed at Nodes outside the pools"),
        (selecting(nodepool="data") | overriding(nodeSelector={"nodepool": "other"}), "other1", "is aimed at other1"),
        (overriding(nodeName="other1"), "other1", "fits no Node"),
        ({}, "data2", "is aimed at data2"),
        (selecting(disk="tape"), "other1", "fits no Node"),
    ],
)
def test_a_role_that_would_hang_is_refused(role, without_driver, message):
    pods = product(nodes={**role, "roleGroups": {"a": {}}}).pods
    (problem,) = judge_product(pods, WORKLOADS, {"secrets": lambda each: each.name != without_driver}, NODES).problems
    assert message in problem


COVERED = {"secrets": WORKLOADS.contains}
REORDERED = Target(WORKLOADS.pools[::-1])


@pytest.mark.parametrize(
    ("groups", "field"),
    [
        ({"a": selecting(disk="nvme")}, "spec.nodes.roleGroups.a.config.affinity.nodeSelector,"),
        ({"a": overriding(nodeName="other1")}, "spec.nodes.roleGroups.a.podOverrides.spec.nodeName,"),
        ({"a": FAST}, "spec.nodes.roleGroups.a.podOverrides.spec.nodeSelector,"),
        ({"b": {"replicas": 1}}, "spec.nodes.roleGroups.b,"),
    ],
)
def test_a_leftover_that_strands_pods_is_named(groups, field):
    found = product(nodes={"roleGroups": {"a": overriding(tolerations=[]) if "b" in groups else {}}})
    applied = merged(found.manifest, {"spec": {"nodes": {"roleGroups": groups}}})
    (problem,) = judge_applied(found, applied, WORKLOADS, COVERED, NODES).problems
    assert f"The cause is {field}" in problem


def test_a_harmless_leftover_passes():
    found = product(nodes={"roleGroups": {"a": {}}})
    applied = merged(found.manifest, {"spec": {"nodes": selecting(disk="nvme")}})
    assert judge_applied(found, applied, WORKLOADS, COVERED, NODES).problems == []


@pytest.mark.parametrize("groups", [{"a": {}}, {"a": selecting(nodepool="gpu"), "b": selecting(disk="nvme")}])
def test_reordering_the_pools_moves_only_a_new_product(groups):
    before = product(nodes={"roleGroups": groups})
    assert read_product(before.given, REORDERED, before.manifest).manifest == before.manifest
    assert read_product(before.given, REORDERED).manifest != before.manifest


def test_a_new_group_joins_those_that_chose_no_pool():
    groups = {"a": selecting(nodepool="gpu"), "b": {}}
    live, given = (
        product(nodes={"roleGroups": groups}).manifest,
        product(nodes={"roleGroups": {**groups, "c": {}}}).given,
    )
    assert homes(read_product(given, REORDERED, live))["it (nodes.c)"] == ("data1", "data2")


def test_an_annotation_a_selector_or_the_loss_of_its_pool_moves_a_product():
    role = {"roleGroups": {"a": {}}}
    before = product(nodes=role)
    for given, pools in (
        (product(pools="gpu", nodes=role).given, WORKLOADS),
        (product(nodes={**role, **selecting(nodepool="gpu")}).given, WORKLOADS),
        (before.given, Target((GPU,))),
    ):
        assert homes(read_product(given, pools, before.manifest)) == {"it (nodes.a)": ("gpu1",)}


def plain(templates=(), **pod):
    spec = {"template": {"spec": pod}, "volumeClaimTemplates": list(templates)}
    manifest = {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "client"}, "spec": spec}
    return read_product(manifest, WORKLOADS)


def test_a_driver_is_found_however_it_is_mounted():
    driver = "listeners.stackable.tech"
    claim = {"spec": {"storageClassName": driver}}
    for found in (
        plain(volumes=[{"csi": {"driver": driver}}]),
        plain(volumes=[{"ephemeral": {"volumeClaimTemplate": claim}}]),
        plain(volumes=[{"persistentVolumeClaim": {"claimName": "ours"}}]),
        plain([claim]),
    ):
        assert mounted_drivers(found.manifest, {"ours": claim}.get) == [driver]
    assert mounted_drivers(plain(volumes=[{"persistentVolumeClaim": {"claimName": "x"}}]).manifest, {}.get) == []


def test_a_plain_workload_must_keep_to_the_drivers_that_it_mounts():
    assert "is aimed at other1" in judge_plain(plain().plain, WORKLOADS, COVERED, NODES).problems[0]
    assert judge_plain(plain(nodeSelector={"nodepool": "data"}).plain, WORKLOADS, COVERED, NODES).problems == []
    unplaced = judge_plain(plain().plain, WORKLOADS, {}, NODES)
    assert unplaced.problems == []
    assert "StatefulSet client is not placed" in unplaced.warnings[0]
