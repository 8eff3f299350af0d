"""The watcher beside a second one, a run of `nodes`, and maintenance."""

import time

from plugins.module_utils._kube.lease import held_lease
from plugins.module_utils._kube.nodes import read_node, write_node
from tests.integration.watch.conftest import FENCE
from tests.lab.processes import wait_for
from tests.unit.nodes.world import taken_out


def events(fleet, name, reason):
    selector = f"involvedObject.uid={fleet.cluster.node(name)['metadata']['uid']},reason={reason}"
    return fleet.cluster.api.list("events", "default", fieldSelector=selector)


def test_two_watchers_spend_the_budget_once_and_come_to_rest_even_if_only_one_can_read_a_bmc(four, watch):
    first = watch()
    four.hosts["d"]["bmc_password"] = "wrong"
    second = watch()

    four.bmcs["a"].fail("fan")
    for watcher in (first, second):
        watcher.expect("a is fenced")
    four.bmcs["b"].fail("fan")
    for watcher in (first, second):
        watcher.expect("b has a change held by budget")

    def are_at_rest():
        versions = four.cluster.versions()
        for watcher in (first, second):
            watcher.let_pass(5)
        return four.cluster.versions() == versions

    wait_for(are_at_rest, "both to rest", timeout=30)
    assert (len(events(four, "a", "Fenced")), four.cluster.taints("b")) == (1, set())
    assert [sum("a is fenced" in line for line in each.lines) for each in (first, second)] == [1, 1]


def test_it_does_not_undo_what_a_run_with_newer_facts_has_written(four, watch):
    watcher = watch()
    four.bmcs["a"].layout(to_change=True).bios["Attributes"]["AssetTagProtection"] = "Unlocked"
    assert four.run("--tags", "security").changed

    watcher.expect("a went from security OK to Degraded")
    watcher.let_pass(5)
    assert four.cluster.labels("a")["security"] == "Degraded"
    assert not events(four, "a", "SecurityRecovered")


def test_it_goes_on_asking_while_another_run_has_the_lease_and_then_minds_what_that_wrote(four, watch, client):
    four.vars["nodes_max_disruption"] = 2
    watcher = watch()
    with held_lease(client, "kube-system", 60, print):
        four.bmcs["a"].fail("fan")
        watcher.expect("waits for another run")
        four.bmcs["b"].layout(to_change=True).bios["Attributes"]["AssetTagProtection"] = "Unlocked"
        asked = four.bmcs["c"].requests
        wait_for(lambda: four.bmcs["c"].requests > asked, "another round")
        four.cluster.api.patch("nodes", "b", {"metadata": {"labels": {"security": "Degraded"}}})
        assert four.cluster.taints("a") == set()

    watcher.expect("a is fenced")
    watcher.let_pass()
    assert four.cluster.labels("b")["security"] == "Degraded"
    assert not events(four, "b", "SecurityRecovered")


def test_a_node_that_is_out_is_left_alone_and_its_bmc_too_until_it_is_back(four, watch, client):
    watcher, bmc = watch(), four.bmcs["a"]
    node = read_node(client, "a")
    out = write_node(client, node, taken_out(node))
    watcher.expect("a is out for maintenance")
    watcher.let_pass()
    asked = bmc.requests

    bmc.fail("fan")
    watcher.let_pass(5)
    assert (bmc.requests, FENCE in four.cluster.taints("a")) == (asked, False)

    write_node(client, out, node)
    watcher.expect("a is back from maintenance")
    watcher.expect("a is fenced")


def test_between_rounds_it_follows_the_nodes_but_fights_over_one_only_a_few_times(four, watch):
    four.vars["watch_interval"] = 600
    four.bmcs["a"].fail("fan")
    watcher = watch()
    for _time in range(4):
        four.cluster.api.patch("nodes", "a", {"spec": {"taints": []}})
        wait_for(lambda: four.cluster.taints("a") == {FENCE}, "the fence to be back", timeout=30)
    watcher.expect("Something keeps changing Node a", timeout=20)
    four.cluster.api.patch("nodes", "a", {"spec": {"taints": []}})
    passes, publish = [], watcher.rounds._publish
    watcher.rounds._publish = lambda is_round: passes.append(publish(is_round))
    wait_for(lambda: watcher.rounds._woken.set() or len(passes) > 2, "it to be woken")
    assert four.cluster.taints("a") == set()


def test_its_time_stays_the_api_servers_when_this_machines_clock_is_set(client, monkeypatch):
    before, true_time = client.now(), time.time
    monkeypatch.setattr("plugins.module_utils._kube.client.time.time", lambda: true_time() + 3600)
    client.get("/version")
    assert abs(client.now() - before) < 600
