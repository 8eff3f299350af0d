import pytest

from plugins.module_utils._apps.stackable.drivers import Foothold, Usage, foothold_for
from plugins.module_utils._charts.target import Target
from plugins.module_utils._model.pod import Constraints
from plugins.module_utils._model.selector import Affinity
from plugins.module_utils._model.storage import Volume
from plugins.module_utils._model.workloads import Workloads
from plugins.module_utils._pools.settings import Pool
from tests.unit.placement.objects import node, pod

DRIVER = "listeners.stackable.tech"
DATA = {"nodepool": "data"}
TARGET = Target((Pool("data", DATA),))
NOTHING = Constraints()
UNUSED = Usage(Workloads())


def installed(target=TARGET):
    return Constraints.of_daemon_set(target.scheduling())


def mounted(driver=DRIVER, phase="Running"):
    return Usage(Workloads((pod(on="it", phase=phase, volumes=[{"name": "it", "csi": {"driver": driver}}]),)))


def pinned():
    term = {"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": ["it"]}]}
    return Usage(Workloads(), (Volume("it", DRIVER, Affinity.from_api({"nodeSelectorTerms": [term]})),))


def foothold(it, usage, before=TARGET, declared=NOTHING):
    return foothold_for(TARGET, declared, installed(before), [it, node("other", DATA)], usage)


@pytest.mark.parametrize(
    ("taint", "usage", "tolerated"),
    [
        ("repair:NoSchedule", mounted(), True),
        ("repair:NoExecute", mounted(), True),
        ("repair:NoSchedule", pinned(), True),
        ("repair:NoSchedule", mounted("example.com"), False),
        ("repair:NoSchedule", Usage(Workloads(), (Volume("anywhere", DRIVER),)), False),
        ("repair:PreferNoSchedule", mounted(), False),
        ("node.kubernetes.io/unreachable:NoSchedule", mounted(), False),
    ],
)
def test_a_fence_is_tolerated_where_a_driver_is_in_use(taint, usage, tolerated):
    assert list(map(str, foothold(node("it", DATA, [taint]), usage).taints)) == [taint] * tolerated


def test_a_fence_stays_tolerated_until_it_is_lifted():
    fenced = node("it", DATA, ["repair:NoSchedule"])
    held = foothold(fenced, mounted())
    assert foothold(fenced, UNUSED, held.widen(TARGET)) == held
    assert foothold(node("it", DATA), mounted(), held.widen(TARGET)) == Foothold()


def test_what_the_inventory_tolerates_is_not_added_again():
    declared = Constraints.from_api({"tolerations": [{"operator": "Exists"}]})
    assert foothold(node("it", DATA, ["repair:NoSchedule"]), mounted(), declared=declared) == Foothold()


def test_a_node_that_has_left_the_pools_keeps_its_driver_while_it_is_used():
    gone = node("it", {"nodepool": "gpu"}, ["gpu:NoSchedule"])
    widened = foothold(gone, mounted()).widen(TARGET)
    assert installed(widened).selects(gone)
    assert installed(widened).tolerates(gone.taints[0])
    assert not installed(widened).selects(node("neighbour", gone.labels | {"kubernetes.io/hostname": "neighbour"}))
    assert foothold(gone, pinned(), widened).nodes == (gone,)
    assert foothold(gone, UNUSED, widened) == foothold(gone, mounted(phase="Pending")) == Foothold()


def test_a_pool_that_is_left_out_is_not_held_node_by_node():
    both = Target((*TARGET.pools, Pool("gpu", {"nodepool": "gpu"})))
    assert foothold(node("it", {"nodepool": "gpu"}), mounted(), both) == Foothold()


def test_only_a_pods_ephemeral_volumes_go_with_it():
    user = pod(volumes=[{"name": "tls", "ephemeral": {}}, {"name": "b", "persistentVolumeClaim": {"claimName": "b"}}])
    volumes = {("default", claim): Volume(claim, DRIVER) for claim in ("web-tls", "b")}
    usage = Usage(Workloads((user,), volumes), tuple(volumes.values()))
    assert list(usage.without([user.uid]).users([DRIVER], [node("old")], [])) == ["volume b"]
