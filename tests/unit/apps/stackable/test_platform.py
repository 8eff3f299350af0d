import pytest

from plugins.module_utils._apps.stackable import guards
from plugins.module_utils._apps.stackable.catalogue import parse_version
from plugins.module_utils._apps.stackable.drivers import Usage
from plugins.module_utils._apps.stackable.layouts import inherited, release_of
from plugins.module_utils._apps.stackable.settings import read_platform
from plugins.module_utils._charts.installed import Installed
from plugins.module_utils._charts.release import Chart
from plugins.module_utils._charts.settings import read_settings
from plugins.module_utils._common.errors import MetalpoolError, Problems
from plugins.module_utils._common.variables import Variables
from plugins.module_utils._model.pod import Constraints
from plugins.module_utils._model.storage import Volume
from plugins.module_utils._model.workloads import Workloads
from tests.unit.placement.objects import affinity, node

GIVEN = {
    "metalpool_pools": [{"name": "operators"}, {"name": "data"}],
    "stackable_release": "26.3.0",
    "stackable_operators_pool": "operators",
    "stackable_workload_pools": "data",
}


def read(**given):
    variables = Variables(GIVEN | given, Problems())
    platform = read_platform(variables, read_settings(variables))
    variables.problems.raise_if_any()
    return platform


def carried(operator, old, new, **values):
    return inherited(operator, Installed("it", "it", version=old, values=values), parse_version(new))


def test_the_base_operators_come_by_default_and_nothing_comes_without_a_release():
    assert read(stackable_operators="nifi-operator, secret").operators == ("commons", "secret", "listener", "nifi")
    assert len(read(stackable_operators="all").operators) == 16
    assert len(read(stackable_operators="all", stackable_release="25.7.0").operators) == 15
    assert read(stackable_release="") is None


def test_each_release_comes_from_where_it_was_published():
    assert read(stackable_release="24.11.1").source.is_repository
    assert read(stackable_release="25.3.0").source.is_oci


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"stackable_release": 26.3}, "a whole version such as 26.3.0"),
        ({"stackable_release": "24.7.0"}, "too old"),
        ({"stackable_release": None, "stackable_operators": "nifi"}, "stackable_release: is not set"),
        ({"stackable_operators": "spark"}, "did you mean spark-k8s"),
        ({"stackable_operators": "opensearch", "stackable_release": "25.7.0"}, "has no opensearch operator"),
        ({"stackable_operators": "nifi", "stackable_absent_operators": "nifi"}, "keep one"),
        ({"stackable_workload_pools": ""}, "stackable_workload_pools: is not set"),
        ({"stackable_kubelet_dir": "kubelet"}, "absolute path"),
        ({"stackable_values": {"nify": {}}}, "did you mean nifi"),
        ({"stackable_products": [{"kind": "Secret"}]}, "lacks its apiVersion"),
        ({"stackable_products": "products.yml"}, "not its path"),
    ],
)
def test_a_mistake_is_named(given, message):
    with pytest.raises(MetalpoolError, match=message):
        read(**given)


def test_an_object_may_be_listed_only_once():
    def config(api_version="v1", **metadata):
        return {"apiVersion": api_version, "kind": "ConfigMap", "metadata": {"name": "it", **metadata}}

    assert len(read(stackable_products=[config(), config(namespace="data"), config("example.com/v1")]).products) == 3
    with pytest.raises(MetalpoolError, match="ConfigMap it in data is given 2 times"):
        read(stackable_products=[config(), config(namespace="data")], stackable_products_namespace="data")


def test_an_absent_product_needs_no_pool_and_counts_on_the_way_out_too():
    named = {"apiVersion": "nifi.stackable.tech/v1alpha1", "kind": "NifiCluster", "metadata": {"name": "it"}}
    absent = named | {"state": "absent", "spec": "anything"}
    alone = {"stackable_base_operators": [], "stackable_operators": "nifi", "stackable_workload_pools": None}
    for platform in (
        read(stackable_products=[absent], **alone),
        read(stackable_products=[absent], stackable_state="absent"),
    ):
        assert (platform.products, platform.absent_products) == ((), (named,))
    assert read(stackable_products="not a manifest", stackable_state="absent").absent_products == ()
    assert read(stackable_products=[named | {"state": "present"}]).products[0].manifest == named
    with pytest.raises(MetalpoolError, match="is given 2 times"):
        read(stackable_products=[named, absent])


def test_values_set_by_hand_follow_the_split_and_lose_only_their_placement():
    spread = {"podAntiAffinity": {"mine": 1}}
    assert carried(
        "listener",
        "25.7.0",
        "25.11.0",
        nodeSelector={"old": "pool"},
        affinity={**affinity([("old", "Exists")]), **spread},
        csiProvisioner={"image": {"tag": "v5"}},
        kubeletDir="/srv/kubelet",
    ) == {
        "preset": "stable-nodes",
        "kubeletDir": "/srv/kubelet",
        "csiProvisioner": {"affinity": spread, "externalProvisioner": {"image": {"tag": "v5"}}},
        "csiNodeDriver": {"affinity": spread},
    }
    assert carried("listener", "25.7.0", "25.11.0", preset="none") == {"preset": "none"}
    assert carried("listener", "25.11.0", "26.3.0") == {}


