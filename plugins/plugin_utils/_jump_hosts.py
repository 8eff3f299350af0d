"""Runs a module on another host of the inventory, from within a task that itself connects to nothing."""

from __future__ import annotations

import contextvars
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.plugins.action import ActionBase

from ..module_utils._bmc.routes import JumpHostError
from ..module_utils._common.text import printable
from ._evaluation import plain
from ._internals.executor import RunModule, module_runner
from ._internals.variables import GONE, WORKING, find_host

# The arguments then travel on standard input, so no password touches the jump host's disk. The module also gets no
# terminal to be hung up on, so it closes its sessions even if the run is cancelled.
_PIPELINING = dict.fromkeys(("ansible_pipelining", "ansible_ssh_pipelining"), True)
# Ansible masks passwords in the system log by searching for them, which misses one with a backslash or a quote.
_NO_SYSLOG = {"ansible_no_target_syslog": True}
_MAX_QUOTED = 300
_RESULTS = ("servers", "errors", "changed", "machine", "bios", "diff", "kind", "msg", "failed")


class JumpHosts:
    """Each call is a task of its own, which inherits no `environment`, `module_defaults` or `become` from the play."""

    def __init__(self, action: ActionBase) -> None:
        self._action = action

    def start_module(self, host: str, module: str, arguments: dict[str, Any]) -> Future[Mapping[str, Any]]:
        outcome: Future[Mapping[str, Any]] = Future()
        module = f"metalpool.k8s.{module}"
        try:
            runner = module_runner(self._action, module, self._variables(host))
        except AnsibleError as error:
            outcome.set_exception(JumpHostError(f"has connection settings that cannot be used: {_quoted(error)}."))
        except GONE as error:
            outcome.set_exception(_unsupported(error))
        if outcome.done():
            return outcome

        def run() -> None:
            try:
                outcome.set_result(_execute(runner, module, arguments))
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
        task = self._action._task
        manager, host = task.get_variable_manager(), find_host(task, self._action._templar.available_variables, name)
        in_play = manager.get_vars(play=task.get_play(), host=host)
        helpers = {key: value for key, value in in_play.items() if not key.startswith("ansible_")}
        variables: dict[str, Any] = helpers | manager.get_vars(host=host) | _PIPELINING | _NO_SYSLOG
        variables["ansible_facts"] = dict(variables.get("ansible_facts", {}))  # Interpreter discovery writes here.
        return variables


def _execute(runner: RunModule, module: str, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        result = runner(arguments)
    except AnsibleConnectionFailure as error:
        raise JumpHostError(f"cannot be reached: {_quoted(error)}. Check that Ansible can log in to it.") from None
    except (AnsibleError, OSError) as error:
        raise JumpHostError(f"cannot be used: {_quoted(error)}. Check its connection settings.") from None
    except GONE as error:
        raise _unsupported(error) from None
    if result.keys().isdisjoint(("servers", "machine", "kind")):  # With a kind, it is the BMC that has failed.
        cause = _quoted(result.get("module_stderr") or result.get("msg") or "it gave no reason")
        remedy = "It needs Python 3.11 or later: name one in its ansible_python_interpreter."
        raise JumpHostError(f"could not run {module}: {cause}. {remedy}")
    return {key: plain(result[key]) for key in _RESULTS if key in result}


def _unsupported(error: Exception) -> JumpHostError:
    return JumpHostError(f"cannot be used by this ansible-core: {_quoted(error)}. Use bmc_proxy instead, or {WORKING}.")


def _quoted(cause: object) -> str:
    """The last line, leaving out those that ssh adds at -vvvv."""
    lines = [line.strip() for line in str(cause).splitlines() if line.strip() and not line.startswith("debug")]
    return printable(lines[-1] if lines else "")[:_MAX_QUOTED].rstrip(".")
