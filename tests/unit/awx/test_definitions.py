import re
from functools import cache

import pytest
import yaml

from tests.lab.binaries import ROOT
from tests.unit.awx.definitions import AWX, CREDENTIAL_TYPES, TEMPLATES, WORKFLOW, playbook_of

MAINTENANCE = ["maintenance_start", "maintenance_end", "reboot", "harden"]
SURVEYS = {name: each["survey"] for name, each in (TEMPLATES | {"workflow": WORKFLOW}).items() if "survey" in each}
# By template too, since two may ask for one variable in different ways.
QUESTIONS = {f"{name}: {question['variable']}": question for name, survey in SURVEYS.items() for question in survey}


@cache
def documentation():
    """What the roles say of each variable. The playbook explain has no role, so its action's page stands in."""
    page = (ROOT / "docs/reference/explain-module.md").read_text()
    described = dict.fromkeys(re.findall(r"`(explain_\w+)`", page), page)
    for path in ROOT.glob("roles/*/meta/argument_specs.yml"):
        options = yaml.safe_load(path.read_text())["argument_specs"]["main"]["options"]
        for name, option in options.items():
            described[name] = " ".join(
                [str(option["description"]), *(f"V({each})" for each in option.get("choices", ()))]
            )
    return described


def import_of(template):
    (entry,) = yaml.safe_load((ROOT / playbook_of(template)).read_text())
    return entry


def test_every_playbook_has_a_template_that_runs_it():
    wrappers = {playbook_of(template) for template in TEMPLATES.values()}
    assert wrappers == {str(path.relative_to(ROOT)) for path in AWX.glob("playbooks/*.yml")}
    steps = {step["name"] for step in WORKFLOW["steps"]}
    imported = {
        name: import_of(template)["ansible.builtin.import_playbook"]
        for name, template in TEMPLATES.items()
        if name not in steps
    }
    # A job's inventory is a snapshot, which a watcher would never see change.
    playbooks = {path.stem for path in ROOT.glob("playbooks/*.yml")} - {"awx_setup", "watch"}
    assert imported == {name: f"metalpool.k8s.{name}" for name in playbooks}


@pytest.mark.parametrize("name", MAINTENANCE)
def test_a_maintenance_template_asks_for_a_limit_needs_one_and_is_not_sliced(name):
    template = TEMPLATES[name]
    assert ("limit" in template["prompts"], "sliced" in template) == (True, False)
    assert import_of(template)["vars"] == {"_metalpool_needs_limit": True}


def test_only_maintenance_gets_the_account_that_can_write_to_a_bmc():
    assert [name for name, each in TEMPLATES.items() if "bmc_admin" in each["credentials"]] == MAINTENANCE


def test_the_inputs_of_the_released_credential_types_stay():
    """AWX refuses to change them once a credential has the type, and the set-up would fail there."""
    assert CREDENTIAL_TYPES["metalpool BMC"]["inputs"] == {
        "fields": [
            {"id": "username", "label": "Username", "type": "string"},
            {"id": "password", "label": "Password", "type": "string", "secret": True},
        ],
        "required": ["username", "password"],
    }
    assert CREDENTIAL_TYPES["metalpool BMC CA"]["inputs"] == {
        "fields": [
            {"id": "certificates", "label": "CA certificates in PEM format", "type": "string", "multiline": True}
        ],
        "required": ["certificates"],
    }


@pytest.mark.parametrize("question", QUESTIONS.values(), ids=QUESTIONS)
def test_a_question_sets_a_documented_variable_to_text(question):
    described = documentation().get(question["variable"])
    assert described, "no role or page describes this variable"
    assert isinstance(question["question_name"], str)
    assert question["type"] == ("multiplechoice" if "choices" in question else "text")
    if "choices" in question and question["choices"] != ["true", "false"]:
        assert question["choices"]
        assert [choice for choice in question["choices"] if f"V({choice})" not in described] == []


def test_an_unanswered_question_leaves_the_inventory_in_charge():
    assert QUESTIONS
    assert [name for name, question in QUESTIONS.items() if "default" in question or question["required"]] == []
