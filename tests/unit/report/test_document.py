import json
from dataclasses import replace
from pathlib import Path

import pytest

from plugins.module_utils._model.ownership import with_ownership
from tests.unit.nodes.world import FENCE, World, node
from tests.unit.report.fleets import (
    DATA,
    DRIVER,
    GPU,
    POOLS,
    SERVER,
    datacentre_report,
    machine,
    report_of,
    server,
    troubled_report,
)


def summaries(entry):
    return [change["summary"] for change in entry["pending"]]


def shape(value):
    """The paths and types in a document. The keys of a map of names are data, not format."""
    if isinstance(value, list):
        return {f"[]{path}" for item in value for path in shape(item)}
    if not isinstance(value, dict):
        return set() if value is None else {f": {type(value).__name__}"}
    found = set()
    for key, item in value.items():
        if key in ("labels", "pods", "csi_drivers") and isinstance(item, dict):
            item = {"*": next(iter(item.values()), None)}
        found |= {f".{key}{path}" for path in (keys(item or {}) if key == "hardware" else shape(item))}
    return found


def keys(facts):
    """Any fact may be null, so only their names are pinned."""
    return {f".{key}{path}" for key, item in facts.items() for path in (keys(item) if isinstance(item, dict) else [""])}


def test_the_json_keeps_the_shape_of_its_version():
    """A line of the file may be added. Changing or removing one breaks readers, and needs a new version."""
    report = troubled_report()
    machine(report, "vm1")["notes"].append("a note")
    machine(report, "vm1")["node"] |= {"kubelet_version": "v1.34.3", "taints": [FENCE]}
    report["pools"][0] |= {"joining": ["vm1"], "leaving": ["gpu1"]}
    pinned = Path(__file__).with_name(f"version_{report['version']}.txt").read_text().splitlines()
    assert (report["format"], report["generated_at"]) == ("metalpool.k8s/report", "2027-01-15T08:00:00Z")
    assert set(pinned) - shape(json.loads(json.dumps(report))) == set()


def test_the_keys_added_to_version_1_are_pinned_too():
    """The facts have tests of their own."""
    report = json.loads(json.dumps(datacentre_report()))
    report["pools"][0]["capacity"]["unjudged"] = [{"pod": "default/a", "reason": "it has resourceClaims"}]
    machine(report, server(72))["node"]["faults"][0]["until"] = report["generated_at"]
    released, added = (
        Path(__file__).with_name(f"version_1{end}.txt").read_text().splitlines() for end in ("", "_added")
    )
    assert sorted(path for path in shape(report) - set(released) if ".hardware." not in path) == added


def test_totals_and_order():
    report = troubled_report()
    assert [each["name"] for each in report["machines"]] == ["data1", "data2", "data10", "gpu1", "spare1", "vm1"]
    assert report["totals"] == {
        "machines": 6,
        "nodes": 5,
        "health_degraded": 1,
        "security_degraded": 1,
        "unreadable": 1,
        "firmware_drift": 1,
        "pending": 3,
        "held": 1,
        "maintenance": 0,
    }


def test_statuses_are_the_bmcs_and_labels_the_nodes():
    report = troubled_report()
    seen = {
        name: (machine(report, name)["health"], machine(report, name)["node"]["labels"].get("health"))
        for name in ("gpu1", "data2", "vm1")
    }
    assert seen == {"gpu1": ("Degraded", "OK"), "data2": ("Unknown", "OK"), "vm1": (None, None)}


def test_held_changes_come_first_with_their_guard():
    held, free = machine(troubled_report(), "gpu1")["pending"]
    assert (held["summary"], [hold["guard"] for hold in held["held_by"]]) == (f"+taint {FENCE}", ["pool size"])
    assert (free["summary"], free["held_by"]) == ("health OK → Degraded", [])


def test_pools_count_pods_and_drivers():
    pools = [(p["name"], p["size"], p["pods"], p["csi_drivers"]) for p in troubled_report()["pools"]]
    assert pools == [("gpu", 1, {"default": 1}, {}), ("data", 3, {"default": 2}, {DRIVER: 2}), (None, 1, {}, {})]


def test_a_pool_move_is_pending_and_not_yet_counted():
    world = World(metalpool_pools=POOLS).add("a", hardware=GPU)
    gpu, data, none = report_of(world)["pools"]
    assert (gpu["size"], gpu["joining"], data["size"], none["nodes"], none["leaving"]) == (0, ["a"], 0, ["a"], ["a"])
    assert report_of(world.settle())["totals"]["pending"] == 0


