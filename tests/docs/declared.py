"""Writes the roles' options, and the facts that bmc_facts returns, from their declarations in plugins/."""

import importlib
import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass

import yaml

from plugins.module_utils._bmc.facts import Facts, facts_in
from plugins.module_utils._common import values
from plugins.module_utils._common.variables import declared
from plugins.plugin_utils._fleet import PER_HOST
from tests.lab.binaries import ROOT

MARKER = "# `make docs` writes the rest, from the declarations in plugins/.\n"
# Ansible's own check of a role's arguments refuses empty text for these, which is how AWX sends no answer.
LEFT_TO_US = {"bool": "True or false.", "int": "A whole number.", "float": "A number.", "dict": "A mapping."}
_ACTION_OF = {"nodes": "fleet"}
_TYPES = {str: "str", int: "int", bool: "bool"}


def variables_of(role):
    """Empty for a role that is YAML alone."""
    action = _ACTION_OF.get(role, role)
    if not (ROOT / "plugins/action" / f"{action}.py").exists():
        return []
    found = declared(*getattr(importlib.import_module(f"plugins.action.{action}").ActionModule, "VARIABLES", ()))
    return sorted(found, key=lambda each: (not each.name.startswith(role), each.name.partition("_")[0]))


def described(variable):
    """As an option of a module would be, with its true type."""
    notes = ["In seconds, or as a time such as V(10m)."] * (variable.parse is values.seconds)
    notes += ["It may differ between hosts."] * (variable in declared(*PER_HOST))
    return variable.spec | {"description": " ".join([variable.description, *notes])}


def role_option(variable):
    """Ansible checks it for the first host only, and before we do. So it must let through all that we accept."""
    spec = described(variable)
    words, option = [spec["description"]], {"type": "raw" if spec["type"] in LEFT_TO_US else spec["type"]}
    if "choices" in spec:
        words.append(
            f"{'Some' if spec['type'] == 'list' else 'One'} of {', '.join(map('V({})'.format, spec['choices']))}."
        )
    if spec["type"] in LEFT_TO_US:
        words.append(LEFT_TO_US[spec["type"]])
    if "default" in spec and spec["type"] == "list":  # With a default, Ansible would refuse null.
        words.append(f"By default, C({', '.join(spec['default'])}).")
    elif "default" in spec:
        option["default"] = spec["default"]
    return {"description": " ".join(words), **option}


def _role_spec(variables):
    # Ansible quotes the source of an option that it cannot template, so a secret is no option.
    notes = [
        f"C({each}) can hold a secret, and so is not among the options. {described(each)['description']}"
        for each in variables
        if each.secret
    ]
    return {"notes": notes, "options": {each.name: role_option(each) for each in variables if not each.secret}}


def _returned(group):
    def entry(fact):
        kind, choices = _TYPES.get(fact.kind, "dict"), {"choices": list(fact.choices)} if fact.choices else {}
        if is_dataclass(fact.unknown):
            return {"type": "dict", "contains": _returned(fact.kind)}
        if isinstance(fact.unknown, Mapping):
            return {"type": "dict", "sample": dict.fromkeys(fact.unknown, fact.choices[0])}
        if is_dataclass(fact.kind):
            return {"type": "list", "elements": kind, "sample": [{each.name: "..." for each in fields(fact.kind)}]}
        return {"type": "list", "elements": kind} if fact.is_list else {"type": kind, **choices}

    return {name: {"description": fact.description, **entry(fact)} for name, fact in facts_in(group).items()}


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow=False, indentless=False):
        return super().increase_indent(flow, indentless=False)


def _after_marker(text, content, flow=False):
    head = text[: text.index(MARKER) + len(MARKER)]
    indent = head[: -len(MARKER)].rpartition("\n")[2]
    plain = json.loads(json.dumps(content))  # So that no two values are one, which YAML would write as an alias.
    lines = yaml.dump(plain, Dumper=_Dumper, sort_keys=False, default_flow_style=flow, width=92, allow_unicode=True)
    return head + "".join(indent + line for line in lines.splitlines(keepends=True))


def files():
    """Each file's path, and what it should hold."""
    wanted = {}
    for path in ROOT.glob("roles/*/meta/argument_specs.yml"):
        if variables := variables_of(path.parts[-3]):
            wanted[path] = _after_marker(path.read_text(), _role_spec(variables))
    module = ROOT / "plugins/modules/bmc_facts.py"
    text = module.read_text()
    return wanted | {
        module: _after_marker(text, _returned(Facts), flow=None) + text[text.index('"""', text.index(MARKER)) :]
    }
