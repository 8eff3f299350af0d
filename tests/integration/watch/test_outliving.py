"""BMCs, API servers and credentials that fail under the watcher."""

import json

import pytest

from plugins.module_utils._kube.client import connect
from plugins.module_utils._watch import rounds
from tests.lab.accounts import READS, WRITES, act_as
from tests.lab.cluster import running_cluster
from tests.lab.fleet import running_fleet
from tests.lab.processes import wait_for
from tests.lab.watcher import watching


def test_hung_bmcs_take_no_place_from_the_others_and_keep_their_sessions(four, watch):
    four.vars["bmc_timeout"] = 600
    watcher = watch(workers=1)
    for name in "bcd":
        four.bmcs[name].inject("hang")
    wait_for(lambda: all(four.bmcs[name].struck for name in "bcd"), "the three to hang")

    four.bmcs["a"].fail("fan")
    watcher.expect("a is fenced")

    for name in "bcd":
        four.bmcs[name].clear()
    four.bmcs["b"].restart()
    four.bmcs["b"].fail("fan")
    watcher.expect("b has a change held")
    assert [len(four.bmcs[name].sessions) for name in "abcd"] == [1] * 4


def test_an_expired_session_and_one_lost_request_pass_without_a_word_or_a_write(four, watch, monkeypatch):
    watcher, bmc = watch(), four.bmcs["a"]
    watcher.let_pass()
    lines, versions = watcher.lines, four.cluster.versions()
    for logins in (2, 3):
        bmc.sessions.clear()
        wait_for(lambda logins=logins: bmc.logins == logins, "a new session")
        watcher.let_pass()
    bmc.inject("html", times=1)
    wait_for(lambda: bmc.struck, "the lost request")
    watcher.let_pass()
    assert (watcher.lines, four.cluster.versions(), len(bmc.sessions), bmc.logins) == (lines, versions, 1, 3)

    monkeypatch.setattr("plugins.module_utils._bmc.kept._MOST_ODD_VISITS", 2)
    bmc.inject("html", on="GET /redfish/v1/Systems")
    wait_for(lambda: bmc.logins >= 4, "a new start, since the nonsense lasts")
    assert len(bmc.sessions) <= 1


def test_a_bmc_that_stays_away_is_said_once_and_so_is_its_return(four, watch):
    watcher, bmc = watch(), four.bmcs["a"]
    bmc.inject("reset")
    watcher.expect("a.example.com: its BMC cannot be read")
    watcher.let_pass(5)
    assert (four.cluster.labels("a")["health"], "health" in four.cluster.ownership("a")["unknown_since"]) == (
        "OK",
        True,
    )
    bmc.clear()
    watcher.expect("a.example.com: its BMC can be read again")
    assert (sum("its BMC" in line for line in watcher.lines), bmc.logins) == (2, 1)


def test_a_refused_password_waits_for_the_refresh_and_a_changed_one_locks_no_account(four, watch):
    four.add_server("e")
    watcher, right = watch(), four.bmcs["a"].password
    for bmc in four.bmcs.values():
        bmc.password = "changed"
        bmc.sessions.clear()
    for name in "abcde":
        watcher.expect(f"{name}.example.com: its BMC cannot be read", "at the next refresh")
    refusals = [bmc.refusals for bmc in four.bmcs.values()]
    watcher.let_pass(5)
    assert ([bmc.refusals for bmc in four.bmcs.values()], max(refusals)) == (refusals, 1)

    watcher.rounds.next_refresh = 0
    wait_for(lambda: sum(bmc.refusals for bmc in four.bmcs.values()) == sum(refusals) + 3, "three more tries")
    watcher.let_pass(5)
    assert sum(bmc.refusals for bmc in four.bmcs.values()) == sum(refusals) + 3

    for bmc in four.bmcs.values():
        bmc.password = right
    watcher.rounds.next_refresh = 0
    for name in "abcde":
        watcher.expect(f"{name}.example.com: its BMC can be read again")


def test_a_token_is_rotated_in_the_kubeconfig(four, watch, tmp_path):
    def log_in():
        act_as(four, "metalpool-manager")
        config = json.loads(four.cluster.plane.kubeconfig().read_text())
        config["users"][0]["user"] = {"token": token or four.environment["K8S_AUTH_API_KEY"]}
        path.write_text(json.dumps(config))

    path, token = tmp_path / "kubeconfig", None
    log_in()
    with connect({"kubeconfig": str(path)}, {}) as client:
        watcher = watch(client)
        token = "expired"
        log_in()
        client.log_in_again({})
        four.bmcs["a"].fail("fan")
        watcher.expect("No Node can be written", "401")
        token = None
        log_in()
        watcher.expect("a is fenced")
        watcher.expect("The Nodes are in line again")


