"""Ansible's private names: at both ends of what is supported, and in copies of ansible-core that have renamed them."""

import os
import re
import shutil
import subprocess

import pytest
import yaml
from ansible.parsing.vault import VaultLib, VaultSecret

from plugins.plugin_utils._internals.variables import WORKING
from tests.lab import binaries
from tests.lab.ansible import run_playbook
from tests.lab.environment import python_path
from tests.lab.jump_host import running_jump_host
from tests.lab.watcher import watching

OLDEST = yaml.safe_load((binaries.ROOT / "meta/runtime.yml").read_text())["requires_ansible"].removeprefix(">=")
NEWEST = re.findall(r"ansible-core==(\S+)", (binaries.ROOT / "tests/requirements.txt").read_text())[-1]
ROLE = {"name": "metalpool.k8s.nodes"}
UNCHECKED = "one that YAML has changed"


@pytest.fixture(params=[OLDEST, NEWEST])
def release(request, fleet):
    if request.param == OLDEST:
        fleet.environment["PYTHONPATH"] = python_path(binaries.libraries(f"ansible-core=={OLDEST}"))
    else:
        fleet.environment["PATH"] = f"{binaries.newest_ansible()}{os.pathsep}{fleet.environment['PATH']}"
    said = subprocess.check_output(["ansible", "--version"], env=fleet.environment, input="", text=True)
    assert f"[core {request.param}]" in said


@pytest.fixture
def without(fleet, tmp_path):
    """Has the fleet use an ansible-core in which these words are spelt differently throughout."""

    def without(*names):
        copy = shutil.copytree(binaries.libraries(f"ansible-core=={OLDEST}") / "ansible", tmp_path / "renamed/ansible")
        pattern, found = re.compile(rf"\b(?:{'|'.join(names)})\b"), set()
        for path in copy.rglob("*.py"):
            source = path.read_text()
            if words := pattern.findall(source):
                found.update(words)
                path.write_text(pattern.sub(r"\g<0>2", source))
        assert found == set(names)
        fleet.environment["PYTHONPATH"] = python_path(copy.parent)

    return without


@pytest.fixture
def behind_a_jump_host(fleet, tmp_path):
    """w1 is read through it, and w2 from here."""
    with running_jump_host(tmp_path / "sshd") as jump_host:
        for name in ("w1", "w2"):
            fleet.add_server(name)
        fleet.hosts["w1"]["bmc_via"] = "bastion.example.com"
        fleet.hosts["bastion"] = jump_host.variables
        yield jump_host


def run_play(fleet, *arguments, **play):
    path = fleet.directory / "play.yml"
    path.write_text(yaml.safe_dump([{"hosts": "w*", "gather_facts": False, **play}]))
    return fleet.run(*arguments, playbook=path)


def run_misspelt(fleet):
    for name in ("w1", "w2"):
        fleet.add_vm(name)
    (fleet.directory / "group_vars").mkdir()
    (fleet.directory / "group_vars/all.yml").write_text("---\nnode_labels: {rack: 010, row: 011}")
    return fleet.run()


def check_every_level_of_variables(fleet, cluster, jump_host):
    """Each label is set at two neighbouring levels of precedence, and named after the one that must win."""
    fleet.add_vm("w3")
    levels = ["group", "host", "play", "file", "block", "fact", "include", "extra"]

    def at(level):
        return {f"by_{name}": level for name in levels[levels.index(level) :][:2]}

    labels = {level: f"{{{{ by_{level} }}}}" for level in levels} | {"in": "{{ group_names | join('.') }}"}
    fleet.vars |= at("group") | {"node_labels": labels}
    for name in ("w1", "w2", "w3"):
        fleet.hosts[name] |= at("host")
    (fleet.directory / "file.yml").write_text(yaml.safe_dump(at("file")))
    (fleet.directory / "racks.ini").write_text("[r1]\nw2.example.com\n[north:children]\nr1")
    (fleet.directory / "inner.yml").write_text(yaml.safe_dump([{"include_role": ROLE, "vars": at("include")}]))
    include = {"include_tasks": "inner.yml", "when": "inventory_hostname_short != left_out"}
    run = run_play(
        fleet,
        *("-i", fleet.directory / "racks.ini", "-e", "by_extra=extra"),
        vars=at("play") | {"left_out": "w3"},
        vars_files=["file.yml"],
        tasks=[{"set_fact": at("fact")}, {"block": [include], "vars": at("block")}],
    )
    assert (run.code, "WARNING" in run.output) == (0, False), run
    for name, groups in {"w1": "ungrouped", "w2": "north.r1"}.items():
        expected = {level: level for level in levels} | {"in": groups, "health": "OK"}
        assert {key: cluster.labels(name).get(key) for key in expected} == expected
    assert "group" not in cluster.labels("w3")
    assert len(jump_host.sessions()) == 1


