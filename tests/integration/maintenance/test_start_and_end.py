from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from plugins.module_utils._common.errors import MetalpoolError
from tests.integration.nodes.support import before_requests, kubectl
from tests.lab.processes import wait_for
from tests.unit.nodes.world import FENCE, FENCE_RULE

OUT_OF_SERVICE = "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute"


def test_a_failed_disk_is_replaced_and_its_fence_goes_at_once(fleet, cluster, crew):
    bmc = fleet.add_server("a")
    cluster.add_deployment("web")
    cluster.wait_running("web")
    fleet.add_server("b")
    fleet.vars["metalpool_rules"] = [FENCE_RULE]
    bmc.fail("disk")
    crew.label()
    assert (cluster.labels("a")["health"], cluster.taints("a")) == ("Degraded", {FENCE})

    before = cluster.versions()
    assert crew("start", "a", check=True, power_off=True).says("evict default/web-", "cordon, and power off")
    assert (cluster.versions(), bmc.writes) == (before, [])

    started = crew("start", "a", reason="INC-7", power_off=True)
    assert started.says("powered off, locator LED lit (INC-7)", "maintenance_end --limit a"), started
    assert (bmc.done, bmc.host.history, cluster.wait_running("web")) == (
        ["locator", "GracefulShutdown"],
        ["off"],
        ["b"],
    )
    assert OUT_OF_SERVICE not in cluster.taints("a")
    assert not crew("start", "a", reason="INC-7", power_off=True).result["changed"]

    bmc.repair("disk")
    assert crew("end", check=True).says("power on")
    assert bmc.host.phase == "off"
    ended = crew("end")
    assert ended.results == {"a": "back", "b": "skipped"}, ended
    assert (cluster.labels("a")["health"], FENCE in cluster.taints("a"), crew.traces()) == ("OK", False, [])
    assert not crew("end").result["changed"]
    assert cluster.conditions("a")["HardwareDegraded"]["status"] == "False"
    assert '"until"' in cluster.node("a")["metadata"]["annotations"]["metalpool.k8s/faults"]
    told = "Fenced HardwareDegraded HardwareRecovered MaintenanceEnded MaintenanceStarted Unfenced"
    assert cluster.events("a") == told.split()


def test_every_refusal_is_listed_and_nothing_is_changed(fleet, cluster, crew):
    bmc = fleet.add_server("a")
    fleet.vars |= {"metalpool_pools": [{"name": "data"}], "node_pool": "data"}
    crew.label()
    cluster.add_pod("bare", nodeName="a", volumes=[{"name": "scratch", "emptyDir": {}}])
    cluster.wait_running("bare")
    before = cluster.versions()

    refused = crew("start", power_off=True)

    assert refused.says("nothing was changed", "min_nodes", "no controller", "emptyDir", "maintenance_approve=a")
    assert (refused.blamed, cluster.versions(), bmc.writes) == ("a", before, [])
    assert crew("start", approve="a").says("maintenance_approve overrides", "evicted default/bare")


def test_no_approval_overrides_a_budget_and_a_drain_that_fails_is_undone(fleet, cluster, crew):
    bmc = fleet.add_server("a")
    cluster.add_deployment("db")
    cluster.wait_running("db")
    cluster.add_disruption_budget("db", minAvailable=1)
    fleet.add_vm("b")
    assert crew("start", "a", check=True).says("the disruption budget db allows no disruption")

    failed = crew("start", "a", approve="a", power_off=True, timeout=1)

    assert failed.says("The disruption budget db needs 1 healthy", "cordon lifted"), failed
    assert (failed.blamed, crew.traces(), bmc.writes, cluster.wait_running("db")) == ("a", [], [], ["a"])


def test_a_pod_that_slips_in_after_the_guards_is_judged_too(fleet, cluster, crew, client):
    bmc = fleet.add_server("a")
    before_requests(client, "PATCH", "/api/v1/nodes/a", lambda: cluster.add_pod("bare", nodeName="a"))
    failed = crew("start", client=client, power_off=True)
    assert failed.says("no controller would start it again", "cordon lifted"), failed
    assert (crew.traces(), bmc.writes, cluster.wait_running("bare")) == ([], [], ["a"])


