"""The modules bmc_power and bmc_bios: their many cases in this process, and a few whole plays."""

import json
import uuid
from concurrent.futures import Future
from dataclasses import replace

import pytest
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from plugins.module_utils._bmc.control.module import arguments_of
from plugins.module_utils._bmc.control.remote import RemoteControl
from plugins.module_utils._bmc.control.tasks import BIOS, POWER
from plugins.module_utils._bmc.settings import InvalidServerError, parse_admin_server
from tests.lab.ansible import finish
from tests.lab.bmc import build_server
from tests.lab.bmc.accounts import ADMIN, ADMIN_PASSWORD
from tests.lab.bmc.proxies import Proxy
from tests.lab.jump_host import running_jump_host


@pytest.fixture
def run(control_for):
    def run(task, bmc, check_mode=False, **options):
        options = ArgumentSpecValidator(arguments_of(task)).validate(options).validated_parameters
        bmc.host.times.shutdown = bmc.host.times.post = 0.01
        return task.run(control_for(bmc, check_mode=check_mode), options)

    return run


@pytest.mark.parametrize(
    ("powered", "state", "sent", "power"),
    [
        (True, "rebooted", ["GracefulShutdown", "On"], "On"),
        (False, "rebooted", ["On"], "On"),
        (True, "powered_off", ["GracefulShutdown"], "Off"),
        (True, "forced_off", ["ForceOff"], "Off"),
        (False, "powered_off", [], "Off"),
        (True, "powered_on", [], "On"),
        (True, None, [], "On"),
    ],
)
def test_check_mode_foretells_what_a_run_does(farm, run, powered, state, sent, power):
    bmc = farm.add(build_server("a", powered=powered))
    options = {"state": state} if state else {}
    foretold = run(POWER, bmc, check_mode=True, force=True, **options)
    assert bmc.writes == []
    result = run(POWER, bmc, force=True, **options)
    assert (bmc.done, result["machine"]["power"], result["machine"]["in_post"]) == (sent, power, False)
    assert (foretold["changed"], foretold["diff"]) == (result["changed"], result["diff"])
    assert result["changed"] is (result["diff"]["before"] != result["diff"]["after"]) is bool(sent)


def test_a_server_that_ignores_the_shutdown_is_forced_only_when_asked(bmc, run):
    bmc.host.ignores_shutdown = True
    result = run(POWER, bmc, state="rebooted", shutdown_timeout="0")
    assert (result["failed"], result["changed"], "It was not forced off" in result["msg"]) == (True, True, True)
    assert (bmc.done, bmc.host.phase) == (["GracefulShutdown"], "running")
    assert run(POWER, bmc, state="rebooted", shutdown_timeout="0", force=True)["machine"]["power"] == "On"
    assert bmc.done[1:] == ["GracefulShutdown", "ForceOff", "On"]


def test_a_server_that_never_comes_back_fails_the_task(bmc, run):
    bmc.host.hangs_in = "post"
    result = run(POWER, bmc, state="rebooted", boot_timeout="0.1")
    assert (result["kind"], result["changed"], result["machine"]["in_post"]) == ("timeout", True, True)


@pytest.mark.parametrize(
    "options", [{"uuid": ""}, {"uuid": "worker1"}, {"wait": False}, {"shutdown_timeout": "soon"}], ids=str
)
def test_a_bad_option_is_refused_before_any_request(bmc, run, options):
    with pytest.raises(InvalidServerError, match=next(iter(options))):
        run(POWER, bmc, state="rebooted", **options)
    assert bmc.log == []


def test_staged_settings_still_need_their_reboot_when_the_task_is_repeated(farm, run):
    bmc = farm.add(build_server("a", hardened=False))
    results = [run(BIOS, bmc, state="compared"), run(BIOS, bmc, check_mode=True), run(BIOS, bmc), run(BIOS, bmc)]
    outcomes = [(result["changed"], result["reboot_required"]) for result in results]
    assert outcomes == [(False, False), (True, True), (True, True), (False, True)]
    assert results[1]["diff"] == results[2]["diff"]
    assert results[1]["diff"]["after"]["AssetTagProtection"] == "Locked"


