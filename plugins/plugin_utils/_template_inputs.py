"""Finds the variables on which a value's templates depend, where reading them is enough to tell."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from jinja2 import Environment, TemplateSyntaxError, nodes

# Ansible copies a host's facts each time that it is asked for its variables. They are too large to hold on to.
FACTS = "ansible_facts"
_JINJA = Environment()
# A lookup or an included file can read any variable, and so can a filter that is not known here.
_OPAQUE = (nodes.Call, nodes.Include, nodes.Import, nodes.FromImport, nodes.Extends)
_ANSIBLES = {"bool", "combine", "dict2items", "flatten", "items2dict", "mandatory", "regex_replace", "split", "ternary"}
# `map` takes the name of any other filter.
_REPEATABLE = {*_JINJA.filters, *_JINJA.tests, *_ANSIBLES} - {"map", "random"}
_OWN_SYNTAX = "#jinja2:"


def names_read(value: object) -> frozenset[str] | None:
    """None unless the same values of these variables are sure to give the same result."""
    if isinstance(value, str):
        return _names_in(str.__str__(value)) if may_be_template(value) else frozenset()
    if isinstance(value, dict | list):
        found: set[str] = set()
        for item in value.values() if isinstance(value, Mapping) else value:
            if (names := names_read(item)) is None:
                return None
            found |= names
        return frozenset(found)
    return frozenset() if value is None or isinstance(value, int | float) else None


def may_be_template(text: str) -> bool:
    return "{{" in text or "{%" in text or "{#" in text or text.startswith(_OWN_SYNTAX)


@cache
def _names_in(text: str) -> frozenset[str] | None:
    try:
        tree = _JINJA.parse(text)
    except (TemplateSyntaxError, RecursionError):
        return None
    applied = {each.name for each in (*tree.find_all(nodes.Filter), *tree.find_all(nodes.Test))}
    if text.startswith(_OWN_SYNTAX) or any(map(tree.find, _OPAQUE)) or not applied <= _REPEATABLE:
        return None
    names = frozenset(each.name for each in tree.find_all(nodes.Name))
    return None if FACTS in names else names