def test_the_pods_of_a_node_that_recovers_after_the_guards_are_judged_too(fleet, cluster, crew, client):
    bmc = fleet.add_server("a")
    cluster.add_pod("bare", nodeName="a")
    cluster.wait_running("bare")
    cluster.set_ready("a", False)
    before_requests(client, "GET", "/api/v1/nodes/a", lambda: cluster.set_ready("a", True))
    failed = crew("start", client=client, power_off=True)
    assert failed.says("no controller would start it again", "cordon lifted"), failed
    assert (bmc.writes, cluster.wait_running("bare")) == ([], ["a"])


@pytest.mark.parametrize(("silenced", "phase"), [("a", "off"), ("abc", "running")])
def test_a_node_that_falls_silent_after_the_guards_is_dead_unless_all_do(fleet, cluster, crew, client, silenced, phase):
    bmc = fleet.add_server("a")
    for name in "bc":
        fleet.add_vm(name)
    before_requests(client, "GET", "/api/v1/nodes/a", lambda: [cluster.set_ready(name, False) for name in silenced])
    started = crew("start", "a", client=client, power_off=True)
    assert (bmc.host.phase, OUT_OF_SERVICE in cluster.taints("a")) == (phase, phase == "off"), started


def test_of_two_people_who_start_at_once_one_is_refused(fleet, cluster, crew, connect_to):
    clients, both_have_judged = {name: connect_to(cluster) for name in "ab"}, Barrier(2, timeout=60)
    for name, client in clients.items():
        fleet.add_vm(name)
        before_requests(client, "GET", "/apis/coordination.k8s.io/", both_have_judged.wait)
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda name: crew("start", name, client=clients[name]), "ab"))
    assert sorted(result for run in runs for result in run.results.values()) == ["out", "refused"]
    assert sorted(crew.record(name) is None for name in "ab") == [False, True]


def test_a_host_without_a_bmc_is_started_and_ended_and_keeps_its_cordon(fleet, cluster, crew):
    fleet.add_vm("a")
    kubectl(cluster, "cordon", "a")
    assert crew("start").results == {"a": "out"}
    assert crew("end", rebooted=True, timeout=1).says("a stays out", "a new bootID")
    assert crew("end", on={"a new bootID": lambda: fleet.reboot("a")}).says("still cordoned, as it was before")
    assert crew.traces() == ["a is cordoned"]


def test_a_running_server_is_forced_off_only_when_asked(fleet, crew):
    bmc = fleet.add_server("a")
    bmc.host.ignores_shutdown = True
    failed = crew("start", power_off=True, timeout=1)
    assert failed.says("a stays out", "is still on", "maintenance_force_off=true"), failed
    assert (bmc.host.history, crew.record("a")["step"]) == ([], "drained")
    assert crew("start", power_off=True, force_off=True, timeout=1).says("forced off")
    assert bmc.done[-2:] == ["GracefulShutdown", "ForceOff"]


def test_a_dead_node_is_put_out_of_service_only_once_it_is_off(fleet, cluster, crew):
    bmc = fleet.add_server("a")
    cluster.add_pod("db", nodeName="a")
    cluster.add_daemon_set("cni")
    cluster.wait_running("cni")
    cluster.wait_running("db")
    bmc.host.crash()
    wait_for(lambda: any("unreachable" in each for each in cluster.taints("a")), "the Node to be missed")

    assert crew("start").says("not Ready, so not drained")
    assert crew("start", power_off=True, timeout=1).code
    assert (OUT_OF_SERVICE in cluster.taints("a"), len(cluster.pods("db"))) == (False, 1)
    assert crew("start", power_off=True, force_off=True, timeout=1).says("tainted as out of service")
    assert (OUT_OF_SERVICE in cluster.taints("a"), bmc.host.phase) == (True, "off")
    wait_for(lambda: "deletionTimestamp" in str(cluster.pods("db") or "deletionTimestamp"), "its pod to be given up")

    assert crew("end").results == {"a": "back"}
    assert (crew.traces(), cluster.wait_running("cni")) == ([], ["a"])


