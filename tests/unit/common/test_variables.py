"""A variable is declared once, and what is drawn from that agrees with it."""

from dataclasses import dataclass

from plugins.module_utils._common import values
from plugins.module_utils._common.errors import Problems
from plugins.module_utils._common.variables import Variables, declared, specs_of, variable
from tests.docs.declared import variables_of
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