def test_each_step_does_on_a_jump_host_what_it_does_here(farm, control_for):
    def start_module(host, module, arguments):
        task, done = {"bmc_power": POWER, "bmc_bios": BIOS}[module], Future()
        checked = ArgumentSpecValidator(arguments_of(task)).validate(json.loads(json.dumps(arguments)))
        assert checked.error_messages == []
        options = checked.validated_parameters
        server = parse_admin_server("a", options, {"BMC_ADMIN_USERNAME": "other", "BMC_ADMIN_PASSWORD": "other"})
        done.set_result(json.loads(json.dumps(task.run(RemoteControl(server), options))))
        return done

    def steps(via):
        bmc = farm.add(build_server("a", hardened=False))
        bmc.host.times.shutdown, bmc.host.hangs_in = 0, "post"
        control = control_for(bmc, uuid=bmc.uuid)
        control = replace(control, server=replace(control.server, via=via), start_module=start_module)
        seen = [control.plan_bios(), control.stage_bios(), control.set_locator(True), control.set_locator(False)]
        seen += [control.shut_down(), control.wait_until_off(20), control.power_on(), control.force_off()]
        bmc.limit_admin("power")
        return [*seen, control.missing_privileges(), bmc.done]

    assert steps("bastion") == steps(None)


def test_a_play_with_addresses_keeps_the_pins_the_proxy_and_the_groups_defaults(farm, start, saved, tmp_path):
    bmc = farm.add(build_server("a", generation=4, hardened=False), self_signed=True)
    (tmp_path / "bmc_fingerprints.txt").write_text(f"version 1\nlocalhost {bmc.address} {bmc.fingerprint}\n")
    own = {"bmc_address": bmc.address, "bmc_admin_username": ADMIN, "bmc_admin_password": ADMIN_PASSWORD}
    local = {"ansible_connection": "local", "ansible_python_interpreter": "{{ ansible_playbook_python }}"}
    (tmp_path / "hosts.json").write_text(json.dumps({"all": {"hosts": {"localhost": own | local}}}))
    there = {"address": bmc.address}
    tasks = [
        {"metalpool.k8s.bmc_power": there | {"state": "forced_off", "uuid": str(uuid.uuid4())}, "ignore_errors": True},
        {"metalpool.k8s.bmc_power": there | {"state": "forced_off"}, "check_mode": True},
        {"metalpool.k8s.bmc_bios": there},
        {"metalpool.k8s.bmc_power": there | {"state": "rebooted", "uuid": bmc.uuid}},
        {"metalpool.k8s.bmc_facts": there | {"admin_password": "unused-secret"}, "register": "result"},
    ]
    with Proxy("http") as proxy:
        defaults = {"username": bmc.username, "password": bmc.password, "proxy": f"http://{proxy.address}"}
        block = {"block": tasks, "module_defaults": {"group/metalpool.k8s.bmc": defaults | {"sections": ["security"]}}}
        run = finish(start([block], "-i", tmp_path / "hosts.json", "--diff", "-vvv"))
    assert run.code == 0, run
    assert run.says("another machine's BMC", '+    "AssetTagProtection": "Locked"', "ignored=1"), run
    assert (bmc.done[-2:], "forced" in bmc.host.history, "-secret" in run.output) == (
        ["PushPowerButton", "On"],
        False,
        False,
    )
    assert (saved()["facts"]["bmc_hardware"]["security"]["status"], len(proxy.tunnels)) == ("OK", bmc.connections)


def test_without_an_address_a_task_reaches_its_own_hosts_bmc_through_the_jump_host(farm, start, saved, tmp_path):
    bmc, other = farm.add(build_server("a", dell=True, hardened=False)), farm.add(build_server("b"))
    tasks = [
        {"metalpool.k8s.bmc_power": {"state": "forced_off"}, "delegate_to": "b", "ignore_errors": True},
        {"metalpool.k8s.bmc_power": {"state": "forced_off", "wait": False}, "check_mode": True},
        {"metalpool.k8s.bmc_power": {"locator": True, "uuid": other.uuid}, "ignore_errors": True},
        {"metalpool.k8s.bmc_bios": {"wait": False, "uuid": bmc.uuid}, "register": "result"},
    ]
    with running_jump_host(tmp_path / "jump") as jump_host:
        own = {"bmc_address": bmc.address, "bmc_via": "bastion", "bmc_ca_path": farm.ca_path}
        hosts = {
            "a": own,
            "b": {"bmc_address": other.address, "ansible_connection": "local"},
            "bastion": jump_host.variables,
        }
        (tmp_path / "hosts.json").write_text(json.dumps({"all": {"hosts": hosts}}))
        login = {"BMC_ADMIN_USERNAME": ADMIN, "BMC_ADMIN_PASSWORD": ADMIN_PASSWORD}
        run = finish(start(tasks, "-i", tmp_path / "hosts.json", "-vvv", hosts="a", **login))
    assert run.code == 0, run
    assert run.says("would change the server of a", f"From bastion: {bmc.address} reports the system UUID"), run
    assert (bmc.done, other.log, len(jump_host.sessions()), bmc.logins) == (["bios"], [], 3, 3)
    assert (saved()["result"]["bios"]["is_staged"], ADMIN_PASSWORD in run.output) == (True, False)