def test_end_waits_for_each_proof_and_a_relapse_starts_the_settling_again(fleet, cluster, crew):
    bmc = fleet.add_server("a")
    cluster.add_daemon_set("cni")
    cluster.wait_running("cni")
    cluster.set_csi_drivers("a", ["csi.example.com"])
    crew("start", power_off=True)
    bmc.host.hangs_in, cluster.boots.warm_up = "post", 3600

    def boot(hangs_in, warm_up=3600):
        bmc.host.hangs_in, cluster.boots.warm_up = hangs_in, warm_up
        bmc.host.reboot()

    def relapse():
        boot(None, warm_up=0)
        wait_for(lambda: bmc.host.phase == "running" and "a" not in cluster.boots.down, "the second boot")

    cues = {
        "its power-on test to end": lambda: boot("os"),
        "a new bootID": lambda: boot(None),
        "to be Ready, the CSI driver csi.example.com to register": lambda: boot(None, warm_up=0),
        "up; watching": relapse,
    }
    ended = crew("end", settle=1, on=cues)
    assert (ended.results, ended.output.count("up; watching for 1 s")) == ({"a": "back"}, 2), ended


def test_a_server_that_comes_back_worse_stays_out_until_it_is_accepted(fleet, cluster, crew):
    bmc = fleet.add_server("a")
    crew("start", power_off=True)
    bmc.host.fails_at_boot = ["dimm"]
    failed = crew("end", approve="a")
    assert failed.says("a stays out", "- memory Critical", "maintenance_end --limit a -e maintenance_accept=a"), failed
    assert (failed.blamed, "a is cordoned" in crew.traces(), bmc.is_lit) == ("a", True, True)
    assert crew("end", accept="a").says("in spite of this", "a is back, but Degraded")
    assert (cluster.labels("a")["health"], crew.traces(), bmc.host.boots) == ("Degraded", [], 1)


def test_a_bmc_that_is_down_or_may_not_switch_the_led_holds_no_repair_up(fleet, crew):
    fleet.add_server("a").inject("down")
    fleet.add_server("b").limit_admin("power")
    assert crew("start", "a", power_off=True).results == {"a": "refused"}
    started = crew("start", max_nodes=2)
    assert started.says("No LED is lit", "The locator LED of b was not lit", "2 out"), started
    assert (crew("end").results, crew.traces()) == ({"a": "back", "b": "back"}, [])


def test_the_reading_account_is_enough_for_a_repair_that_leaves_the_power_on(fleet, crew):
    bmc = fleet.add_server("a")
    del fleet.vars["bmc_admin_username"], fleet.vars["bmc_admin_password"]
    refused = crew("start", power_off=True)
    assert (refused.results, refused.says("bmc_admin_username")) == ({"a": "refused"}, True), refused
    started = crew("start")
    assert (started.results, started.says("The locator LED of a was not lit")) == ({"a": "out"}, True), started
    assert (crew("end").results, crew.traces(), bmc.done) == ({"a": "back"}, [], [])


def test_another_machines_bmc_is_sent_nothing_even_if_it_takes_the_address_midway(fleet, cluster, crew):
    bmc = fleet.add_server("a")
    other = {"UUID": "11111111-2222-3333-4444-555555555555"}
    failed = crew("start", power_off=True, on={"Taking out": lambda: bmc.layout(to_change=True).system.update(other)})
    assert failed.says("another machine's BMC"), failed
    for operation in ("start", "end", "reboot"):
        assert crew(operation, power_off=True, approve="a", accept="a").says("Refused", "different machines")
    assert bmc.writes == []


def test_another_clusters_inventory_touches_nothing(fleet, cluster, crew):
    fleet.add_server("a")
    crew.label()
    fleet.hosts = {"elsewhere": {"node_name": "a"}}
    before = cluster.versions()
    with pytest.raises(MetalpoolError, match="Is this the right cluster"):
        crew("start")
    assert cluster.versions() == before
