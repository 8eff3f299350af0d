"""A variable is declared once, and what is drawn from that agrees with it."""

import json
from dataclasses import dataclass

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from plugins.module_utils._common import values
from plugins.module_utils._common.errors import Problems
from plugins.module_utils._common.variables import Variables, declared, specs_of, variable
from tests.docs.declared import LEFT_TO_US, variables_of
from tests.lab.binaries import ROOT

ROLES = [path.name for path in (ROOT / "roles").iterdir() if variables_of(path.name)]


@dataclass(frozen=True)
class Example:
    wait: int = variable("example_wait", values.seconds, "2m", "")
    names: tuple = variable("example_names", lambda value: tuple(values.names(value)), [], "")
    token: str = variable("example_token", values.text, None, "", secret=True)


def test_one_declaration_gives_the_default_the_value_and_the_option():
    variables = Variables({"example_wait": "", "example_names": "a, b", "example_token": "s3cret"}, Problems())
    loaded = variables.load(Example, {"names": sorted})
    assert (loaded.wait, loaded.names, Example().wait, "s3cret" in repr(loaded)) == (120, ["a", "b"], 120, False)
    assert specs_of(declared(Example))["wait"] == {"type": "str", "default": "2m", "no_log": False}


def test_a_wrong_value_is_noted_and_the_default_stands_in():
    variables = Variables({"example_wait": "soon", "example_names": {}}, Problems())
    assert variables.load(Example) == Example()
    assert [problem.variable for problem in variables.problems.found] == ["example_wait", "example_names"]


def test_no_name_is_declared_twice():
    found = {each for role in (*ROLES, "explain") for each in variables_of(role)}
    assert len({each.name for each in found}) == len(found) > 100


def refusals(options, given):
    return ArgumentSpecValidator(options).validate(given, validate_role_argument_spec=True).error_messages


@pytest.mark.parametrize("role", ROLES)
def test_ansibles_own_check_lets_through_every_form_that_we_accept(role):
    options = yaml.safe_load((ROOT / f"roles/{role}/meta/argument_specs.yml").read_text())["argument_specs"]["main"][
        "options"
    ]
    native = {"str": 30, "path": "~/x", "list": [{"name": "a"}, "b"], "bool": True, "int": 3, "float": 1.5, "dict": {}}
    typical = {each.name: native[each.spec["type"]] for each in variables_of(role) if not each.secret}
    assert typical.keys() == options.keys()
    for given in (
        typical,
        {name: json.dumps(each) for name, each in typical.items()},
        *(dict.fromkeys(typical, blank) for blank in ("", None)),
    ):
        assert refusals(options, given) == []


@pytest.mark.parametrize("kind", LEFT_TO_US)
def test_a_type_is_raw_only_because_ansible_would_refuse_an_empty_answer(kind):
    assert refusals({"x": {"type": kind}}, {"x": ""}) != []