def test_a_mirror_loses_the_name_that_the_chart_now_adds():
    mirror = {"repository": "mirror.example.com/sdp/nifi-operator"}
    assert carried("nifi", "25.11.0", "26.3.0", image=mirror) == {"image": mirror}
    assert carried("nifi", "26.3.0", "26.7.0", image=mirror) == {"image": {"repository": "mirror.example.com/sdp"}}


def test_only_a_dev_build_may_be_replaced_by_something_older_and_only_when_asked():
    def refusal(installed, replace_dev):
        return guards.downgrade(Installed("it", "it", version=installed), parse_version("26.3.0"), replace_dev)

    assert "set stackable_replace_dev: true" in refusal("0.0.0-dev", False)
    assert refusal("0.0.0-dev", True) is refusal("0.0.0-pr12", True) is None
    assert "Going back to 26.3.0" in refusal("26.7.0", True)


@pytest.mark.parametrize("repository", ["mirror.example.com/sdp", "mirror.example.com/sdp/secret-operator"])
@pytest.mark.parametrize(
    ("daemon_set", "values"),
    [("daemonset", {"kubeletDir": "/srv"}), ("csi-node-driver", {"csiNodeDriver": {"kubeletDir": "/srv"}})],
)
def test_values_follow_a_dev_build_of_any_age_to_any_release(daemon_set, values, repository):
    manifest = f"{{kind: DaemonSet, metadata: {{name: secret-operator-{daemon_set}}}}}"
    values = values | {"image": {"repository": repository}}
    dev = Installed("it", "it", version="0.0.0-dev", values=values, manifest=manifest)
    short, named = ({"image": {"repository": f"mirror.example.com/sdp{name}"}} for name in ("", "/secret-operator"))
    assert [inherited("secret", dev, parse_version(each)) for each in ("25.7.0", "26.3.0", "26.7.0", "0.0.0-dev")] == [
        {"kubeletDir": "/srv", **named},
        {"csiNodeDriver": {"kubeletDir": "/srv"}, **named},
        {"csiNodeDriver": {"kubeletDir": "/srv"}, **short},
        {"csiNodeDriver": {"kubeletDir": "/srv"}, "image": {"repository": repository}},
    ]


def test_a_chart_from_git_gets_its_registry_unless_one_was_set_by_hand():
    chart = Chart("nifi", {"values/oci.stackable.tech.yaml": b"image: {repository: registry.example.com}"})
    platform = read(stackable_release="26.7.0")
    assert release_of(platform, "nifi", None).own_values(chart)["image"] == {"repository": "registry.example.com"}
    by_hand = Installed("it", "it", version="26.7.0", values={"image": {"repository": "mirror.example.com"}})
    assert "image" not in release_of(platform, "nifi", by_hand).own_values(chart)


def test_the_unplaced_hook_runs_only_if_there_is_a_ca_to_migrate():
    chart = Chart("secret", {"values.yaml": b"secretMigrationJob: {enabled: true}"})
    platform = read(stackable_release="24.11.1")
    assert release_of(platform, "secret", None).own_values(chart)["secretMigrationJob"] == {"enabled": False}
    migrating = release_of(platform, "secret", None, migrate_ca=True)
    assert "secretMigrationJob" not in migrating.own_values(chart)
    assert migrating.unplaced
    at_home = read(stackable_release="24.11.1", stackable_namespace="default")
    assert not release_of(at_home, "secret", None, migrate_ca=True).unplaced


def test_a_driver_leaves_by_label_or_by_a_toleration_that_it_loses():
    before = Constraints.of_daemon_set({"tolerations": [{"key": "old", "operator": "Exists"}]})
    after = Constraints.of_daemon_set({"nodeSelector": {"nodepool": "data"}})
    data = {"nodepool": "data"}
    nodes = [node("a", data), node("b"), node("c", data, ["old:NoSchedule"]), node("d", data, ["never:NoSchedule"])]
    assert [each.name for each in guards.losing_driver(before, after, nodes)] == ["b", "c"]


def test_a_volume_pinned_to_a_node_holds_its_driver_there():
    def volume(name, driver, host):
        pinned = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [host]}]}
        spec = {"csi": {"driver": driver}, "nodeAffinity": {"required": {"nodeSelectorTerms": [pinned]}}}
        return Volume.from_api({"metadata": {"name": name}, "spec": spec})

    volumes = [
        volume("there", "ours", "lost"),
        volume("elsewhere", "ours", "left"),
        volume("foreign", "theirs", "lost"),
    ]
    assert list(Usage(Workloads(), volumes).users(["ours"], [node("lost")], [node("left")])) == ["volume there"]
