"""Which hosts a failure is booked to, and what it stops."""

import json

import pytest
import yaml

from tests.lab.ansible import Run

NODES = {"import_role": {"name": "metalpool.k8s.nodes"}}
WENT_ON = {"debug": {"msg": "went on"}}
OTHER_CLUSTER = "metalpool_cluster_id=11111111-2222-3333-4444-555555555555"


def own(fleet, *plays, arguments=()):
    path = fleet.directory / "own.yml"
    hosts = {"hosts": "all", "gather_facts": False}
    path.write_text(yaml.safe_dump([play if "import_playbook" in play else hosts | play for play in plays]))
    return fleet.run(*arguments, playbook=path)


def saving(fleet, expression):
    content = f"{{{{ {expression} | to_json }}}}"
    return {
        "copy": {"content": content, "dest": f"{fleet.directory}/saved"},
        "run_once": True,
        "delegate_to": "localhost",
    }


def saved(fleet):
    return json.loads((fleet.directory / "saved").read_text())


def test_an_imported_playbook_runs_no_task_on_a_healthy_host_and_ends_the_users(three):
    three.bmcs["third"].inject("down")
    run = own(three, {"import_playbook": "metalpool.k8s.nodes"}, {"tasks": [WENT_ON]})
    assert (run.code, run.failed, list(run.recap), run.says("went on")) == (2, "third", ["first", "third"], False), run


def test_every_host_can_fail_and_the_message_still_comes_once(three):
    for bmc in three.bmcs.values():
        bmc.inject("down")
    run = three.run()
    assert (run.code, run.failed, run.output.count("The BMC of 3 hosts")) == (2, "first second third", 1), run


def test_a_failure_of_no_host_is_localhosts_unless_that_is_left_out(three):
    assert three.run("-e", OTHER_CLUSTER).failed == "localhost"
    run = three.run("-e", OTHER_CLUSTER, "--limit", "second*,third*", playbook="metalpool.k8s.report")
    assert (run.code, run.failed, run.says("no fault of this host")) == (2, "second", True), run


@pytest.mark.parametrize("local", ["localhost", "127.0.0.1"])
def test_a_host_is_found_and_stops_the_site_whatever_its_name(fleet, local):
    hosts = {"first": {}, local: {}, "web": {"node_pool": "x"}, "fd00::1": {"node_pool": "x"}}
    odd = {"all": {"hosts": hosts}, "web": {"hosts": {"first": {}}}}
    (fleet.directory / "odd.yml").write_text(yaml.safe_dump(odd))
    run = fleet.run("-i", fleet.directory / "odd.yml", playbook="metalpool.k8s.site")
    assert (run.code, run.failed, run.says("control plane")) == (2, "fd00::1 web", False), run


@pytest.mark.parametrize(
    ("play", "failed"),
    [
        ({"tasks": [{"include_role": {"name": "metalpool.k8s.nodes"}, "run_once": True}]}, "first"),
        ({"tasks": [{"import_role": {"name": "metalpool.k8s.control_plane"}, "run_once": True}]}, "first"),
        ({"tasks": [{"import_role": {"name": "metalpool.k8s.chart"}}]}, "first second"),
        ({"tasks": [NODES], "strategy": "free"}, "first second"),
    ],
    ids=["included-once", "imported-once", "shared-chart", "free"],
)
def test_no_host_gets_past_a_role_that_failed(fleet, play, failed):
    for name in ("first", "second"):
        fleet.add_vm(name)
    fleet.hosts["second"] |= {"node_pool": "missing", "control_plane_workloads": "{{ missing }}"}
    run = own(fleet, play | {"tasks": [*play["tasks"], WENT_ON]})
    assert (run.code, run.failed, run.says("went on")) == (2, failed, False), run
    assert run.next_commands, run


def test_skipping_the_tag_always_skips_no_failure(fleet):
    fleet.add_server("first").inject("down")
    run = fleet.run("--skip-tags", "always", playbook="metalpool.k8s.trust")
    assert (run.code, run.failed) == (2, "first"), run


def test_a_role_under_serial_fails_its_host_and_stops_the_batches(on_each_release, three):
    for name in ("fourth", "fifth"):
        three.add_vm(name)
    three.hosts["fourth"]["node_pool"] = "missing"
    three.vars["node_labels"] = {"rack": "r1"}
    run = own(three, {"serial": 2, "tasks": [NODES, WENT_ON]})
    assert (run.code, run.failed, run.output.count("went on")) == (2, "fourth", 2), run
    assert "rack" not in three.cluster.labels("fifth")
    run.check_failure()


