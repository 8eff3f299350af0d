import pytest

from plugins.module_utils._drain.displacement import displaced, stranded
from plugins.module_utils._model.pod import REQUIRED
from plugins.module_utils._model.selector import Affinity, Term, equalities
from plugins.module_utils._model.storage import DaemonSet, Volume
from plugins.module_utils._model.workloads import Workloads
from tests.unit.placement.objects import affinity, container, node, pod

POOL = {"pool": "a"}
FENCE = "fault=disk:NoExecute"
FOREVER = {"key": "fault", "operator": "Exists"}
A_WHILE = FOREVER | {"effect": "NoExecute", "tolerationSeconds": 60}
DRIVER = "secrets.example.com"
INLINE = [{"name": "tls", "csi": {"driver": DRIVER}}]
CLAIM = [{"name": "data", "persistentVolumeClaim": {"claimName": "web-data"}}]
EPHEMERAL = [{"name": "data", "ephemeral": {}}]
IN_POOL = Affinity((Term(equalities(POOL)),))


def daemon_set(directory=DRIVER, name="csi", **spec):
    paths = ("/var/lib/kubelet/plugins_registry", f"/var/lib/kubelet/plugins/{directory}/")
    spec |= {"containers": [{"name": "main"}], "volumes": [{"hostPath": {"path": path}} for path in paths]}
    return DaemonSet.from_api(
        {"metadata": {"namespace": "storage", "name": name}, "spec": {"template": {"spec": spec}}}
    )


def harm(workloads, after):
    return " | ".join(each.reason for each in displaced(workloads, node("old", POOL), after))


def stuck(workloads, *others):
    found = stranded(workloads, workloads.ordinary_pods("old"), [node("old", POOL), *others])
    return {each.pod.name: each.reason for each in found}


@pytest.mark.parametrize(
    ("tolerations", "evicted"),
    [([], True), ([FOREVER], False), ([A_WHILE], True), ([A_WHILE, FOREVER], True), ([FOREVER, A_WHILE], False)],
)
def test_a_no_execute_taint_displaces_unless_tolerated_for_ever(tolerations, evicted):
    reason = harm(Workloads((pod(tolerations=tolerations),)), node("old", POOL, [FENCE]))

    assert reason == (f"the taint {FENCE} would evict it" if evicted else "")


def test_no_schedule_and_what_was_wrong_before_displace_nothing():
    workloads = Workloads((pod(nodeSelector={"pool": "gone"}),))

    assert not displaced(workloads, node("old", POOL, [FENCE]), node("old", {}, [FENCE, "new:NoSchedule"]))


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ({"nodeSelector": POOL}, "it selects pool=a"),
        ({"affinity": affinity([("pool", "NotIn", "b")])}, "it selects pool!=b"),
        ({"affinity": affinity([("pool", "In", "a", "b")])}, ""),
        ({"nodeSelector": POOL, "owner": "DaemonSet"}, ""),
    ],
)
def test_a_pool_move_displaces_the_pods_that_no_longer_select_the_node(spec, reason):
    assert harm(Workloads((pod(**spec),)), node("old", {"pool": "b"})) == reason


@pytest.mark.parametrize("volumes", [INLINE, CLAIM, EPHEMERAL])
@pytest.mark.parametrize("after", [node("old"), node("old", POOL, [FENCE])])
def test_losing_a_csi_driver_displaces_its_consumers(volumes, after):
    pods = (pod(volumes=volumes, tolerations=[FOREVER]), pod("other", tolerations=[FOREVER]))
    workloads = Workloads(pods, {("default", "web-data"): Volume("pv", DRIVER)}, (daemon_set(nodeSelector=POOL),))

    assert (
        harm(workloads, after) == f"the DaemonSet storage/csi, which runs its CSI driver {DRIVER}, would leave the Node"
    )
    assert not harm(workloads, node("old", POOL, ["fault:NoSchedule"]))


@pytest.mark.parametrize(
    ("daemon_sets", "harmed"),
    [
        ([daemon_set("nameless", nodeSelector=POOL)], True),
        ([daemon_set("nameless", nodeSelector=POOL), daemon_set(nodeSelector={"os": "windows"})], True),
        ([daemon_set("nameless", nodeSelector=POOL), daemon_set()], False),
        ([daemon_set("disks.example.com", nodeSelector=POOL)], False),
    ],
)
def test_a_daemon_set_that_names_no_known_driver_may_run_any(daemon_sets, harmed):
    workloads = Workloads((pod(volumes=INLINE),), {}, tuple(daemon_sets), {"old": frozenset(["disks.example.com"])})

    assert ("may run its CSI driver" in harm(workloads, node("old"))) == harmed


