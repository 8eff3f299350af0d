"""Our table of options, beside the list that was taken from the operator's source."""

import re

import pytest

from plugins.module_utils._apps.flink.catalogue import (
    BLUE_GREEN,
    JOB,
    NEWEST,
    OLDEST,
    OPERATOR,
    OPTIONS,
    find_option,
    series_of,
)
from plugins.module_utils._apps.flink.kinds import parse
from tests.lab.shared import load_shared

SCOPES = {"dynamic": JOB, "system": OPERATOR, "bluegreen": BLUE_GREEN}
KINDS = {
    "Boolean": "boolean",
    "Double": "number",
    "Duration": "duration",
    "Integer": "integer",
    "List<String>": "text",
    "Map": "map",
    "String": "text",
}


@pytest.fixture
def real():
    return load_shared("charts/flink-options.json")


def filled(key):
    return re.sub(r"<[^>]*>", "any", key)


def scope_of(option):
    return OPERATOR if option.get("effective_scope") == "operator" else SCOPES[option["scope"]]


def kind_of(option):
    if option.get("format") == "duration or Quartz cron":
        return "schedule"
    return "|".join(option["values"]) if option["type"] == "Enum" else KINDS[option["type"]]


def test_we_list_the_operators_options_and_no_other(real):
    assert OPTIONS.keys() == {each["key"] for each in real["options"] if "<" not in each["key"]}


def test_each_option_has_its_scope_and_its_kind(real):
    ours = {each["key"]: find_option(filled(each["key"])) for each in real["options"]}
    assert {key: (option.scope, option.kind) for key, option in ours.items()} == {
        each["key"]: (scope_of(each), kind_of(each)) for each in real["options"]
    }


def test_each_option_is_taken_in_exactly_the_releases_that_have_it(real):
    """The list gives no releases for the blue-green options."""
    dated = {
        filled(each["key"]): {*map(series_of, each["in_releases"])}
        for each in real["options"]
        if each["scope"] != "bluegreen"
    }
    releases = set().union(*dated.values())
    assert (min(releases), max(releases), series_of(real["version"])) == (OLDEST, NEWEST, NEWEST)
    assert {key: {each for each in releases if each >= find_option(key).since} for key in dated} == dated


def test_an_old_name_stands_for_its_option(real):
    renamed = {old: each["key"] for each in real["options"] for old in each.get("deprecated_keys", ())}
    assert renamed
    assert {old: find_option(old) for old in renamed} == {old: OPTIONS[new] for old, new in renamed.items()}


def test_any_name_is_possible_under_an_open_prefix(real):
    assert real["open_prefixes"]
    assert [prefix for prefix in real["open_prefixes"] if not find_option(f"{filled(prefix)}any")] == []


def test_each_default_is_a_value_that_we_accept(real):
    # Flink prints a negative duration for `off`, but does not parse one.
    defaults = {each["key"]: each["default"] for each in real["options"] if each["default"] not in (None, "-1 min")}
    assert defaults
    for key, text in defaults.items():
        parse(OPTIONS[key].kind, text)
