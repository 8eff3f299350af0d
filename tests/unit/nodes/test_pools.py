import pytest

from tests.unit.nodes.world import BAD_STORAGE, FENCE, FENCE_RULE, World

GPU = {"name": "gpu", "match": {"hardware.gpu.count": {"ge": 1}}, "taints": ["gpu:NoSchedule"], "min_nodes": 0}
FAST = {"name": "fast", "match": {"hardware.storage.nvme": {"ge": 2}}, "labels": {"disk": "nvme"}, "min_nodes": 0}
REST = {"name": "rest", "match": {}, "min_nodes": 0}


@pytest.fixture
def world():
    return World(metalpool_pools=[GPU, FAST, {"name": "manual"}, REST], nodes_max_disruption="100%")


def test_the_first_match_wins_and_node_pool_beats_it(world):
    both = {"gpu.count": 1, "storage.nvme": 2}
    world.add("a", hardware=both).add("b", hardware=both, node_pool="manual").add("c")
    assert world.run()["failures"] == []
    assert [world.labels(name)["nodepool"] for name in "abc"] == ["gpu", "manual", "rest"]
    assert (world.having("gpu:NoSchedule"), world.having("disk=nvme")) == ("a", "")


def test_a_move_swaps_label_labels_and_taints_in_one_write(world):
    world.add("a", hardware={"storage.nvme": 2}).add("b").settle()
    world.report("a", {"gpu.count": 1, "storage.nvme": 2})
    result = world.run()
    assert len(world.outcome.applied) == 1
    assert (world.labels("a")["nodepool"], world.taints("a"), world.having("disk=nvme")) == (
        "gpu",
        {"gpu:NoSchedule"},
        "",
    )
    assert "nodepool fast → gpu (hardware.gpu.count is 1)" in "\n".join(result["table"])


@pytest.mark.parametrize(
    "key",
    [
        "node-role.kubernetes.io/control-plane",
        "node-role.kubernetes.io/master",
        "node.kubernetes.io/microk8s-controlplane",
    ],
)
def test_a_control_plane_node_joins_a_pool_only_by_node_pool(world, key):
    world.add("a", labels={key: "true"}).add("b", labels={key: ""}, node_pool="manual").settle()
    assert ("nodepool" in world.labels("a"), world.labels("b")["nodepool"]) == (False, "manual")


@pytest.mark.parametrize(
    ("pool", "labels"),
    [
        ({}, {"nodepool": "spot"}),
        ({"selector": {"yandex.cloud/preemptible": True}}, {"yandex.cloud/preemptible": "true"}),
    ],
)
def test_an_external_pool_is_never_written(pool, labels):
    spot = {"name": "spot", "external": True, "taints": ["spot:NoSchedule"], **pool}
    world = World(metalpool_pools=[REST, spot]).add("a", hardware=None, labels=labels)
    result = world.run()
    assert (result["changed"], result["nodes"]["a"]["pool"]) == (False, "spot")


def test_the_pool_label_can_be_changed(world):
    world.add("a").run(metalpool_pool_label="karpenter.sh/nodepool")
    assert world.having("karpenter.sh/nodepool=rest") == "a"


def test_a_degraded_node_keeps_its_pool_until_it_is_healthy(world):
    world.add("a", hardware={"storage.nvme": 2}).add("b").settle()
    world.report("a", {"storage.nvme": 1, **BAD_STORAGE})
    assert world.run()["failures"] == []
    assert world.having("nodepool=fast") == world.having("disk=nvme") == "a"
    world.report("a", {"storage.nvme": 1, "health.status": "Unknown"})
    world.run()
    assert world.having("nodepool=fast") == "a"
    world.report("a", {"storage.nvme": 1})
    world.run()
    assert world.having("nodepool=rest") == "a b"