def test_a_rescue_gets_the_whole_message_on_any_host(three):
    three.bmcs["third"].inject("refuse-login")
    rescue = [saving(three, "[ansible_failed_result, nodes_result]")]
    run = own(three, {"tasks": [{"block": [NODES, WENT_ON], "rescue": rescue}]})
    assert ([host for host, counts in run.recap.items() if counts["rescued"]], run.says("went on")) == (
        ["third"],
        False,
    )
    failed, result = saved(three)
    assert (failed["failed"], [failed["msg"]], result["failed"]) == (True, result["failures"], False)
    assert "- third.example.com: " in failed["msg"]


def test_with_ignore_errors_a_refusal_is_still_in_the_result(on_each_release, three):
    three.hosts["second"]["node_pool"] = "missing"
    chart = {"import_role": {"name": "metalpool.k8s.chart"}, "ignore_errors": True, "run_once": True}
    tasks = [NODES | {"ignore_errors": True}, chart, saving(three, "[nodes_result, chart_result]")]
    run = own(three, {"tasks": tasks})
    assert (run.code, [counts["ignored"] for counts in run.recap.values()]) == (0, [1, 1, 0]), run
    for result, variable in zip(saved(three), ("node_pool", "chart_name"), strict=True):
        assert (result["failed"], result["changed"], f" {variable}: " in result["msg"]) == (True, False, True)


def test_results_keep_their_keys_and_an_action_fails_as_a_module_does(three):
    roles = [{"import_role": {"name": f"metalpool.k8s.{name}"}} for name in ("nodes", "trust", "control_plane")]
    direct = {"metalpool.k8s.chart": {}, "register": "direct", "failed_when": "'chart_name' not in direct.msg"}
    results = "[nodes_result, trust_result, control_plane_result]"
    run = own(three, {"run_once": True, "tasks": [*roles, direct, saving(three, results)]})
    assert (run.code, list(run.recap)) == (0, ["first"]), run
    assert [" ".join(sorted(result)) for result in saved(three)] == [
        "changed digest failed failures nodes planned table unreadable",
        "changed failed failures hosts path table",
        "changed changed_nodes evicted failed lines planned",
    ]


@pytest.mark.parametrize("name", ["bmc_password", "my_own"])
def test_the_next_command_takes_a_secret_from_the_shell(fleet, paste, name):
    fleet.add_server("first").inject("down")
    password = fleet.vars.pop("bmc_password")
    fleet.vars |= {"bmc_password": "{{ my_own }}"} if name == "my_own" else {}
    (fleet.directory / "more vars.yml").write_text("node_labels: {from: file}")
    run = fleet.run("-e", f"{name}={password} nodes_drain=true", "-e", f"@{fleet.directory}/more vars.yml")
    [command] = run.next_commands
    assert (password in run.output, "-e nodes_drain=true" in command) == (False, True), run
    fleet.bmcs["first"].clear()
    assert paste(command).recap == {}
    assert paste(command, **{name.upper(): password}).code == 0
    assert fleet.cluster.labels("first")["from"] == "file"


def test_a_failure_without_a_next_command_fails_any_test():
    with pytest.raises(AssertionError, match="no next command"):
        Run(2, 'It broke.\nfatal: [first]: FAILED! => {"msg": "It broke."}').check_failure()


def test_a_change_held_for_its_pods_goes_through_with_the_suggested_drain(fleet, paste):
    fleet.vars |= {"metalpool_pools": [{"name": "a"}, {"name": "b"}], "nodes_max_disruption": 3, "node_pool": "a"}
    for name in ("first", "second"):
        fleet.add_vm(name)
    fleet.run()
    fleet.cluster.api.patch("nodes", "first", {"spec": {"unschedulable": True}})
    fleet.cluster.add_deployment("web", nodeSelector={"nodepool": "a"})
    fleet.cluster.wait_running("web")
    fleet.cluster.api.patch("nodes", "first", {"spec": {"unschedulable": False}})
    fleet.hosts["second"]["node_pool"] = "b"
    held = fleet.run()
    drain, _approve = held.next_commands
    assert (held.failed, paste(drain).code, fleet.cluster.labels("second")["nodepool"]) == ("second", 0, "b"), held
