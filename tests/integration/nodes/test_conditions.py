"""The condition, the Events and the taint of a new Node, against the real API server, scheduler and kubectl."""

import re
import subprocess

from plugins.module_utils._kube.rights import may
from plugins.module_utils._model.node import CONDITION, UNPLACED
from tests.integration.nodes.support import apply, before_requests, inventory
from tests.lab import binaries
from tests.lab.accounts import READS, WRITES
from tests.lab.processes import wait_for
from tests.unit.nodes.world import FENCE, FENCE_RULE, World, faults, held

DRIVE = faults(("storage", "Critical", "bay 3"))
SHOWS = [{"apiGroups": [""], "resources": ["nodes/status", "events"], "verbs": ["patch", "create"]}]


def described(cluster, name):
    command = [binaries.tools() / "kubectl", "--kubeconfig", cluster.plane.kubeconfig(), "describe", "node", name]
    return re.sub(" +", " ", subprocess.run(command, check=True, capture_output=True, text=True).stdout)


def requests_of(client):
    """Those that are no GET, from now on."""
    request, sent = client.request, []

    def noted(verb, path, *arguments, **options):
        sent.extend([path.rpartition("/")[2]] * (verb != "GET" and "leases" not in path))
        return request(verb, path, *arguments, **options)

    client.request = noted
    return sent


def test_a_fault_shows_in_kubectl_describe_and_leaves_the_kubelets_conditions_alone(cluster, client):
    world = inventory(cluster, "a", "b", metalpool_rules=[FENCE_RULE])
    kubelets = cluster.conditions("a")
    assert apply(client, world)["warnings"] == []
    assert (cluster.conditions("a")[CONDITION]["status"], cluster.events("a")) == ("False", [])

    world.report("a", DRIVE)
    before = cluster.versions()
    assert apply(client, world, check=True)["changed"]
    assert (cluster.versions(), cluster.events("a")) == (before, [])
    report = {"status": {"conditions": [{"type": "DiskPressure", "status": "False"}]}}
    before_requests(client, "PATCH", "/api/v1/nodes/a/status", lambda: cluster.api.patch("nodes", "a/status", report))
    assert apply(client, world)["warnings"] == []
    text = described(cluster, "a")
    assert re.search(rf"{CONDITION} True .* StorageCritical storage Critical: bay 3\n", text), text
    assert re.search(r"Warning HardwareDegraded \w+ metalpool Node a went from health OK to Degraded: storage", text)
    assert re.search(rf"Warning Fenced \w+ metalpool Node a is fenced by {FENCE}", text)

    sent = requests_of(client)
    assert (apply(client, world)["changed"], sent) == (False, [])
    apply(client, world, nodes_state="absent")
    left = cluster.conditions("a")
    assert (left.keys(), left["Ready"]) == ({"Ready", "DiskPressure"}, kubelets["Ready"])
    assert "annotations" not in cluster.node("a")["metadata"]


def test_a_held_storm_is_an_event_on_each_node_and_true_on_none(cluster, client):
    world = inventory(cluster, *"abcd", metalpool_rules=[FENCE_RULE])
    apply(client, world)
    world.report("a b c d", DRIVE)
    assert held(apply(client, world)) == held(apply(client, world)) != set()
    for name in "abcd":
        assert (cluster.conditions(name)[CONDITION]["status"], cluster.events(name)) == ("False", ["ChangeHeld"])


def test_a_fence_waits_for_no_condition_and_no_event(cluster, client):
    world = inventory(cluster, *"abcd", metalpool_rules=[FENCE_RULE], nodes_workers=1)
    apply(client, world, nodes_conditions=False)
    world.report("d", DRIVE)
    sent = requests_of(client)
    apply(client, world)
    assert sent == [*["selfsubjectaccessreviews"] * 2, "d", *["status"] * 4, *["events"] * 2]


