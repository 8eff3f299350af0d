"""Does the task executor's work for another host, since an action has no public way to open a second connection."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.playbook.task import Task
from ansible.plugins.action import ActionBase
from ansible.plugins.loader import action_loader, connection_loader

RunModule = Callable[[dict[str, Any]], Mapping[str, Any]]


def module_runner(action: ActionBase, module: str, variables: dict[str, Any]) -> RunModule:
    """Sets up a task on the host that has these variables. What it returns may be called once, from any thread."""
    from ansible.playbook.play_context import PlayContext  # Here, so that other hosts can do without it.

    templar = action._templar.copy_with_new_env(available_variables=variables)
    task = Task()
    task.action = module
    task.check_mode = action._task.check_mode
    # The password is that of --ask-pass, unless the play's first host has put its own in its place.
    replaced = any(name in action._templar.available_variables for name in constants.MAGIC_VARIABLE_MAPPING["password"])
    context = PlayContext(passwords={"conn_pass": "" if replaced else action._play_context.password})
    context = context.set_task_and_variable_override(task, variables, templar._engine)
    context.post_validate(templar._engine)
    context.remote_addr = context.remote_addr or variables["inventory_hostname"]

    connection = connection_loader.get(
        context.connection, context, task_uuid=task._uuid, ansible_playbook_pid=str(os.getppid())
    )
    if connection is None:
        raise AnsibleError(f"there is no connection plugin {context.connection}")
    keywords = task.dump_attrs() | {"timeout": context.timeout, "password": context.password or None}
    keywords.pop("retries", None)  # A task's retries are not a connection's.
    for plugin, kind in ((connection, "connection"), (connection._shell, "shell")):
        names = constants.config.get_plugin_vars(kind, plugin._load_name)
        options = {name: templar.template(variables[name]) for name in names if name in variables}
        plugin.set_options(task_keys=keywords, var_options=options)

    runner: ActionBase = action_loader.get(
        "ansible.builtin.normal",
        task=task,
        connection=connection,
        play_context=context,
        loader=action._loader,
        templar=templar,
        shared_loader_obj=action._shared_loader_obj,
    )

    def run(arguments: dict[str, Any]) -> Mapping[str, Any]:
        with closing(connection):
            try:
                return dict(runner._execute_module(module, arguments, task_vars=variables))
            finally:
                runner.cleanup(force=True)

    return run


def identity_of(task: Task) -> str:
    """The same for each host that runs the task. Its place in a file is too, but a role used twice shares that."""
    return str(getattr(task, "_uuid", None) or task.get_path())
