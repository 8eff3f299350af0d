"""Every variable of every role counts in each place where Ansible lets it be set."""

import json
import os
import re

import pytest
import yaml

from tests.docs.declared import variables_of
from tests.lab import binaries
from tests.lab.ansible import run_playbook

ROLES = {path.name: variables_of(path.name) for path in sorted((binaries.ROOT / "roles").iterdir())}
ROLES = {role: variables for role, variables in ROLES.items() if variables}
ON_THE_HOSTS = ("maintenance", "nodes", "report", "trust", "watch")
PLACES = ("INI", "YAML inventory", "group_vars", "play", "role parameters", "include_role", "extra vars", "set_fact")
# No parser takes it, so a variable that is seen is named in the role's one message.
WRONG = [[1.5]]


def wrong(*roles):
    return {each.name: WRONG for role in roles for each in ROLES[role]}


def play(role, place):
    name, given = f"metalpool.k8s.{role}", wrong(role)
    body = {
        "play": {"vars": given, "roles": [name]},
        "role parameters": {"roles": [{"role": name, **given}]},
        "include_role": {"tasks": [{"include_role": {"name": name}, "vars": given}]},
        # On `all` too, since a setting of the cluster must not differ between its hosts.
        "set_fact": {
            "pre_tasks": [{"set_fact": given, "delegate_to": "worker1", "delegate_facts": True}, {"set_fact": given}],
            "roles": [name],
        },
    }.get(place, {"roles": [name]})
    hosts = "all" if role in ON_THE_HOSTS else "localhost"
    return {"name": role, "hosts": hosts, "gather_facts": False, "ignore_errors": True, **body}


def arguments_for(place, directory):
    given, inventory = wrong(*ROLES), directory / "hosts"
    inventory.write_text("worker1\n")
    if place == "INI":
        inventory.write_text("worker1\n[all:vars]\n" + "".join(f"{name}={WRONG}\n" for name in given))
    elif place == "YAML inventory":
        inventory = directory / "hosts.yml"
        inventory.write_text(yaml.safe_dump({"all": {"hosts": {"worker1": None}, "vars": given}}))
    elif place == "group_vars":
        (directory / "group_vars").mkdir()
        (directory / "group_vars/all.yml").write_text(yaml.safe_dump(given))
    (directory / "play.yml").write_text(yaml.safe_dump([play(role, place) for role in ROLES]))
    return ["-i", inventory, directory / "play.yml", *(["-e", json.dumps(given)] if place == "extra vars" else [])]


def unseen(run):
    """By role, the variables whose value its message does not refuse."""
    _, *parts = re.split(r"^PLAY \[(\w+)\]", run.output, flags=re.MULTILINE)
    outputs = dict(zip(parts[::2], parts[1::2], strict=True))
    refused = r"- (?:worker1: )?(\w+)(?:\[\d+\])?: (?!is not set|holds for the whole cluster)"
    missing = {role: wrong(role).keys() - re.findall(refused, outputs.get(role, "")) for role in ROLES}
    return {role: names for role, names in missing.items() if names}


@pytest.mark.parametrize("place", PLACES)
def test_every_variable_is_seen(environment, tmp_path, place):
    run = run_playbook(environment, *arguments_for(place, tmp_path))
    assert unseen(run) == {}, run


def test_the_newest_ansible_core_takes_every_role_parameter(environment, tmp_path):
    environment["PATH"] = f"{binaries.newest_ansible()}{os.pathsep}{environment['PATH']}"
    run = run_playbook(environment, *arguments_for("role parameters", tmp_path))
    assert unseen(run) == {}, run


def test_a_password_and_the_cluster_are_role_parameters_that_never_show(fleet, tmp_path):
    fleet.add_server("worker1")
    plane, password = fleet.cluster.plane, fleet.vars.pop("bmc_password")
    fleet.environment["KUBECONFIG"] = str(tmp_path / "missing")
    cluster = {"host": plane.url, "api_key": plane.tokens["admin"], "ca_cert": str(plane.ca_path)}
    role = {"role": "metalpool.k8s.nodes", "bmc_password": password, "metalpool_cluster": cluster, "bmc_timeout": "2m"}
    (tmp_path / "play.yml").write_text(yaml.safe_dump([{"hosts": "all", "gather_facts": False, "roles": [role]}]))
    (tmp_path / "labels.ini").write_text('worker1.example.com node_labels="role=service"\n')

    run = fleet.run("-i", tmp_path / "labels.ini", "-vvv", "--diff", playbook=tmp_path / "play.yml")

    assert (run.code, run.changed) == (0, True), run
    assert fleet.cluster.labels("worker1").items() >= {"role": "service", "health": "OK"}.items()
    assert [secret for secret in (password, plane.tokens["admin"]) if secret in run.output] == []
