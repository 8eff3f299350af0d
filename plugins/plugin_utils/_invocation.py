"""Finds out how this run was started, so that a suggested command can be started the same way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from ansible import constants, context
from ansible.parsing.splitter import parse_kv

from ..module_utils._common.commands import Invocation, Withheld
from ..module_utils._common.hiding import Secrets
from ..module_utils._common.variables import Variable

_ROLES = Path(__file__).parents[2] / "roles"
# Each with the setting that gives its default, which the next run will find by itself.
_OPTIONS = (
    ("-i", "inventory", "DEFAULT_HOST_LIST"),
    ("--vault-id", "vault_ids", None),
    ("--vault-password-file", "vault_password_files", None),
    ("--ask-vault-pass", "ask_vault_pass", "DEFAULT_ASK_VAULT_PASS"),
)
_SSH_OPTIONS = (
    ("-u", "remote_user", "DEFAULT_REMOTE_USER"),
    ("--private-key", "private_key_file", "DEFAULT_PRIVATE_KEY_FILE"),
    ("--ask-pass", "ask_pass", "DEFAULT_ASK_PASS"),
)


def invocation(task_vars: Mapping[str, Any], ours: Iterable[Variable]) -> Invocation:
    given = context.CLIARGS
    extra = [str(each) for each in given.get("extra_vars") or () if each]
    files = [word for each in extra if each.startswith("@") for word in ("-e", f"@{short_path(each[1:])}")]
    inline = {name: value for each in extra if not each.startswith("@") for name, value in _parsed(each).items()}
    harmless = {each.name for each in ours if not each.secret}
    template, workflow = task_vars.get("awx_job_template_name"), task_vars.get("awx_workflow_job_name")
    return Invocation(
        playbooks=tuple(map(str, given["args"])) if isinstance(given.get("args"), tuple) else Invocation.playbooks,
        options=(*_options(given, _OPTIONS), *files),
        ssh_options=tuple(_options(given, _SSH_OPTIONS)),
        variables={name: _shown(name, value, harmless) for name, value in inline.items()},
        limit=str(task_vars.get("ansible_limit") or ""),
        tags=tuple(sorted(str(tag) for tag in task_vars.get("ansible_run_tags") or () if tag != "all")),
        skip_tags=tuple(sorted(map(str, task_vars.get("ansible_skip_tags") or ()))),
        check=bool(given.get("check")),
        awx_template=None if template is None else str(template),
        awx_workflow=None if workflow is None else str(workflow),
    )


def _options(given: Mapping[str, Any], options: Iterable[tuple[str, str, str | None]]) -> Iterator[str]:
    for flag, name, setting in options:
        value = given.get(name)
        value = list(value) if isinstance(value, tuple) else value
        if not value or (setting and value == constants.config.get_config_value(setting)):
            continue
        for each in value if isinstance(value, list) else [value]:
            yield from [flag] if each is True else [flag, short_path(str(each))]


def short_path(path: str) -> str:
    """Ansible has made most paths absolute."""
    return path.removeprefix(f"{Path.cwd()}/")


def _parsed(text: str) -> dict[str, object]:
    if text[0] not in "[{":
        return {str(name): str(value) for name, value in parse_kv(text).items()}
    try:
        return dict(yaml.safe_load(text))
    except yaml.YAMLError:  # It has one of Ansible's tags, such as !vault.
        return dict.fromkeys(yaml.load(text, yaml.BaseLoader), Withheld(is_text=False))


def _shown(name: str, value: object, harmless: set[str]) -> object:
    """Only what is known to be no secret, since a variable of the user's own may hold anything."""
    if isinstance(value, Withheld | bool):
        return value
    names_a_context = name == "metalpool_cluster" and isinstance(value, dict) and _only_names_a_context(value)
    known = names_a_context or name in harmless or name in _public_names()
    return value if known and Secrets([value]).hide(value) == value else Withheld(isinstance(value, str))


def _only_names_a_context(cluster: Mapping[str, object]) -> bool:
    return all(key in ("kubeconfig", "context") and isinstance(value, str) for key, value in cluster.items())


@cache
def _public_names() -> frozenset[str]:
    """The roles' documented options, which leave out the secret ones."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    specs = (yaml.load(path.read_text(), loader) for path in _ROLES.glob("*/meta/argument_specs.yml"))
    names = (name for spec in specs for name in spec["argument_specs"]["main"]["options"])
    return frozenset({*names, "ansible_python_interpreter"})
