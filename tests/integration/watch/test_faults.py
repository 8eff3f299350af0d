"""From what a BMC says to what its Node shows."""

import pytest

from plugins.module_utils._common.documents import dig
from tests.integration.watch.conftest import FENCE
from tests.lab.bmc.trees import capture_names, load_capture, system_of
from tests.lab.processes import wait_for

SYSTEM = ("GET", "/redfish/v1/Systems/1")


def fenced(fleet):
    return [name for name in fleet.hosts if FENCE in fleet.cluster.taints(name)]


def test_at_rest_it_asks_once_a_round_and_neither_lists_writes_nor_says_anything(four, watch, monkeypatch):
    four.bmcs["d"].fail("disk")
    watcher = watch()
    watcher.let_pass()
    bmc, calls, request = four.bmcs["a"], [], watcher.client.request
    monkeypatch.setattr(
        watcher.client, "request", lambda *words, **more: calls.append(words) or request(*words, **more)
    )
    first, asked, lines, versions = watcher.rounds.status.rounds, bmc.requests, watcher.lines, four.cluster.versions()

    watcher.let_pass(8)

    requests = bmc.log[asked:]
    assert set(requests) == {SYSTEM}
    assert 7 <= len(requests) <= watcher.rounds.status.rounds - first + 1
    assert (bmc.logins, bmc.connections, calls) == (1, 1, [])
    assert (watcher.lines, four.cluster.versions()) == (lines, versions)


def test_every_kind_of_bmc_comes_to_rest_and_shows_a_fault(fleet, watch):
    for name in capture_names():
        fleet.add_server(name, tree=load_capture(name), node={"uuid": ""})
    fleet.vars |= {"nodes_max_disruption": "100%", "nodes_verify_uuid": False}
    watcher = watch()
    watcher.let_pass()
    asked = {name: bmc.requests for name, bmc in fleet.bmcs.items()}
    watcher.let_pass()
    assert {len(set(bmc.log[asked[name] :])) for name, bmc in fleet.bmcs.items()} == {1}

    sound = [name for name in fleet.hosts if fleet.cluster.labels(name)["health"] == "OK"]
    assert len(sound) > len(fleet.hosts) / 2
    for name in sound:
        fleet.bmcs[name].fail("dimm")
    for name in sound:
        watcher.expect(f"{name} went from health OK to Degraded")


def test_a_change_that_the_reading_does_not_confirm_is_nothing(four, watch):
    watcher, bmc = watch(), four.bmcs["a"]
    watcher.let_pass()
    answer, versions = bmc.answer, four.cluster.versions()

    def once_faulty(*request, **options):
        bmc.fail("fan")
        bmc.answer, reply = answer, answer(*request, **options)
        bmc.repair("fan")
        return reply

    asked, bmc.answer = bmc.requests, once_faulty
    watcher.let_pass()
    assert (set(bmc.log[asked:]) > {SYSTEM}, four.cluster.versions()) == (True, versions)

    bmc.fail("fan")
    watcher.expect("a is fenced")


def test_a_storm_is_held_as_one_though_it_begins_within_a_round_and_the_bmcs_are_not_equally_fast(four, watch):
    watcher = watch(workers=1)
    last = four.bmcs[list(watcher.rounds.poller.posts)[-1][0]]
    for number, bmc in enumerate(four.bmcs.values()):
        bmc.latency = 0 if bmc is last else 0.01 * (number + 1)
    answer = last.answer

    def bring_on_the_storm(*request, **options):
        for bmc in four.bmcs.values():
            bmc.fail("temperature")
        return answer(*request, **options)

    last.answer = bring_on_the_storm
    for name in "abcd":
        watcher.expect(f"{name} has a change held by budget", "disrupts 4 Nodes")
    assert (fenced(four), {four.cluster.labels(name)["health"] for name in "abcd"}) == ([], {"OK"})

    last.answer = answer
    for name in "bcd":
        four.bmcs[name].repair("temperature")
    watcher.expect("a is fenced")
    assert fenced(four) == ["a"]


def test_timers_release_a_fence_and_make_a_status_stale(four, watch):
    four.vars |= {"nodes_recover_after": 2, "nodes_stale_after": 2}
    four.bmcs["a"].fail("fan")
    watcher = watch()
    four.bmcs["a"].repair("fan")
    four.bmcs["b"].inject("reset")

    watcher.expect("a went from health Degraded to OK")
    watcher.expect("a is no longer fenced")
    watcher.expect("b went from health OK to Unknown")
    assert fenced(four) == []