def test_an_ordinary_daemon_set_is_no_csi_driver():
    template = {"spec": {"containers": [{"name": "logs", "args": [DRIVER]}]}}

    assert not DaemonSet.from_api({"metadata": {"namespace": "a", "name": "b"}, "spec": {"template": template}}).words


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (node("new", POOL, ready=False), "not Ready"),
        (node("new", POOL, cordoned=True), "cordoned"),
        (node("new"), "the nodeSelector needs the label pool=a"),
        (node("new", POOL, ["gpu:NoSchedule"]), "the taint gpu:NoSchedule is not tolerated"),
        (node("new", POOL, room={"cpu": "900m"}), "not enough free cpu"),
        (node("new", POOL, room={"pods": "0"}), "no room for more pods"),
    ],
)
def test_a_pod_is_stranded_by_whatever_keeps_it_off_the_other_nodes(other, reason):
    workloads = Workloads((pod(nodeSelector=POOL, containers=[container(cpu="1")]),))

    assert stuck(workloads, other) == {"web": f"it fits no other Node; 1 Node: {reason}"}
    assert stuck(workloads, other, node("spare", POOL)) == {}


def test_a_pod_needs_a_controller_and_another_node_unless_it_is_leaving_anyway():
    pods = (pod(), pod("bare", owner=None), pod("leaving", metadata={"deletionTimestamp": "2025-01-01T00:00:00Z"}))

    assert stuck(Workloads(pods)) == {"web": "there is no other Node", "bare": "no controller would start it again"}


def test_pods_must_fit_together_and_beside_those_that_are_there():
    big = {"containers": [container(memory="3Gi")]}
    workloads = Workloads((pod("a", **big), pod("b", **big), pod("agent", "new", "DaemonSet", **big)))

    assert list(stuck(workloads, node("new"))) == ["b"]


def test_a_choosy_pod_gets_its_only_node():
    big = {"containers": [container(memory="5Gi")]}
    workloads = Workloads((pod("easy", **big), pod("choosy", nodeSelector=POOL, **big)))

    assert stuck(workloads, node("new", POOL), node("plain")) == {}


@pytest.mark.parametrize(("volumes", "tied"), [(CLAIM, True), (EPHEMERAL, False)])
def test_only_a_lasting_volume_ties_a_pod_down(volumes, tied):
    workloads = Workloads((pod(volumes=volumes),), {("default", "web-data"): Volume("pv", affinity=IN_POOL)})

    assert bool(stuck(workloads, node("new"))) == tied
    assert harm(workloads, node("old")) == ("its volume pv needs pool=a" if tied else "")


@pytest.mark.parametrize(
    ("daemon_sets", "registered", "moves"),
    [
        ([daemon_set()], False, False),
        ([daemon_set()], True, True),
        ([daemon_set(tolerations=[FOREVER])], False, True),
        ([daemon_set(tolerations=[FOREVER], nodeSelector=POOL)], True, False),
        ([], False, False),
        ([], True, True),
    ],
)
def test_a_pod_moves_only_to_where_its_driver_would_run(daemon_sets, registered, moves):
    drivers = {"new": frozenset([DRIVER] if registered else [])}
    workloads = Workloads((pod(volumes=INLINE, tolerations=[FOREVER]),), {}, tuple(daemon_sets), drivers)

    assert (stuck(workloads, node("new", {}, ["fault:NoSchedule"])) == {}) == moves


def averse(key, **term):
    term |= {"topologyKey": key, "labelSelector": {"matchLabels": {"app": "db"}}}
    return {"affinity": {"podAntiAffinity": {REQUIRED: [term]}}}


@pytest.mark.parametrize(
    ("own", "theirs", "namespace", "barred"),
    [
        (averse("pool"), {}, "default", True),
        ({}, averse("pool"), "default", True),
        (averse("pool"), {}, "other", False),
        (averse("pool", namespaceSelector={}), {}, "other", True),
        (averse("kubernetes.io/hostname"), {}, "default", False),
    ],
)
def test_anti_affinity_bars_a_whole_domain_in_both_directions(own, theirs, namespace, barred):
    labels = {"labels": {"app": "db"}}
    pods = (pod("db0", metadata=labels, **own), pod("db1", "b1", metadata=labels | {"namespace": namespace}, **theirs))

    found = stuck(Workloads(pods), node("b1", {"pool": "b"}, cordoned=True), node("b2", {"pool": "b"}))

    assert ("pod anti-affinity" in found.get("db0", "")) == barred


def test_a_pod_is_not_averse_to_itself():
    workloads = Workloads((pod(metadata={"labels": {"app": "db"}}, **averse("pool")),))

    assert stuck(workloads, node("new", POOL)) == {}


def test_a_host_port_serves_one_pod():
    ingress = {"containers": [{"ports": [{"containerPort": 80, "hostPort": 80}]}]}
    workloads = Workloads((pod("a", **ingress), pod("b", "new", **ingress)))

    assert "the host port 80/TCP is taken" in stuck(workloads, node("new"))["a"]
