"""Runs awx/configure.yml with awx.awx's real modules, which check their arguments, against a stand-in for the API."""

import json

import pytest

from tests.integration.awx.stand_in import running_stand_in
from tests.lab.ansible import run_playbook
from tests.unit.awx.definitions import AWX, CREDENTIAL_TYPES, TEMPLATES, WORKFLOW, playbook_of

SETTINGS = {
    "awx_image": "registry.example.com/metalpool:0.1.0",
    "awx_project_url": "https://git.example.com/metalpool.git",
    "awx_inventory": "Fleet",
    "awx_cluster_credential": "manager",
    "awx_read_credential": "reader",
    "awx_bmc_credential": "ilo",
    "awx_extra_credentials": ["vault"],
    "awx_slices": 4,
}


@pytest.fixture
def awx(environment):
    with running_stand_in() as (store, url):
        store.add("organizations", name="Default")
        store.add("inventories", name="Fleet")
        for name in ("manager", "reader", "ilo", "vault"):
            store.add("credentials", name=name)
        inherited = {name: value for name, value in environment.items() if not name.startswith(("CONTROLLER", "TOWER"))}
        connection = {"CONTROLLER_HOST": url, "CONTROLLER_OAUTH_TOKEN": "lab-token"}
        yield store, lambda *arguments: run_playbook(inherited | connection, AWX / "configure.yml", *arguments)


def test_it_creates_everything(awx):
    store, configure = awx

    run = configure("-e", json.dumps(SETTINGS))

    assert run.code == 0, run
    injectors = {name: each["injectors"] for name, each in store.named("credential_types").items()}
    assert injectors == {name: each["injectors"] for name, each in CREDENTIAL_TYPES.items()}

    templates = {name.removeprefix("metalpool "): each for name, each in store.named("job_templates").items()}
    assert {name: (each["playbook"], each.get("survey_spec", {}).get("spec")) for name, each in templates.items()} == {
        name: (playbook_of(each), each.get("survey")) for name, each in TEMPLATES.items()
    }
    slices = {name: each["job_slice_count"] for name, each in templates.items()}
    assert slices == dict.fromkeys(TEMPLATES, 1) | {"nodes": 4}
    credentials = {name: set(map(store.name_of, templates[name]["credentials"])) for name in ("plan", "apply", "trust")}
    assert credentials == {"plan": {"reader", "ilo", "vault"}, "apply": {"manager", "ilo", "vault"}, "trust": {"vault"}}
    assert [(templates[name]["job_type"], templates[name]["ask_limit_on_launch"]) for name in ("plan", "apply")] == [
        ("check", True),
        ("run", True),
    ]

    steps = {
        name: (
            step["approval"]["name"] if "approval" in step else store.name_of(step["unified_job_template"]),
            [store.name_of(each) for each in step.get("success_nodes", ())],
        )
        for name, step in store.named("workflow_job_template_nodes", "identifier").items()
    }
    assert steps == {
        "plan": ("metalpool plan", ["approve"]),
        "approve": ("Apply this plan to the Nodes?", ["apply"]),
        "apply": ("metalpool apply", []),
    }
    (workflow,) = store.objects["workflow_job_templates"].values()
    assert (workflow["survey_enabled"], workflow["survey_spec"]["spec"]) == (True, WORKFLOW["survey"])
    (schedule,) = store.objects["schedules"].values()
    assert (store.name_of(schedule["unified_job_template"]), schedule["enabled"]) == ("metalpool nodes", False)


def test_missing_variables_are_named_together_once_the_credential_types_exist(awx):
    store, configure = awx
    run = configure("-e", "awx_inventory=Fleet")
    assert run.code == 2, run
    assert run.says("Set awx_image, awx_project_url, awx_cluster_credential,"), run
    assert (store.named("credential_types").keys(), store.named("projects")) == (CREDENTIAL_TYPES.keys(), {})
