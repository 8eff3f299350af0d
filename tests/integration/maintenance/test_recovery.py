"""Runs that are cut short, or overtaken."""

import json

import pytest

from plugins.module_utils._bmc.control import remote
from plugins.module_utils._bmc.control.steps import WRITES, take_step
from plugins.module_utils._bmc.errors import ControlError
from plugins.module_utils._maintenance import power
from plugins.module_utils._model.maintenance import MAINTENANCE
from tests.lab.cluster import CONTROL_PLANE


class Killed(BaseException):
    """Nothing catches it, so nothing is tidied up but the Lease, which would expire."""


class Killer:
    """Repeats a command, and kills each run before its second write, so that one ends between every two steps."""

    def __init__(self, crew, client):
        self._crew, self._client, self._request = crew, client, client.request
        self._writes = []

    def __call__(self, *arguments, **options):
        steps = []
        while len(steps) < 100:
            self._writes = []
            try:
                last = self._crew(*arguments, client=self._client, **options)
            except Killed:
                steps += self._writes
            else:
                assert last.code == 0, last
                return steps + self._writes
        raise AssertionError(f"it never ends: {steps}")

    def request(self, method, path, body=None, **options):
        if (method == "PATCH" and not self._only_takes_over(path, body)) or path.endswith("/eviction"):
            self._about_to(path)
        return self._request(method, path, body, **options)

    def take_step(self, server, step, *arguments, **options):
        if step in WRITES and take_step(server, step, *arguments, check_mode=True).changed:
            self._about_to(step)
        return take_step(server, step, *arguments, **options)

    def _about_to(self, write):
        if self._writes:
            raise Killed
        self._writes.append(write)

    def _only_takes_over(self, path, patch):
        if path.endswith("/status"):
            return False
        record = json.loads(patch["metadata"]["annotations"].get(MAINTENANCE) or "{}")
        before = self._crew.record(path.rpartition("/")[2]) or {}
        return bool(before) and not patch["spec"] and before | {"run": ""} == record | {"run": ""}


@pytest.fixture
def step_by_step(crew, client, monkeypatch):
    killer = Killer(crew, client)
    monkeypatch.setattr(client, "request", killer.request)
    monkeypatch.setattr(remote, "take_step", killer.take_step)
    monkeypatch.setattr(power, "LINGER", 1)
    return killer


def test_a_roll_that_is_killed_at_every_step_reboots_each_server_once(fleet, cluster, crew, step_by_step):
    fleet.add_server("a", generation=4)
    cluster.add_deployment("web")
    cluster.wait_running("web")
    fleet.add_server("b", {"labels": {CONTROL_PLANE: ""}})

    steps = step_by_step("reboot", approve="b")

    assert {"light", "shut_down", "power_on", "darken"} < set(steps)
    assert [bmc.host.history for bmc in fleet.bmcs.values()] == [["off", "post", "booted", "running"]] * 2
    assert crew.traces() == []


def test_harden_that_is_killed_at_every_step_makes_one_job_and_one_reboot(fleet, cluster, crew, step_by_step):
    bmc = fleet.add_server("a", hardened=False, generation=None, dell=True)
    assert "stage_bios" in step_by_step("harden")
    assert (len(bmc.layout().jobs["Members"]), bmc.host.boots) == (1, 1)
    assert (cluster.labels("a")["security"], crew.traces()) == ("OK", [])


def test_start_and_end_of_a_dead_node_survive_a_kill_at_every_step(fleet, cluster, crew, step_by_step):
    bmc = fleet.add_server("a")
    cluster.set_ready("a", False)
    step_by_step("start", power_off=True)
    assert (crew.record("a")["step"], bmc.host.phase, bmc.is_lit) == ("off", "off", True)
    assert "a has node.kubernetes.io/out-of-service" in crew.traces()
    step_by_step("end")
    assert (bmc.host.boots, crew.traces()) == (1, [])


def test_end_powers_on_a_server_that_is_slow_to_obey_a_start_that_was_killed(fleet, crew, monkeypatch):
    def kill():
        raise Killed

    bmc = fleet.add_server("a")
    bmc.host.ignores_shutdown = True
    monkeypatch.setattr(power, "LINGER", 0.1)
    with pytest.raises(Killed):
        crew("start", power_off=True, on={"shutting down": kill})
    ended = crew("end", settle=1, timeout=10, on={"up; watching": bmc.host.lose_power})
    assert (ended.results, bmc.host.boots, crew.traces()) == ({"a": "back"}, 1, []), ended


def test_end_expects_no_boot_of_a_server_whose_bmc_did_not_know_its_power_at_first(fleet, crew):
    bmc = fleet.add_server("a")

    def show(state):
        bmc.layout(to_change=True).system["PowerState"] = state

    crew("start")
    show("Unknown")
    ended = crew("end", timeout=10, on={"whether it is on": lambda: show("On")})
    assert (ended.results, bmc.host.history) == ({"a": "back"}, []), ended


def test_a_second_run_takes_a_roll_over_and_the_first_stops(fleet, crew):
    for name in "ab":
        fleet.add_server(name)
    second = []
    first = crew("reboot", on={"a: shutting down": lambda: second.append(crew("reboot"))})
    assert second[0].results == {"a": "rebooted", "b": "rebooted"}, second
    assert first.says("this run stopped"), first
    assert (first.blamed, crew.boots(), crew.traces()) == ("", {"a": 1, "b": 1}, [])


def test_a_start_takes_a_server_from_a_live_roll_before_that_powers_it_on(fleet, crew):
    bmc = fleet.add_server("a")
    roll = crew("reboot", on={"a: shutting down": lambda: crew("start", power_off=True, reason="smoke")})
    assert roll.says("another run has taken its maintenance over"), roll
    assert (bmc.host.history, crew.record("a")["reason"]) == (["off"], "smoke")


def test_a_shutdown_that_is_tried_again_spares_a_node_that_somebody_has_brought_back(fleet, crew, monkeypatch):
    bmc = fleet.add_server("a")
    failures = [ControlError("unreachable", "The route is down.")]

    def stepped(server, step, *arguments, **options):
        if step == "shut_down" and failures:
            assert crew("end").results == {"a": "back"}
            raise failures.pop()
        return take_step(server, step, *arguments, **options)

    monkeypatch.setattr(remote, "take_step", stepped)
    monkeypatch.setattr(power, "LINGER", 0.1)
    assert crew("reboot").says("somebody else has ended its maintenance")
    assert (bmc.host.history, crew.traces()) == ([], [])