def test_a_refresh_finds_what_no_summary_shows_and_plans_it_as_one(four, watch, monkeypatch):
    monkeypatch.setattr("plugins.module_utils._watch.polling._REFRESHED_AT_ONCE", 1)
    watcher = watch()
    for bmc in four.bmcs.values():
        bmc.layout(to_change=True).bios["Attributes"]["AssetTagProtection"] = "Unlocked"
    watcher.let_pass()
    assert four.cluster.ownership("a").get("held") is None

    watcher.rounds.next_refresh = 0
    for name in "abcd":
        watcher.expect(f"{name} has a change held by budget", "security")
    assert {four.cluster.labels(name)["security"] for name in "abcd"} == {"OK"}


def test_a_refresh_that_outlasts_its_period_still_reaches_every_server(four, watch, monkeypatch):
    monkeypatch.setattr("plugins.module_utils._watch.polling._REFRESHED_AT_ONCE", 1)
    four.vars["watch_refresh"] = 0.1
    watcher = watch()
    four.bmcs["a"].latency = 0.02
    four.bmcs["a"].layout(to_change=True).bios["Attributes"]["AssetTagProtection"] = "Unlocked"
    watcher.expect("a went from security OK to Degraded", timeout=20)


def test_a_server_that_has_booted_is_read_whole(four, watch):
    watcher, bmc = watch(), four.bmcs["a"]
    with bmc.lock:
        bmc.layout(to_change=True).bios["Attributes"]["AssetTagProtection"] = "Unlocked"
        system_of(bmc.tree)["BiosVersion"] = "U30 v9.99"
    watcher.expect("a went from security OK to Degraded")
    assert "hardware.metalpool/bios-version" not in four.cluster.labels("a")


@pytest.mark.parametrize("gives_way", [True, False])
def test_a_drain_goes_on_in_turns_so_that_no_fault_waits_for_it(four, watch, monkeypatch, gives_way):
    monkeypatch.setattr("plugins.module_utils._watch.writing._DRAIN_TURN", 0.2)
    evicting = {
        "name": "disk",
        "match": {"hardware.health.components.storage": "Critical"},
        "taints": ["disk:NoExecute"],
    }
    four.vars |= {"nodes_drain": True, "nodes_max_disruption": 2, "nodes_drain_timeout": 600 if gives_way else 2}
    four.vars["metalpool_rules"].append(evicting)
    cluster = four.cluster
    cluster.add_deployment("web")
    (busy,) = cluster.wait_running("web")
    other = next(name for name in "abcd" if name != busy)
    cluster.add_disruption_budget("web", minAvailable=1)
    # Its plan is another than the drain's, as is that of a watcher with another --limit.
    four.add_server("new", node={"taints": ["metalpool.k8s/unplaced:NoSchedule"]}).inject("down")
    four.vars["metalpool_pools"] = [{"name": "gpu", "match": {"hardware.gpu.count": {"ge": 1}}}]
    watcher = watch()

    cordons, request = [], watcher.client.request

    def note_cordons(method, path, body=None, **more):
        cordons.extend([path] if dig(body, "spec", "unschedulable") else [])
        return request(method, path, body, **more)

    monkeypatch.setattr(watcher.client, "request", note_cordons)

    four.bmcs[busy].fail("disk")
    watcher.expect("Waiting to evict")
    four.bmcs[other].fail("fan")
    watcher.expect(f"{other} is fenced")
    if gives_way:
        cluster.api.delete("poddisruptionbudgets", namespace="default")
        watcher.expect(f"{busy} is fenced by disk:NoExecute")
    else:
        watcher.expect("was given up", "did not leave in")
    wait_for(lambda: not cluster.node(busy)["spec"].get("unschedulable"), "the cordon to go")
    watcher.let_pass()
    versions = cluster.versions()
    watcher.let_pass()
    assert (cluster.versions(), "disk:NoExecute" in cluster.taints(busy)) == (versions, gives_way)
    assert sum("Waiting to evict" in line for line in watcher.lines) == 1
    assert len(cordons) == 1
