import math
import threading
import time

from plugins.module_utils._common.waiting import Backoff
from tests.lab.cluster import CONTROL_PLANE
from tests.lab.processes import wait_for


def test_under_a_budget_a_roll_never_has_two_servers_down_or_a_pod_on_one_that_goes_down(fleet, cluster, crew):
    seen = []

    def goes_down(name):
        others = [each for each, bmc in fleet.bmcs.items() if each != name and bmc.host.phase != "running"]
        pods = cluster.pods("web")
        seen.append(
            (name, others, sorted(cluster.boots.down - {name}), [p for p in pods if p["spec"].get("nodeName") == name])
        )

    for name, generation in zip("cab", (4, 6, None), strict=True):
        fleet.add_server(name, generation=generation).host.on_stop.append(lambda name=name: goes_down(name))
    cluster.add_deployment("web", replicas=4)
    cluster.wait_running("web", 4)
    cluster.add_disruption_budget("web", maxUnavailable=1)

    before = cluster.versions()
    checked = crew("reboot", check=True)
    assert [line.split()[:2] for line in checked.result["table"] if "to reboot  " in line] == [
        list(each) for each in ("1c", "2a", "3b")
    ]
    assert (checked.output.count("default/web-"), cluster.versions()) == (4, before), checked

    ready, done = [], threading.Event()

    def watch():
        while not done.wait(0.02):
            up = [pod for pod in cluster.pods("web") if "deletionTimestamp" not in pod["metadata"]]
            ready.append(
                sum(
                    {"type": "Ready", "status": "True"}.items() <= each.items()
                    for pod in up
                    for each in pod["status"].get("conditions", ())
                )
            )

    threading.Thread(target=watch, daemon=True).start()
    rolled = crew("reboot")
    done.set()

    assert rolled.results == dict.fromkeys("cab", "rebooted"), rolled
    assert seen == [(name, [], [], []) for name in "cab"]
    assert min(ready) >= 3
    assert [bmc.host.history for bmc in fleet.bmcs.values()] == [["off", "post", "booted", "running"]] * 3
    assert crew.traces() == []


def test_a_server_that_never_comes_back_stops_the_roll_which_later_carries_on(fleet, crew):
    for name in "abc":
        fleet.add_server(name)
    fleet.bmcs["b"].host.hangs_in = "os"
    fleet.hosts["b"]["maintenance_timeout"] = 2

    failed = crew("reboot")
    assert (failed.results, failed.blamed) == ({"a": "rebooted", "b": "failed", "c": "not begun"}, "b"), failed
    assert failed.says("b stays out", "a new bootID", "--limit c -e maintenance_max_nodes=2", "--limit b,c")
    assert (crew.record("b")["step"], fleet.bmcs["c"].writes) == ("starting", [])
    assert crew("reboot", "c").says("Refused", "b is out for maintenance")

    del fleet.hosts["b"]["maintenance_timeout"]
    fleet.bmcs["b"].host.hangs_in = None
    fleet.reboot("b")
    assert crew("reboot").results == {"b": "rebooted", "c": "rebooted", "a": "skipped"}
    assert (crew.boots(), crew.traces()) == ({"a": 1, "b": 2, "c": 1}, [])
    assert crew("reboot", "a c").results == {"a": "rebooted", "c": "rebooted"}


def test_the_advice_to_cut_a_servers_power_spares_the_rest_of_the_roll(fleet, crew):
    fleet.add_server("a").host.ignores_shutdown = True
    fleet.add_server("b")
    fleet.hosts["a"]["maintenance_timeout"] = 1
    assert crew("reboot").says("metalpool.k8s.reboot --limit a -e maintenance_force_off=true", "--limit a,b")
    fleet.hosts["a"]["maintenance_timeout"] = 3
    assert crew("reboot", "a", force_off=True).results == {"a": "rebooted"}
    assert (crew("reboot").results, crew.traces()) == ({"a": "skipped", "b": "rebooted"}, [])


def test_harden_sets_only_the_bioses_that_fail_with_one_reboot_each(fleet, cluster, crew):
    fleet.add_server("good")
    fleet.add_server("ilo4", hardened=False, generation=4)
    fleet.add_server("dell", hardened=False, generation=None, dell=True)
    checked = crew("harden", check=True)
    assert checked.says("set SecureBootStatus Disabled → Enabled", "2 to harden, 1 skipped"), checked
    assert [bmc.writes for bmc in fleet.bmcs.values()] == [[]] * 3

    hardened = crew("harden")
    assert hardened.results == {"ilo4": "hardened", "dell": "hardened", "good": "skipped"}, hardened
    assert (crew.boots(), crew.traces()) == ({"good": 0, "ilo4": 1, "dell": 1}, [])
    assert [cluster.labels(name)["security"] for name in ("ilo4", "dell")] == ["OK", "OK"]
    assert not crew("harden").result["changed"]


