"""Runs the set-up with awx.awx's real modules, which check their arguments, against a stand-in for the API."""

import json
import os
import shutil
import subprocess

import pytest

from tests.integration.awx.refusals import answered_otherwise
from tests.integration.awx.stand_in import running_stand_in
from tests.integration.tarball import build
from tests.lab.ansible import run_playbook
from tests.lab.binaries import CACHE
from tests.unit.awx.definitions import AWX, CREDENTIAL_TYPES, TEMPLATES, WORKFLOW, playbook_of

TOKEN = "lab-token"
SETTINGS = {
    "awx_image": "registry.example.com/metalpool:0.1.0",
    "awx_project_url": "https://git.example.com/metalpool.git",
    "awx_inventory": "Fleet",
    "awx_cluster_credential": "manager",
    "awx_read_credential": "reader",
    "awx_bmc_credential": "ilo",
    "awx_bmc_admin_credential": "ilo admin",
    "awx_extra_credentials": ["vault"],
    "awx_slices": 4,
}


class Server:
    """The stand-in, with what docs/awx.md has the user create."""

    def __init__(self, store, url, environment):
        self.store, self.url = store, url
        store.add("organizations", name="Default")
        store.add("inventories", name="Fleet")
        for name in ("manager", "reader", "ilo", "ilo admin", "vault"):
            store.add("credentials", name=name, credential_type="cluster" if name in ("manager", "reader") else name)
        inherited = {name: value for name, value in environment.items() if not name.startswith(("CONTROLLER", "TOWER"))}
        self.environment = inherited | {"CONTROLLER_HOST": url, "CONTROLLER_OAUTH_TOKEN": TOKEN}
        # The stand-in speaks plain HTTP, yet Ansible would load the machine's CAs for each request.
        self.environment["SSL_CERT_FILE"] = os.devnull

    def run(self, *arguments, collections=None):
        path = {"ANSIBLE_COLLECTIONS_PATH": str(collections)} if collections else {}
        return run_playbook(self.environment | path, *arguments)


@pytest.fixture
def awx(environment):
    with running_stand_in() as (store, url):
        yield Server(store, url, environment)


@pytest.fixture
def only_awx(tmp_path):
    """A path of collections that has awx.awx, and not ours."""
    folder = "ansible_collections/awx/awx"
    shutil.copytree(CACHE / "collections" / folder, tmp_path / "collections" / folder)
    return tmp_path / "collections"


def test_the_installed_tarball_creates_everything_and_a_second_run_changes_nothing(awx, only_awx, tmp_path):
    install = ("ansible-galaxy", "collection", "install", "--offline", "--no-deps", build(tmp_path))
    subprocess.run(install, env=awx.environment | {"ANSIBLE_COLLECTIONS_PATH": str(only_awx)}, input="", check=True)

    run = awx.run("metalpool.k8s.awx_setup", "-e", json.dumps(SETTINGS), collections=only_awx)

    assert run.code == 0, run
    check_objects(awx.store)
    awx.store.named("credentials")["ilo"]["credential_type"] = awx.store.named("credential_types")["metalpool BMC"][
        "id"
    ]
    assert answered_otherwise(awx.url, TOKEN) == []

    # By the other path, from a copy of the folder alone, with the settings in an inventory.
    shutil.rmtree(only_awx / "ansible_collections/metalpool")
    shutil.copytree(AWX, tmp_path / "copy/awx")
    (tmp_path / "settings.json").write_text(json.dumps({"all": {"vars": SETTINGS}}))
    again = awx.run(tmp_path / "copy/awx/configure.yml", "-i", tmp_path / "settings.json", collections=only_awx)
    assert (again.code, again.changed) == (0, False), again
    check_objects(awx.store)


def check_objects(store):
    injectors = {name: each["injectors"] for name, each in store.named("credential_types").items()}
    assert injectors == {name: each["injectors"] for name, each in CREDENTIAL_TYPES.items()}

    templates = {name.removeprefix("metalpool "): each for name, each in store.named("job_templates").items()}
    assert {name: (each["playbook"], each.get("survey_spec", {}).get("spec")) for name, each in templates.items()} == {
        name: (playbook_of(each), each.get("survey")) for name, each in TEMPLATES.items()
    }
    slices = {name: each["job_slice_count"] for name, each in templates.items()}
    assert slices == dict.fromkeys(TEMPLATES, 1) | {"nodes": 4}
    credentials = {
        "plan": {"manager", "ilo", "vault"},
        "apply": {"manager", "ilo", "vault"},
        "report": {"reader", "ilo", "vault"},
        "reboot": {"manager", "ilo", "ilo admin", "vault"},
        "trust": {"vault"},
    }
    assert {name: set(map(store.name_of, templates[name]["credentials"])) for name in credentials} == credentials
    assert [(templates[name]["job_type"], templates[name]["ask_limit_on_launch"]) for name in ("plan", "apply")] == [
        ("check", True),
        ("run", True),
    ]

    steps = {
        name: (store.name_of(step["unified_job_template"]), list(map(store.name_of, step["success_nodes"])))
        for name, step in store.named("workflow_job_template_nodes", "identifier").items()
    }
    assert steps == {
        "plan": ("metalpool plan", ["approve"]),
        "approve": ("Apply this plan?", ["apply"]),
        "apply": ("metalpool apply", []),
    }
    (workflow,) = store.objects["workflow_job_templates"].values()
    assert (workflow["survey_enabled"], workflow["survey_spec"]["spec"]) == (True, WORKFLOW["survey"])
    (schedule,) = store.objects["schedules"].values()
    assert (store.name_of(schedule["unified_job_template"]), schedule["enabled"]) == ("metalpool nodes", False)


def test_the_credential_types_come_first_and_missing_variables_are_named_together(awx):
    first = awx.run(AWX / "configure.yml", "--tags", "credential_types")
    assert (first.code, awx.store.named("credential_types").keys()) == (0, CREDENTIAL_TYPES.keys()), first

    run = awx.run(AWX / "configure.yml", "--skip-tags", "credential_types", "-e", "awx_inventory=Fleet awx_image=")
    assert run.code == 2, run
    assert run.says("Set awx_image, awx_project_url, awx_cluster_credential,"), run
    assert awx.store.named("execution_environments") == {}


def test_without_awx_awx_it_says_how_to_get_it(awx, tmp_path):
    run = awx.run(AWX / "configure.yml", "--tags", "credential_types", collections=tmp_path)
    assert (run.code, run.says("Install it with: ansible-galaxy collection install awx.awx")) == (2, True), run


def test_an_approval_cannot_be_created_and_linked_at_once(awx, tmp_path):
    awx.store.add("workflow_job_templates", name="flow")
    step = {"workflow": "flow", "identifier": "approve", "approval_node": {"name": "Go?"}, "success_nodes": []}
    play = {"hosts": "localhost", "gather_facts": False, "tasks": [{"awx.awx.workflow_job_template_node": step}]}
    (tmp_path / "play.yml").write_text(json.dumps([play]))
    run = awx.run(tmp_path / "play.yml")
    assert run.code == 2, run
    assert run.says("could not be found at", "/workflow_approval_templates/", "/success_nodes/"), run
