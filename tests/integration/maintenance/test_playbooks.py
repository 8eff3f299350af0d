"""Whole runs of ansible-playbook, with no more rights than rbac/maintain.yml gives."""

import os
import re
import shlex
import signal
from pathlib import Path

import pytest
import yaml

from tests.docs.blocks import examples
from tests.lab.accounts import act_as
from tests.lab.ansible import finish, run_playbook
from tests.lab.jump_host import running_jump_host
from tests.lab.processes import wait_for
from tests.lab.remote import serving


@pytest.fixture(autouse=True)
def _least_rights(fleet, crew):
    act_as(fleet, "metalpool-maintainer")


def recipe(name):
    plays = examples("docs/maintenance.md")
    [play] = [each for text in plays for each in yaml.safe_load(text) if each["name"] == name]
    return play | {"hosts": "all"}


def run_play(fleet, play, *arguments):
    (fleet.directory / "play.yml").write_text(yaml.safe_dump([play], sort_keys=False))
    return fleet.run(*arguments, playbook=fleet.directory / "play.yml")


def test_each_next_command_of_a_repair_can_be_pasted(fleet, cluster, crew):
    fleet.add_vm("a")
    bmc = fleet.add_server("b")
    cluster.add_pod("bare", nodeName="b")
    cluster.wait_running("bare")

    def paste(run):
        return run_playbook(fleet.environment, *shlex.split(run.next_commands[-1])[1:], "-v").check_failure()

    given = ("--limit", "b.example.com", "-e", "maintenance_power_off=true", "-e", "maintenance_reason='new disk'")
    refused = fleet.run(*given, playbook="metalpool.k8s.maintenance_start")
    assert (refused.code, refused.failed, refused.changed) == (2, "b", False), refused
    started = paste(refused)
    assert (started.code, bmc.host.phase, crew.record("b")["reason"]) == (0, "off", "new disk"), started
    ended = paste(started)
    assert (ended.code, ended.changed, bmc.host.phase, crew.traces()) == (0, True, "running", []), ended
    assert [each for each in (started, ended) if "=> {" in each.output.replace('=> {"censored"', "")] == []
    assert {write.username for write in bmc.writes} == {fleet.vars["bmc_admin_username"]}


def test_a_copied_bmc_address_is_noticed_outside_the_limit_and_no_password_shows(fleet, crew):
    bmc = fleet.add_server("a", {"uuid": ""})
    fleet.add_vm("b", {"uuid": ""})
    fleet.hosts["b"]["bmc_address"] = f"https://{bmc.address}"
    password = fleet.vars.pop("bmc_admin_password")
    given = (
        "--limit",
        "b.example.com",
        "-e",
        f"bmc_admin_password={password}",
        "-vvv",
    )  # With a fourth v, Ansible echoes -e.
    refused = fleet.run(*given, playbook="metalpool.k8s.reboot")
    assert refused.says("its bmc_address is also that of a.example.com", "${BMC_ADMIN_PASSWORD:?}"), refused
    assert (bmc.writes, crew.traces(), password in refused.output) == ([], [], False)


def test_after_a_sigkill_the_same_command_carries_on_also_through_a_jump_host(fleet, crew, tmp_path):
    fleet.add_server("a")
    second = fleet.add_server("b")
    second.host.hangs_in = "post"
    with running_jump_host(tmp_path / "jump") as jump:
        process = fleet.start(playbook="metalpool.k8s.reboot")
        wait_for(lambda: second.host.phase == "post" or process.poll() is not None, "the second server to be started")
        workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        for pid in (*map(int, workers), process.pid):
            os.kill(pid, signal.SIGKILL)
        assert finish(process).code == -signal.SIGKILL
        second.host.hangs_in = None
        second.host.reboot()

        fleet.hosts["jump"] = jump.variables
        fleet.hosts["b"]["bmc_via"] = "jump.example.com"
        again = fleet.run(playbook="metalpool.k8s.reboot")
        assert jump.sessions()

    assert (again.code, again.says("Carrying on the roll", "1 rebooted, 1 skipped")) == (0, True), again
    assert [bmc.done.count("On") for bmc in fleet.bmcs.values()] == [1, 1]
    assert crew.traces() == []


def test_the_manuals_os_upgrade(fleet, cluster, crew, tmp_path):
    """The hosts are this very machine, over ssh. So only the lab may ever be told to reboot."""
    play = recipe("Upgrade the OS")
    start, upgrade, reboot, end = play["tasks"]
    assert ("ansible.builtin.apt" in upgrade, reboot["ansible.builtin.reboot"]) == (True, None)
    lab = fleet.directory / "bin" / "lab"
    commands = {
        "reboot_command": f"{lab} reboot {{{{ inventory_hostname_short }}}}",
        "boot_time_command": f"{lab} boot-id {{{{ inventory_hostname_short }}}}",
        "search_paths": [str(tmp_path / "nowhere")],
    }
    play["tasks"] = [start, {"name": "Reboot", "ansible.builtin.reboot": commands}, end]
    with running_jump_host(tmp_path / "sshd") as sshd, serving(fleet):
        for name in "ab":
            fleet.add_vm(name)
            fleet.hosts[name] |= sshd.variables | {"ansible_pipelining": True}
        boots = [cluster.boot_id(name) for name in "ab"]
        run = run_play(fleet, play)

    assert (run.code, crew.traces()) == (0, []), run
    assert set(boots).isdisjoint(map(cluster.boot_id, "ab"))
    assert re.findall(r"^(\w) +(out|back) ", run.output, re.MULTILINE) == [
        (n, r) for n in "ab" for r in ("out", "back")
    ]


def test_the_manuals_firmware_update_stops_at_a_server_that_fails(fleet, cluster, crew):
    for name in "abc":
        fleet.add_server(name)
    fleet.bmcs["b"].host.fails_at_boot = ["fan"]
    fleet.vars["firmware_url"] = "http://127.0.0.1/bios-9.99.bin"  # The lab's BMCs fetch nothing.
    fleet.vars["ansible_python_interpreter"] = "{{ ansible_playbook_python }}"

    run = run_play(fleet, recipe("Update the firmware")).check_failure()

    assert (run.code, run.failed, crew.boots()) == (2, "b", {"a": 1, "b": 1, "c": 0}), run
    assert "9.99" in cluster.labels("a")["hardware.metalpool/bios-version"]
    assert (crew.record("a"), crew.record("b")["reason"], fleet.bmcs["c"].writes) == (None, "firmware", [])
