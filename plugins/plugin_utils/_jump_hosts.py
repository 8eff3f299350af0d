"""Runs a module on another host of the inventory, from within a task that itself connects to nothing."""

from __future__ import annotations

import contextvars
import os
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import closing
from typing import Any

from ansible import constants
from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.playbook.play_context import PlayContext
from ansible.playbook.task import Task
from ansible.plugins.action import ActionBase
from ansible.plugins.loader import action_loader, connection_loader

from ..module_utils._bmc.routes import JumpHostError
from ..module_utils._common.text import printable
from ._inventory import plain

# The arguments then travel on standard input, so no password touches the jump host's disk. The module also gets no
# terminal to be hung up on, so it closes its sessions even if the run is cancelled.
_PIPELINING = dict.fromkeys(("ansible_pipelining", "ansible_ssh_pipelining"), True)
# Ansible masks passwords in the system log by searching for them, which misses one with a backslash or a quote.
_NO_SYSLOG = {"ansible_no_target_syslog": True}
_MAX_QUOTED = 300


class JumpHosts:
    """Each call is a task of its own, which inherits no `environment`, `module_defaults` or `become` from the play."""

    def __init__(self, action: ActionBase) -> None:
        self._action = action

    def start_module(self, host: str, module: str, arguments: dict[str, Any]) -> Future[Mapping[str, Any]]:
        outcome: Future[Mapping[str, Any]] = Future()
        try:
            variables = self._variables(host)
            runner = self._runner(variables, f"metalpool.k8s.{module}")
        except AnsibleError as error:
            outcome.set_exception(JumpHostError(f"has connection settings that cannot be used: {_quoted(error)}."))
            return outcome

        def run() -> None:
            try:
                outcome.set_result(_execute(runner, arguments, variables))
            except JumpHostError as error:
                outcome.set_exception(error)
            finally:
                if not outcome.done():
                    outcome.set_exception(JumpHostError("was not asked, through a bug in metalpool.k8s: report it."))

        # A daemon, so that a jump host that hangs can be left behind. Ansible keeps a task's state in the context.
        threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
        return outcome

    def _variables(self, name: str) -> dict[str, Any]:
        """The play's variables are there for templates to refer to, but only the host's own say how to connect."""
        manager = self._action._task.get_variable_manager()
        host = manager._inventory.get_host(name)
        in_play = manager.get_vars(play=self._action._task.get_play(), host=host)
        helpers = {key: value for key, value in in_play.items() if not key.startswith("ansible_")}
        variables: dict[str, Any] = helpers | manager.get_vars(host=host) | _PIPELINING | _NO_SYSLOG
        variables["ansible_facts"] = dict(variables.get("ansible_facts", {}))  # Interpreter discovery writes here.
        return variables

    def _runner(self, variables: dict[str, Any], module: str) -> ActionBase:
        """What Ansible's task executor would set up, given a task on this host."""
        templar = self._action._templar.copy_with_new_env(available_variables=variables)
        task = Task()
        task.action = module
        context = PlayContext(passwords={"conn_pass": self._asked_password()})
        context = context.set_task_and_variable_override(task, variables, templar._engine)
        context.post_validate(templar._engine)
        context.remote_addr = context.remote_addr or variables["inventory_hostname"]

        connection = connection_loader.get(
            context.connection, context, task_uuid=task._uuid, ansible_playbook_pid=str(os.getppid())
        )
        if connection is None:
            raise AnsibleError(f"there is no connection plugin {context.connection}")
        keywords = task.dump_attrs() | {"timeout": context.timeout, "password": context.password or None}
        del keywords["retries"]  # A task's retries are not a connection's.
        for plugin, kind in ((connection, "connection"), (connection._shell, "shell")):
            names = constants.config.get_plugin_vars(kind, plugin._load_name)
            options = {name: templar.template(variables[name]) for name in names if name in variables}
            plugin.set_options(task_keys=keywords, var_options=options)

        runner: ActionBase = action_loader.get(
            "ansible.builtin.normal",
            task=task,
            connection=connection,
            play_context=context,
            loader=self._action._loader,
            templar=templar,
            shared_loader_obj=self._action._shared_loader_obj,
        )
        return runner

    def _asked_password(self) -> str:
        """That of --ask-pass, unless the play's first host has put its own in its place."""
        first_host = self._action._templar.available_variables
        replaced = any(name in first_host for name in constants.MAGIC_VARIABLE_MAPPING["password"])
        return "" if replaced else self._action._play_context.password


def _execute(runner: ActionBase, arguments: dict[str, Any], variables: dict[str, Any]) -> dict[str, Any]:
    try:
        with closing(runner._connection):
            try:
                result = runner._execute_module(runner._task.action, arguments, task_vars=variables)
            finally:
                runner.cleanup(force=True)
    except AnsibleConnectionFailure as error:
        raise JumpHostError(f"cannot be reached: {_quoted(error)}. Check that Ansible can log in to it.") from None
    except (AnsibleError, OSError) as error:
        raise JumpHostError(f"cannot be used: {_quoted(error)}. Check its connection settings.") from None
    if result.get("failed") or "servers" not in result:
        cause = _quoted(result.get("module_stderr") or result.get("msg") or "it gave no reason")
        remedy = "It needs Python 3.11 or later: name one in its ansible_python_interpreter."
        raise JumpHostError(f"could not run {runner._task.action}: {cause}. {remedy}")
    return {key: plain(result[key]) for key in ("servers", "errors")}


def _quoted(cause: object) -> str:
    """The last line, leaving out those that ssh adds at -vvvv."""
    lines = [line.strip() for line in str(cause).splitlines() if line.strip() and not line.startswith("debug")]
    return printable(lines[-1] if lines else "")[:_MAX_QUOTED].rstrip(".")