def test_variables_conditions_and_jump_hosts(release, fleet, cluster, behind_a_jump_host):
    check_every_level_of_variables(fleet, cluster, behind_a_jump_host)


def test_the_spelling_check_and_a_vaulted_hosts_json(release, fleet, tmp_path):
    hosts = (binaries.ROOT / "inventories/hpe/hosts.json").read_text().encode("utf-16")
    (tmp_path / "hosts.json").write_bytes(b"\n" + VaultLib().encrypt(hosts, VaultSecret(b"open sesame")))
    (tmp_path / "key").write_text("open sesame")
    fleet.environment["ANSIBLE_CONFIG"] = str(binaries.ROOT / "inventories/ansible.cfg")
    vaulted = ("-i", tmp_path / "hosts.json", "--vault-password-file", tmp_path / "key")
    assert run_playbook(fleet.environment, *vaulted, "--list-hosts", "metalpool.k8s.nodes").says("worker1.example.com")
    run = run_misspelt(fleet)
    assert (run.code, run.says("YAML reads 010 as 8", "all.yml, line 2")) == (2, True), run


def test_a_failure_is_told_once(release, fleet):
    fleet.add_vm("w1")
    run = fleet.run("-e", "nodes_drain=perhaps")
    assert (run.code, run.failed, run.output.count("- nodes_drain: ")) == (2, "localhost", 1), run


def test_a_watchers_lines_come_at_once_and_sigterm_ends_it_with_0(release, fleet):
    bmc = fleet.add_server("w1")
    fleet.environment.pop("PYTHONUNBUFFERED", None)
    with watching(fleet) as watcher:
        run = watcher.stop()
    assert (run.code, run.says("Stopped, since it was told to"), bmc.sessions) == (0, True, {}), run


def test_without_a_way_to_fail_briefly_only_ansibles_own_block_is_back(without, fleet):
    without("omit_exception_key")
    fleet.add_vm("w1")
    run = run_playbook(fleet.environment, "-i", fleet.write_inventory(), "metalpool.k8s.nodes", "-e", "node_pool=x")
    assert (run.code, run.failed, "[ERROR]" in run.output, len(run.next_commands)) == (2, "w1", True, 1), run


def test_the_messages_name_the_releases_that_are_tested():
    assert f"ansible-core {OLDEST.rpartition('.')[0]} to {NEWEST.rpartition('.')[0]}" == WORKING


def test_without_origins_only_the_spelling_check_is_lost(without, fleet, cluster):
    without("Origin")
    run = run_misspelt(fleet)
    assert (run.code, " ".join(run.output.split()).count(UNCHECKED)) == (0, 1), run
    assert cluster.labels("w2")["rack"] == "8"


def test_without_the_managers_private_names_precedence_is_the_same(without, fleet, cluster, behind_a_jump_host):
    without("_inventory", "_hosts", "_hosts_all", "clean_facts")
    check_every_level_of_variables(fleet, cluster, behind_a_jump_host)


def test_what_hostvars_cannot_give_is_refused(without, fleet, cluster):
    without("_inventory", "raw_get")
    fleet.add_vm("w1")
    fleet.vars["node_labels"] = {"rack": "r1"}
    (fleet.directory / "file.yml").write_text("{}")
    runs = {
        "play. Use ansible-core": fleet.run(),
        "vars_files without templates": run_play(fleet, vars_files=["{{ 'file' }}.yml"], roles=[ROLE["name"]]),
    }
    fleet.environment["ANSIBLE_PLAYBOOK_VARS_ROOT"] = "all"
    runs["Leave playbook_vars_root at top"] = fleet.run()
    for remedy, run in runs.items():
        assert (run.code, run.says(remedy, WORKING)) == (2, True), run
    assert "rack" not in cluster.labels("w1")


@pytest.mark.parametrize("name", ["PlayContext", "_execute_module"])
def test_without_the_executors_names_only_jump_hosts_are_lost(name, without, fleet, cluster, behind_a_jump_host):
    without(name)
    run = fleet.run()
    assert run.says("The jump host bastion.example.com (bmc_via) cannot be used by this", name, "Use bmc_proxy"), run
    assert [cluster.labels(name).get("health") for name in ("w1", "w2")] == ["Unknown", "OK"]