def test_a_limited_report_still_gives_the_pools_true_size():
    world = World(metalpool_pools=POOLS).add("a", "b", "c", hardware=DATA).settle()
    data = report_of(world, limit="b")["pools"][1]
    assert (data["size"], data["nodes"]) == (3, ["b"])


def test_a_drain_shows_its_evictions():
    world = World(nodes_drain=True, nodes_max_disruption="100%").add("a", "b").settle()
    world.add_pod("web", "a")
    world.hosts["a"]["node_taints"] = ["gone:NoExecute"]
    entry = machine(report_of(world), "a")
    assert {"evict default/web", "+taint gone:NoExecute"} == set(summaries(entry))
    assert (entry["node"]["pods"], entry["node"]["schedulable"]) == (["default/web"], True)


def test_a_cordon_left_by_a_drain_is_pending_and_anyone_elses_is_not():
    world = World().add("ours", "theirs").settle()
    world.nodes["ours"] = with_ownership(world.nodes["ours"], replace(world.record("ours"), cordoned=True))
    for name in world.nodes:
        world.edit(name, cordoned=True)
    assert [summaries(each) for each in report_of(world)["machines"]] == [["uncordon"], []]


def test_another_owners_node_is_shown_with_nothing_pending():
    report = report_of(World(nodes_owner="theirs").add("a").settle(), nodes_owner="ours", node_labels={"x": "y"})
    entry = machine(report, "a")
    assert (entry["node"]["name"], entry["health"], entry["pending"]) == ("a", "OK", [])
    assert "skips it" in entry["notes"][0]
    assert "its nodes_owner is theirs" in report["warnings"][0]


def test_the_facts_of_another_machine_are_not_shown_as_this_ones():
    world = World().add("a", hardware={"uuid": "11111111-2222-4333-8444-555555555555"})
    world.edit("a", info={"systemUUID": "99999999-2222-4333-8444-555555555555"})
    entry = machine(report_of(world), "a")
    assert (entry["hardware"], entry["health"]) == (None, "Unknown")
    assert "different machines" in entry["bmc_error"]


@pytest.mark.parametrize(
    ("other", "drift"),
    [
        ({"bios.version": "2.42"}, [("bios", [("2.80", ["a", "b"]), ("2.42", ["c"])])]),
        ({"bmc.firmware": "3.00"}, [("bmc", [("2.72", ["a", "b"]), ("3.00", ["c"])])]),
        ({"bios.version": None}, []),
        ({"bios.version": "2.42", "model": "ProLiant DL360 Gen10"}, []),
        ({"bios.version": "2.42", "vendor": "Other"}, []),
    ],
)
def test_firmware_differs_only_between_known_versions_of_one_model(other, drift):
    report = report_of(World().add("a", "b", hardware=SERVER).add("c", hardware=SERVER | other))
    found = [
        (entry["component"], [(each["version"], each["hosts"]) for each in entry["versions"]])
        for entry in report["firmware_drift"]
    ]
    assert found == drift


def others(report):
    return [(each["name"], each["owner"], each["recorded_host"]) for each in report["other_nodes"]]


def test_other_nodes_are_those_of_no_host_whoever_manages_them():
    world = World(nodes_owner="theirs").add("shared", "foreign").settle()
    world.settings = {}
    world.hosts.pop("foreign")
    world.add("a", "gone").settle().hosts.pop("gone")
    world.nodes |= {name: node(name, {"nodepool": "cloud"}) for name in ("vm10", "vm9")}
    world.add_pod("web", "vm9")
    report = report_of(world)
    assert others(report) == [
        ("foreign", "theirs", "foreign"),
        ("gone", "default", "gone"),
        ("vm9", None, None),
        ("vm10", None, None),
    ]
    assert (report["other_nodes"][2]["pool"], report["other_nodes"][2]["pods"]) == ("cloud", ["default/web"])


def test_a_host_outside_the_limit_still_covers_its_node_however_that_is_found():
    uuid = "11111111-2222-4333-8444-555555555555"
    world = World().add("a", "short", "by-name", "by-address", "by-uuid", "stray", hardware=None)
    world.edit("by-address", addresses=("10.0.0.7",))
    world.edit("by-uuid", info={"systemUUID": uuid})
    world.hosts = {"a": {}, "u": {}}
    world.report("u", {"uuid": uuid})
    world.settle().hosts |= {"short.example.com": {}, "n": {"node_name": "by-name"}, "i": {"ansible_host": "10.0.0.7"}}
    assert others(report_of(world, limit="a")) == others(report_of(world)) == [("stray", None, None)]


def test_a_slice_cannot_tell_which_nodes_have_no_host():
    assert report_of(World().add("a", "b"), limit="a", is_slice=True)["other_nodes"] is None
