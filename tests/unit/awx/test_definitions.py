import pytest
import yaml

from tests.lab.binaries import ROOT
from tests.unit.awx.definitions import AWX, TEMPLATES, WORKFLOW, playbook_of

QUESTIONS = {
    question["variable"]: question for each in (*TEMPLATES.values(), WORKFLOW) for question in each.get("survey", ())
}


def documentation():
    """What the roles say of each variable. The playbook explain has no role, so its action's page stands in."""
    described = dict.fromkeys(("explain_pod", "explain_namespace"), (ROOT / "plugins/modules/explain.py").read_text())
    for path in ROOT.glob("roles/*/meta/argument_specs.yml"):
        options = yaml.safe_load(path.read_text())["argument_specs"]["main"]["options"]
        described |= {name: f"{name} {option}" for name, option in options.items()}
    return described


def test_every_playbook_has_a_template_that_runs_it():
    wrappers = {playbook_of(template) for template in TEMPLATES.values()}
    assert wrappers == {str(path.relative_to(ROOT)) for path in AWX.glob("playbooks/*")}
    imported = {yaml.safe_load((ROOT / path).read_text())[0]["ansible.builtin.import_playbook"] for path in wrappers}
    assert imported == {f"metalpool.k8s.{path.stem}" for path in ROOT.glob("playbooks/*.yml")}


@pytest.mark.parametrize("variable", QUESTIONS)
def test_a_question_sets_a_documented_variable_to_text(variable):
    question, described = QUESTIONS[variable], documentation()[variable]
    assert variable in described
    assert isinstance(question["question_name"], str)
    assert question["type"] == ("multiplechoice" if "choices" in question else "text")
    choices = question.get("choices", [])
    assert choices == ["true", "false"] or all(f"V({choice})" in described for choice in choices)


def test_an_unanswered_question_leaves_the_inventory_in_charge():
    assert [name for name, question in QUESTIONS.items() if "default" in question or question["required"]] == []
