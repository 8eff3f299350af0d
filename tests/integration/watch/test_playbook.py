"""The watcher as users start and stop it."""

import signal

import yaml

from tests.integration.watch.conftest import FENCE
from tests.lab.accounts import act_as
from tests.lab.processes import wait_for
from tests.lab.watcher import watching

WATCH = "metalpool.k8s.watch"


def sessions(fleet):
    return {name: len(bmc.sessions) for name, bmc in fleet.bmcs.items()}


def test_a_fault_is_fenced_and_said_at_once_and_sigterm_closes_every_session_that_it_can(four):
    act_as(four, "metalpool-manager")
    four.environment.pop("PYTHONUNBUFFERED", None)
    four.hosts["d"] |= {"bmc_via": "jump.example.com"}
    four.hosts["jump"] = {}
    with watching(four) as watcher:
        four.bmcs["a"].fail("fan")
        watcher.expect("a went from health OK to Degraded: fans Critical: Fan 1")
        watcher.expect(f"a is fenced by {FENCE}")
        four.bmcs["c"].inject("hang")
        wait_for(lambda: four.bmcs["c"].struck, "the BMC to hang")
        assert sessions(four) == {"a": 1, "b": 1, "c": 1, "d": 0}

        run = watcher.stop()

    assert (run.code, run.changed, sessions(four)) == (0, True, {"a": 0, "b": 0, "c": 1, "d": 0}), run
    assert run.says("This leaves out 1 host", "bmc_via: d.example.com", "Stopped, since it was told to"), run
    assert (four.bmcs["d"].requests, four.bmcs["a"].password in run.output) == (0, False)


def test_it_ends_when_a_file_of_its_inventory_changes_and_writes_nothing_more(four):
    variables = four.directory / "group_vars/all/pools.yml"
    variables.parent.mkdir(parents=True)
    variables.write_text("nodes_max_disruption: 1\n")
    with watching(four) as watcher:
        variables.write_text("nodes_max_disruption: 0\n")
        four.bmcs["a"].fail("fan")
        run = watcher.finish()
    assert (run.code, run.says("Stopped, since the inventory has changed", "pools.yml")) == (0, True), run
    assert (four.cluster.taints("a"), set(sessions(four).values())) == (set(), {0})


def test_a_killed_playbook_leaves_no_watcher_and_no_session_behind(four):
    with watching(four) as watcher:
        watcher.stop(signal.SIGKILL)
        wait_for(lambda: not any(sessions(four).values()), "the sessions to close")


def test_the_role_watches_for_a_time_and_a_check_shows_its_first_plan(four):
    four.bmcs["a"].fail("fan")
    checked = four.run("--check", playbook=WATCH)
    assert (checked.code, checked.says(f"+taint {FENCE}"), four.cluster.taints("a")) == (0, True, set()), checked

    result = {"assert": {"that": ["watch_result.writes >= 4", "watch_result.ending == 'watch_duration is over'"]}}
    play = {"hosts": "all", "gather_facts": False, "vars": {"watch_duration": "0.1s"}, "roles": [WATCH]}
    (four.directory / "own.yml").write_text(yaml.safe_dump([play | {"tasks": [result]}]))
    run = four.run(playbook=four.directory / "own.yml")
    assert (run.code, four.cluster.taints("a"), set(sessions(four).values())) == (0, {FENCE}, {0}), run


def test_mistakes_stop_it_at_the_start(four):
    mistakes = ("-e", "watch_interval=0 watch_refresh=soon nodes_max_disruptio=1", "--tags", "health")
    run = four.run(*mistakes, playbook=WATCH)
    assert run.says("cannot pick the watcher's sources"), run
    assert (run.code, run.says("watch_interval: must be more than 0", "watch_refresh", "did you mean")) == (2, True), (
        run
    )
    assert not any(bmc.requests for bmc in four.bmcs.values())

    play = {"hosts": "all", "gather_facts": False, "serial": 2, "roles": [WATCH]}
    (four.directory / "own.yml").write_text(yaml.safe_dump([play]))
    run = four.run(playbook=four.directory / "own.yml")
    assert (run.code, run.says("serial: would have only the first batch watched")) == (2, True), run

    four.hosts["b"]["node_name"] = "a"
    run = four.run(playbook=WATCH)
    assert (run.code, run.says("Node a is already that of"), set(sessions(four).values())) == (2, True, {0}), run
