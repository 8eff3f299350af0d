"""What we send to Stackable's charts and products, beside what was recorded from the real ones."""

import json
from types import SimpleNamespace

import pytest

from plugins.module_utils._apps.stackable.catalogue import operator_of, parse_version
from plugins.module_utils._apps.stackable.layouts import release_of
from plugins.module_utils._apps.stackable.products import read_product
from plugins.module_utils._charts.release import Chart, is_named
from plugins.module_utils._charts.values import leaves, nested
from tests.lab.shared import load_shared, shared_keys
from tests.unit.apps.stackable.test_platform import read
from tests.unit.apps.stackable.test_products import GPU, TOLERATION, WORKLOADS

LAYOUTS, ROLES = "charts/stackable-layouts.json", "charts/stackable-product-roles.json"
# These operators exist, but were not recorded.
UNRECORDED = {"26.7.0": {"commons", "spark-k8s"}, "dev": {"hive"}}
# It has no pods of its own: the SparkApplication that uses it is placed.
TEMPLATE = "SparkApplicationTemplate"


def version_of(release):
    return "0.0.0-dev" if release == "dev" else release


def path_of(prefix):
    return tuple(filter(None, prefix.split(".")))


@pytest.mark.parametrize("release", shared_keys(LAYOUTS))
def test_a_release_is_known_with_its_operators(release):
    recorded = load_shared(LAYOUTS)[release]
    version = parse_version(version_of(release))
    assert set(version.operators) == {*recorded, *UNRECORDED.get(release, ())}
    assert ("supports Kubernetes" in str(version.caveat("v1.0.0"))) == (release != "dev")


@pytest.mark.parametrize("release", shared_keys(LAYOUTS))
def test_a_chart_gets_its_pools_and_the_kubelet_dir_where_it_reads_them_and_nowhere_else(release):
    recorded = load_shared(LAYOUTS)[release]
    platform = read(stackable_release=version_of(release), stackable_kubelet_dir="/srv/kubelet")
    assert recorded
    for operator, chart in recorded.items():
        ours = release_of(platform, operator, None, migrate_ca=True)
        # A controller that shares its values with a node driver has to go where that goes.
        drivers = {each["values_prefix"] for each in chart["workloads"] if each["kind"] == "DaemonSet"}
        wanted, defaults = {}, {}
        for each in chart["workloads"]:
            workload, prefix = SimpleNamespace(kind=each["kind"], name=each["name"]), each["values_prefix"]
            assert is_named(workload, ours.unplaced) == (prefix is None), each
            if prefix is not None:
                pool = "data" if prefix in drivers else "operators"
                assert str(ours.target_of(workload)) == f"the pool {pool}", each
                wanted[(*path_of(prefix), "nodeSelector", "nodepool")] = pool
            if "kubelet_dir_prefix" in each:
                path = (*path_of(each["kubelet_dir_prefix"]), "kubeletDir")
                wanted[path], defaults = "/srv/kubelet", nested(path, "/var/lib/kubelet")
        values = ours.own_values(Chart(operator, {"values.yaml": json.dumps(defaults).encode()}))
        assert dict(leaves(values)) == wanted, operator


@pytest.mark.parametrize("kind", [kind for kind in shared_keys(ROLES) if kind != TEMPLATE])
def test_every_role_of_a_product_is_placed_through_fields_that_it_has(kind):
    schemas = [(release, *each) for release, apis in load_shared(ROLES)[kind].items() for each in apis.items()]
    assert schemas
    for release, api_version, roles in schemas:
        assert operator_of(api_version) in parse_version(version_of(release)).operators
        spec = {name: {"roleGroups": {"default": {}}} if role["roleGroups"] else {} for name, role in roles.items()}
        metadata = {"name": "it", "annotations": {"metalpool.k8s/pools": GPU.name}}
        given = {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}
        placed = read_product(given, WORKLOADS).manifest["spec"]

        assert roles
        assert placed.keys() == roles.keys(), release
        for name, role in roles.items():
            tolerating, selecting = {"tolerations": [TOLERATION]}, {"nodeSelector": GPU.selector}
            ways = [{"podOverrides": {"spec": tolerating | selecting}}]
            if "nodeSelector" in role["config_affinity"]:
                ways.append({"podOverrides": {"spec": tolerating}, "config": {"affinity": selecting}})
            assert (role["podOverrides"], role["tolerations"]) == (True, False), (release, name)
            assert placed[name] in [spec[name] | way for way in ways], (release, name)
