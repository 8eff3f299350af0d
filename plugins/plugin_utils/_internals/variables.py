"""What Ansible knows about variables, but has no public call for."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from ansible import constants
from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.utils.display import Display

from ...module_utils._common.errors import MetalpoolError

if TYPE_CHECKING:
    from ansible.playbook.task import Task

# How the use of a private name ends, once Ansible has dropped or changed it.
GONE = (AttributeError, ImportError, TypeError)
WORKING = "ansible-core 2.19 to 2.22"


def origin_of(value: object) -> tuple[str, int, int] | None:
    """The file, line and column that a value was read from."""
    path, line, column = rough_origin_of(value) or ("", None, None)
    return (path, line, column) if line and column else None


def rough_origin_of(value: object) -> tuple[str, int | None, int | None] | None:
    """Also from a format that keeps no column, such as INI, or no line."""
    try:
        from ansible._internal._datatag._tags import Origin

        tag = Origin.get_tag(value)
        return (tag.path, tag.line_num, tag.col_num) if tag and tag.path else None
    except GONE:
        Display().warning(  # Ansible shows it only once.
            "This ansible-core does not tell where a value was written, so one that YAML has changed, "
            f"such as 010 into 8, goes unnoticed. Put such values in quotes, or use {WORKING}."
        )
        return None


def task_variables(task: Task, host: Host) -> dict[str, Any]:
    """What the task would get on that host, apart from the lists of the play's hosts."""
    _pass_over_empty_facts()
    manager, scope = task.get_variable_manager(), {"play": task.get_play(), "host": host, "task": task}
    try:  # Only for speed: unless told the play's hosts, the manager lists them again for every host.
        found: dict[str, Any] = manager.get_vars(**scope, _hosts=[host.name], _hosts_all=[host.name])
    except TypeError:
        found = manager.get_vars(**scope)
    return found


@cache
def _pass_over_empty_facts() -> None:
    """Only for speed: to clean a host's facts, even none, the manager searches the disk. That is half of its time."""
    with suppress(KeyError, *GONE):
        from ansible.vars import manager

        clean = vars(manager)["clean_facts"]
        vars(manager)["clean_facts"] = lambda facts: clean(facts) if facts else {}


def find_host(task: Task, task_vars: Mapping[str, Any], name: str) -> Host:
    """Failing the inventory's own, one made from `hostvars`, over which the manager lays the play's variables."""
    with suppress(*GONE):
        host: Host = task.get_variable_manager()._inventory.get_host(name)
        return host
    if constants.config.get_config_value("PLAYBOOK_VARS_ROOT") != "top":  # `hostvars` ignores it.
        remedy = "Leave playbook_vars_root at top, or use"
    elif "{" in str(task.get_play().get_vars_files()):  # The name would see set_fact's values, which it must not.
        remedy = "Name the play's vars_files without templates, or use"
    else:
        with suppress(*GONE):
            host = Host(name)
            host.vars = task_vars["hostvars"].raw_get(name)
            host.groups = [Group(group) for group in host.vars["group_names"]]
            return host
        remedy = "Use"
    raise MetalpoolError(f"This ansible-core does not give the hosts' variables in this play. {remedy} {WORKING}.")