def test_what_is_refused_in_the_middle_of_a_run_is_a_warning(cluster, account):
    world = inventory(cluster, "a", "b", metalpool_rules=[FENCE_RULE])
    own = account("losing", READS + WRITES + SHOWS)
    apply(own, world)

    def revoke():
        cluster.api.patch("clusterroles", "losing", {"rules": READS + WRITES})
        wait_for(lambda: not may(own, "patch", "nodes/status"), "the right to go")

    world.report("a", DRIVE)
    before_requests(own, "PATCH", "/api/v1/nodes/a", revoke)
    result = apply(own, world)
    assert (result["failures"], cluster.taints("a")) == ([], {FENCE})
    assert [each.partition(". The API server answered 403")[0] for each in result["warnings"]] == [
        f"The condition {CONDITION} of Node a was not written",
        "2 Events could not be written",
    ]


def test_the_released_roles_keep_working_with_one_warning(cluster, client, account):
    world = inventory(cluster, "a", "b", metalpool_rules=[FENCE_RULE])
    manager, reader = account("released", READS + WRITES), account("reading", READS)
    apply(manager, world)
    world.report("a", DRIVE)
    [digest] = {apply(each, world, check=True)["digest"] for each in (reader, manager, client)}
    for changed in (True, False):
        result = apply(manager, world, digest=digest if changed else None)
        assert (result["changed"], result["failures"], len(result["warnings"])) == (changed, [], 1)
        assert "may not patch nodes/status or create events" in result["warnings"][0]
    assert (cluster.taints("a"), CONDITION in cluster.conditions("a"), cluster.events("a")) == ({FENCE}, False, [])
    for result in (apply(manager, world, nodes_conditions=False), apply(reader, world, check=True)):
        assert (result["changed"], result["warnings"]) == (False, [])

    assert apply(client, world)["changed"]
    assert not any(apply(each, world, check=True)["changed"] for each in (reader, manager, client))


def test_turned_off_it_removes_only_its_own_condition_and_writes_no_event(cluster, client):
    world = inventory(cluster, "a", "b")
    apply(client, world, limit="a")
    cluster.api.patch("nodes", "b/status", {"status": {"conditions": [{"type": CONDITION, "status": "True"}]}})
    world.report("a", DRIVE)
    assert apply(client, world, nodes_conditions=False)["warnings"] == []
    assert ([CONDITION in cluster.conditions(name) for name in "ab"], cluster.events("a")) == ([False, True], [])


def test_a_node_that_is_replaced_does_not_get_the_old_ones_condition(cluster, client):
    def replace():
        cluster.api.delete("nodes", "a")
        cluster.add_node("a")

    world = inventory(cluster, "a")
    before_requests(client, "PATCH", "/api/v1/nodes/a/status", replace)
    assert apply(client, world)["failures"] == []
    assert CONDITION not in cluster.conditions("a")


def test_no_pod_lands_between_joining_and_placing(cluster, client):
    def unschedulable(app, why):
        return [pod for pod in cluster.pods(app) if why in str(pod["status"].get("conditions"))]

    pools = [{"name": "gpu", "match": {"hardware.gpu.count": {"ge": 1}}, "taints": ["gpu:NoSchedule"]}]
    world = World(metalpool_pools=pools).add("new")
    cluster.add_node("new", taints=[f"{UNPLACED}:NoSchedule"])
    cluster.add_pod("web")
    cluster.add_pod("train", tolerations=[{"key": "gpu", "operator": "Exists"}])
    world.report("new", "Cannot connect")
    apply(client, world)
    wait_for(lambda: unschedulable("web", "untolerated taint") and unschedulable("train", "untolerated"), "refusals")

    world.report("new", {"gpu.count": 4})
    apply(client, world)
    assert cluster.wait_running("train") == ["new"]
    assert ("nodeName" in cluster.pods("web")[0]["spec"], cluster.taints("new")) == (False, {"gpu:NoSchedule"})
    assert cluster.events("new") == ["HardwareRecovered", "HealthUnknown", "PoolChanged", "SecurityRecovered"]