def test_a_bios_that_reports_success_and_ignores_a_setting_leaves_the_canary_out(fleet, crew):
    fleet.add_server("a", hardened=False).bios.ignored.add("SecureBootStatus")
    fleet.add_server("b", hardened=False)
    for operation in ("harden", "harden", "end"):
        failed = crew(operation)
        assert failed.says("a stays out", "SecureBootStatus is still Disabled, although it was set to Enabled"), failed
    assert (crew.boots(), fleet.bmcs["b"].writes) == ({"a": 1, "b": 0}, [])


def test_settings_that_wait_for_a_boot_are_not_forgotten_when_the_server_does_not_shut_down(fleet, crew):
    fleet.add_server("a", hardened=False).host.ignores_shutdown = True
    assert crew("harden", timeout=1).says("is still on")
    assert crew("end").says("a stays out", "that is pending, so a later boot may still apply it")


def test_a_roll_is_refused_up_front_for_all_that_its_bmcs_would_refuse(fleet, cluster, crew):
    fleet.add_server("fine", hardened=False)
    fleet.add_server("weak", hardened=False).limit_admin("power")
    fleet.add_server("setup", hardened=False, setup_mode=True)
    fleet.add_server("legacy", hardened=False, legacy_boot=True)
    fleet.add_vm("vm")
    before = cluster.versions()
    for check in (True, False):
        refused = crew("harden", check=check)
        assert refused.says("lacks HostBIOSConfigPriv", "SetupMode", "legacy", "Upgrading the OS", "--limit fine")
        assert sorted(refused.blamed.split()) == ["legacy", "setup", "vm", "weak"], refused
    assert (cluster.versions(), [bmc.writes for bmc in fleet.bmcs.values()]) == (before, [[]] * 4)


def test_a_privilege_that_is_lost_midway_fails_at_once_and_end_needs_no_boot(fleet, crew):
    bmc = fleet.add_server("a")
    failed = crew("reboot", on={"[1/1]": lambda: bmc.limit_admin("config")})
    assert failed.says("a stays out", "VirtualPowerAndResetPriv"), failed
    assert (crew("end").results, bmc.host.history, crew.traces()) == ({"a": "back"}, [], [])


def test_a_wrong_password_is_tried_on_one_bmc_only(fleet, crew):
    bmcs = [fleet.add_server(name) for name in "abc"]
    fleet.vars["bmc_admin_password"] = "wrong"
    assert crew("reboot").says("Refused", "refused the login")
    assert [bool(bmc.refusals) for bmc in bmcs] == [True, False, False]


def test_a_bmc_that_restarts_at_each_write_is_sat_out(fleet, crew):
    bmc = fleet.add_server("a", hardened=False)
    bmc.inject("restart", on="ComputerSystem.Reset", times=2)
    bmc.inject("restart", on="PATCH /redfish/v1/Systems/1/Bios", times=1)
    hardened = crew("harden")
    assert (hardened.results, bmc.struck, bmc.host.boots) == ({"a": "hardened"}, ["restart"] * 2, 1), hardened


def test_a_roll_survives_an_api_server_that_is_down_with_its_server(fleet, cluster, crew):
    bmc = fleet.add_server("a", {"labels": {CONTROL_PLANE: ""}})
    assert crew("reboot").says("0 of 1 control-plane Nodes would be Ready")
    bmc.host.on_stop.append(cluster.plane.stop_apiserver)

    def once_it_has_booted():
        wait_for(lambda: bmc.host.phase == "running", "the server to be powered on without the API server")
        cluster.plane.restart_apiserver()

    rolled = crew("reboot", approve="a", on={"Waiting for the API server": once_it_has_booted})
    assert (rolled.results, bmc.host.boots, crew.traces()) == ({"a": "rebooted"}, 1, []), rolled


def test_our_own_waiting_adds_at_most_15_s_however_long_a_server_takes(fleet, cluster, crew, monkeypatch):
    """No clock is read. A wait overshoots by at most its longest pause, and each is drawn out until it has that."""
    bmc, longest, wait = fleet.add_server("a"), {}, Backoff.wait
    cluster.add_deployment("web")
    cluster.wait_running("web")
    fleet.add_vm("b")

    def wait_drawn_out(backoff, sleep=None):
        backoff.pause = math.inf
        wait(backoff, lambda seconds: longest.update({backoff: seconds}))
        time.sleep(0.05)

    monkeypatch.setattr(Backoff, "wait", wait_drawn_out)
    assert (crew("reboot", "a").results, bmc.host.boots) == ({"a": "rebooted"}, 1)
    assert len(longest) >= 3
    assert sum(longest.values()) <= 10  # The rest is for the requests.