@pytest.mark.parametrize(
    ("pools", "expected"),
    [
        ([{"name": "repair", "match": {"hardware.health.status": "Degraded"}}, FAST], "repair"),
        ([FAST | {"match": {"hardware.health.status": "OK"}}, REST], "rest"),
        ([FAST | {"match": FAST["match"] | {"hardware.health.components.fans": "OK"}}, REST], "fast"),
    ],
)
def test_a_degraded_node_moves_only_for_a_match_on_health(world, pools, expected):
    world.settings["metalpool_pools"] = pools
    fans = {"health.components.fans": "OK"}
    world.add("a", hardware={"storage.nvme": 2, **fans}).settle()
    world.report("a", {"storage.nvme": 1, **fans, **BAD_STORAGE})
    world.run()
    assert world.labels("a")["nodepool"] == expected


@pytest.fixture
def fenced():
    rule = FENCE_RULE | {"labels": {"storage": "bad"}}
    return World(metalpool_rules=[rule]).add("a", hardware=BAD_STORAGE).add("b").settle()


def test_a_fence_is_released_after_half_an_hour_of_clean_readings(fenced):
    fenced.report("a")
    fenced.run()
    assert (fenced.having(FENCE), fenced.having("storage=bad"), fenced.having("health=OK")) == ("a", "", "a b")
    assert not fenced.run(after=1799)["changed"]
    fenced.run(after=1)
    assert fenced.having(FENCE) == ""
    assert not fenced.record("a").clean_since


@pytest.mark.parametrize("interruption", [BAD_STORAGE, "it is down"])
def test_any_other_reading_restarts_the_wait(fenced, interruption):
    for reading in (None, interruption, None, None):
        fenced.report("a", reading)
        fenced.run(after=1000)
    assert fenced.having(FENCE) == "a"


@pytest.mark.parametrize("settings", [{"nodes_recover_after": 0}, {"metalpool_rules": []}])
def test_a_fence_can_go_at_once(fenced, settings):
    fenced.report("a")
    fenced.run(**settings)
    assert fenced.having(FENCE) == ""


def test_fail_on_degraded_fails_once_after_applying(world):
    world.add("a", "b").settle().report("a", BAD_STORAGE)
    assert "- a: health (storage Critical)" in world.run(nodes_fail_on_degraded=True)["failures"][0]
    assert world.having("health=Degraded") == "a"
    assert world.run(nodes_fail_on_degraded=True)["failures"] == []


def test_a_node_whose_health_has_turned_unknown_keeps_its_pool(world):
    world.add("a", hardware={"storage.nvme": 2}).add("b").settle()
    world.report("a", {"storage.nvme": 1, "health.status": "Unknown"})
    world.run()
    assert world.having("nodepool=fast") == "a"


def test_a_part_that_the_server_lacks_keeps_no_fence_up(fenced):
    either = [{f"hardware.health.components.{part}": {"not": "OK"}} for part in ("battery", "storage")]
    fenced.report("a")
    fenced.run(metalpool_rules=[FENCE_RULE | {"match": either}], nodes_recover_after=0)
    assert fenced.having(FENCE) == ""


@pytest.mark.parametrize(
    "key", ["hardware.health.components.storage", "hardware.health.findings[?component == 'storage'].status"]
)
def test_a_fence_stays_with_a_note_while_its_part_is_unreadable(fenced, key):
    findings = [{"component": "network", "status": "Warning"}, {"component": "storage", "status": "Unknown"}]
    fenced.report("a", {"health.status": "Degraded", "health.components.storage": None, "health.findings": findings})
    result = fenced.run(metalpool_rules=[FENCE_RULE | {"match": {key: "Critical"}}], nodes_recover_after=0)
    assert fenced.having(FENCE) == "a"
    assert "rule bad-storage cannot be judged" in result["nodes"]["a"]["notes"][0]


def test_two_rules_that_clash_on_one_node_fail_the_run_without_stopping_it(world):
    rules = [FENCE_RULE | {"name": name, "taints": [f"fault={name}:NoSchedule"]} for name in ("first", "second")]
    world.add("a", hardware=BAD_STORAGE).add("b")
    assert "rule second gives it 'second'" in world.run(metalpool_rules=rules)["failures"][0]
    assert (world.having("fault=first:NoSchedule"), world.having("health=OK")) == ("a", "b")