def test_the_released_roles_are_enough_with_one_warning_and_a_list_now_and_then(four, watch, account, monkeypatch):
    monkeypatch.setattr("plugins.module_utils._kube.mirror.LIST_EVERY", 0.2)
    four.hosts["vm"] = {"node_labels": {"rack": "r1"}}
    watcher = watch(account("released", READS + WRITES))
    watcher.expect("may not patch nodes/status", "may watch nodes")
    four.cluster.add_node("vm")
    watcher.expect("vm", "rack=r1")
    four.bmcs["a"].fail("fan")
    watcher.expect("a is fenced")
    watcher.let_pass()
    assert sum("rbac/" in line for line in watcher.lines) == 1


def test_it_is_alive_only_while_rounds_end(four, watch, monkeypatch):
    watcher = watch()
    assert watcher.rounds.is_alive()
    monkeypatch.setattr(rounds, "_LONGEST_ROUND", 0)
    watcher.stop()
    wait_for(lambda: not watcher.rounds.is_alive(), "the watcher to count as dead")


def test_what_fails_while_the_api_server_is_away_is_fenced_when_it_is_back(tmp_path):
    with running_cluster(tmp_path / "cluster") as cluster, running_fleet(cluster, tmp_path) as fleet:
        bmc = fleet.add_server("a")
        fleet.hosts["vm"] = {"node_labels": {"rack": "r1"}}
        with watching(fleet) as watcher:
            cluster.plane.stop_apiserver()
            watcher.expect("No Node can be written")
            bmc.fail("fan")
            cluster.plane.restart_apiserver()
            watcher.expect("a went from health OK to Degraded")
            cluster.add_node("vm")
            watcher.expect("vm", "rack=r1")

            cluster.plane.stop_apiserver()
            assert (watcher.stop().code, bmc.sessions) == (0, {})


def test_a_bmc_that_never_finishes_its_reading_holds_up_no_later_round(four, watch):
    bmc = four.bmcs["b"]
    four.hosts["b"]["bmc_timeout"], bmc.latency = 1, 0.2
    watcher = watch()
    watcher.expect("b.example.com: its BMC cannot be read", timeout=8)
    first, asked = watcher.rounds.status.rounds, bmc.requests
    wait_for(lambda: bmc.requests > asked + 8, "two more tries")
    assert watcher.rounds.status.rounds - first > 4


def test_a_bmc_that_is_away_now_in_one_way_and_now_in_another_is_said_once(four, watch):
    four.hosts["a"]["bmc_timeout"] = 1
    watcher, bmc = watch(), four.bmcs["a"]
    bmc.inject("reset")
    watcher.expect("a.example.com: its BMC cannot be read")
    bmc.clear()
    bmc.inject("busy")
    wait_for(lambda: watcher.rounds.poller.posts["a.example.com"].host.error_kind == "busy", "the other way")
    assert sum("its BMC" in line for line in watcher.lines) == 1


def test_a_login_that_may_have_been_refused_or_have_left_a_session_is_sent_less_and_less_often(four, watch):
    watcher, bmc = watch(), four.bmcs["a"]
    asked = bmc.requests
    bmc.inject("stumble", on="POST")
    bmc.sessions.clear()
    watcher.let_pass(15)
    assert 2 <= sum(method == "POST" for method, _target in bmc.log[asked:]) <= 7


@pytest.mark.parametrize("bmc_is", ["an iLO 4", "without sessions"])
def test_a_password_that_goes_with_each_request_is_refused_once_too(four, watch, bmc_is):
    bmc = four.add_server("e", generation=4)
    if bmc_is == "without sessions":
        bmc.inject("missing", on="POST /redfish/v1/SessionService")
    watcher = watch()
    with bmc.lock:
        bmc.password = "changed"
        bmc.fail("fan")
    watcher.expect("e.example.com: its BMC cannot be read", "at the next refresh")
    refusals = bmc.refusals
    watcher.let_pass()
    assert (refusals, bmc.refusals, bmc.sessions) == (1, 1, {})


def test_an_ilo_4_whose_xml_interface_alone_refuses_the_password_gets_it_once_a_refresh(four, watch, monkeypatch):
    monkeypatch.setattr("plugins.module_utils._watch.polling._SECOND_LOOK", 0.1)
    bmc = four.add_server("e", generation=4)
    run_script = bmc._run_script
    bmc._run_script = lambda health, body: run_script(health, body.replace(b'PASSWORD="', b'PASSWORD="x'))
    watcher = watch()
    watcher.let_pass(5)
    assert (bmc.refusals, four.cluster.labels("e")["health"]) == (1, "Unknown")

    bmc._run_script, watcher.rounds.next_refresh = run_script, 0
    watcher.expect("e went from health Unknown to OK")


def test_health_that_could_not_be_read_is_read_again_long_before_the_refresh(four, watch, monkeypatch):
    monkeypatch.setattr("plugins.module_utils._watch.polling._SECOND_LOOK", 0.1)
    bmc = four.add_server("e", generation=4)
    bmc.inject("missing", on="/ribcl")
    watcher = watch()
    wait_for(lambda: bmc.log.count(("POST", "/ribcl")) > 4, "a third look", timeout=20)
    bmc.clear()
    watcher.expect("e went from health Unknown to OK", timeout=20)
