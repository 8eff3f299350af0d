"""Writes the roles' options, and the facts that bmc_facts returns, from their declarations in plugins/."""

import importlib
import json
import textwrap
from collections.abc import Mapping
from dataclasses import asdict, is_dataclass

import yaml

from plugins.module_utils._bmc.facts import Facts, facts_in
from plugins.module_utils._bmc.settings import AdminLogin
from plugins.module_utils._bmc.verdicts.health import HealthFinding
from plugins.module_utils._bmc.verdicts.security import SecurityFinding
from plugins.module_utils._common.variables import declared, names_of
from plugins.module_utils._maintenance.settings import Terms
from plugins.plugin_utils._docs import description_of
from plugins.plugin_utils._fleet import PER_HOST
from tests.lab.binaries import ROOT

MARKER = "# `make docs` writes the rest, from the declarations in plugins/.\n"
_AT_RUN_TIME = """\
---
# Written by `make docs`. A run takes this file in place of argument_specs.yml, so that Ansible checks only the names of
# the role's parameters. It would refuse AWX's empty answers, look at one host only, and quote a secret that it cannot
# template. The action checks the values.
"""
_ACTION_OF = {"nodes": "fleet"}
_TYPES = {str: "str", int: "int", bool: "bool"}
_SAMPLES = {
    HealthFinding: HealthFinding(
        *(
            "power",
            "Critical",
            "power supply in bay 2",
            "power Critical: power supply in bay 2 (spare part 866793-001)",
        ),
        *("bay 2", "865438-B21", None, "866793-001", "5WBYE0EXAMPLE"),
    ),
    SecurityFinding: SecurityFinding(
        "SecureBootStatus", "Disabled", "Enabled", "SecureBootStatus is Disabled, wanted Enabled"
    ),
}


def variables_of(role):
    """Empty for a role that is YAML alone."""
    action = _ACTION_OF.get(role, role)
    if not (ROOT / "plugins/action" / f"{action}.py").exists():
        return []
    found = declared(*getattr(importlib.import_module(f"plugins.action.{action}").ActionModule, "VARIABLES", ()))
    return sorted(found, key=lambda each: (not each.name.startswith(role), each.name.partition("_")[0]))


def all_variables():
    """Those of every action, by name."""
    return {each.name: each for path in (ROOT / "plugins/action").glob("*.py") for each in variables_of(path.stem)}


def described(variable):
    """As an option of a module would be, with its true type."""
    notes = ["It may differ between hosts."] * (variable in declared(*PER_HOST, AdminLogin, Terms))
    return variable.spec | {"description": " ".join([description_of(variable), *notes])}


def _role_files(path, variables):
    """No secret is an option, so that none is quoted even by an Ansible that reads the other file."""
    secrets = [f"C({each}) - {described(each)['description']}" for each in variables if each.secret]
    options = {each.name: described(each) for each in variables if not each.secret}
    text = (
        path.read_text().partition(MARKER)[0] + MARKER + _yaml(secrets, " " * 6) + _yaml({"options": options}, " " * 4)
    )
    # Ansible takes an alias for a parameter, but looks up no variable of that name.
    names = {"metalpool_parameters": {"type": "raw", "aliases": names_of(*variables)}}
    entry_points = {name: {"options": names} for name in yaml.safe_load(text)["argument_specs"]}
    return {path: text, path.with_suffix(""): _AT_RUN_TIME + _yaml({"argument_specs": entry_points}, "", None)}


def _returned(group):
    def entry(fact):
        kind, choices = _TYPES.get(fact.kind, "dict"), {"choices": list(fact.choices)} if fact.choices else {}
        if is_dataclass(fact.unknown):
            return {"type": "dict", "contains": _returned(fact.kind)}
        if isinstance(fact.unknown, Mapping):
            return {"type": "dict", "sample": dict.fromkeys(fact.unknown, fact.choices[0])}
        if is_dataclass(fact.kind):
            return {"type": "list", "elements": kind, "sample": [asdict(_SAMPLES[fact.kind])]}
        return {"type": "list", "elements": kind} if fact.is_list else {"type": kind, **choices}

    return {name: {"description": fact.description, **entry(fact)} for name, fact in facts_in(group).items()}


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow=False, indentless=False):
        return super().increase_indent(flow, indentless=False)


def _yaml(content, indent, flow=False):
    plain = json.loads(json.dumps(content))  # So that no two values are one, which YAML would write as an alias.
    lines = yaml.dump(plain, Dumper=_Dumper, sort_keys=False, default_flow_style=flow, width=92, allow_unicode=True)
    return textwrap.indent(lines, indent)


def files():
    """Each file's path, and what it should hold."""
    module = ROOT / "plugins/modules/bmc_facts.py"
    head, _, rest = module.read_text().partition(MARKER)
    wanted = {module: head + MARKER + _yaml(_returned(Facts), " " * 8, None) + rest[rest.index('"""') :]}
    for path in ROOT.glob("roles/*/meta/argument_specs.yml"):
        if variables := variables_of(path.parts[-3]):
            wanted |= _role_files(path, variables)
    return wanted
