"""The action behind the modules that change a server. Without an address, that is the task's own host."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import Any, ClassVar

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.utils.display import Display

from ..module_utils._bmc.control.module import arguments_of
from ..module_utils._bmc.control.remote import RemoteControl
from ..module_utils._bmc.control.tasks import ControlTask
from ..module_utils._bmc.routes import read_routed
from ..module_utils._bmc.settings import ADDRESS, AdminLogin, Server, with_admin_login
from ..module_utils._common import values
from ..module_utils._common.errors import MetalpoolError, Problems
from ..module_utils._common.text import printable
from ..module_utils._common.variables import Variables, declared, names_of
from ..module_utils._nodes.hardware import pinned
from ..module_utils._trust.pin_file import TRUST_FILE, recorded_pins
from ._action import take_environment
from ._bmc_module import BmcModule, plain_address
from ._evaluation import plain
from ._inventory import Inventory
from ._jump_hosts import JumpHosts
from ._slips import judge_slips

_VARIABLES = declared(Server, AdminLogin, TRUST_FILE)
# Those of the host that hold for a task which names the host's own BMC, unless the task has its own.
_LOGIN = {each.option: each.name for each in declared(AdminLogin)}


class BmcControl(BmcModule):
    TASK: ClassVar[ControlTask]

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        task_vars, problems = task_vars or {}, Problems()
        inventory = Inventory(self._task, self._templar, task_vars, problems, _VARIABLES)
        host = str(task_vars["inventory_hostname"])
        try:
            if "address" not in self._task.args:
                return self._change_own_server(inventory, host, problems)
            self._task.args = self._with_own_settings(inventory, host)
            problems.raise_if_any()
        except MetalpoolError as error:
            return {"failed": True, "changed": False, "msg": str(error)}
        return super().run(tmp, task_vars)

    def _with_own_settings(self, inventory: Inventory, host: str) -> dict[str, Any]:
        task = dict(self._task.args)
        own = plain_address(inventory.variables(host, [ADDRESS.name]).get(ADDRESS.name))
        if own is None or own != plain_address(task["address"]):
            return task
        for together in (_LOGIN, {"system": "bmc_system"}):
            if all(values.is_unset(task.get(option)) for option in together):
                found = inventory.variables(host, list(together.values()))
                task |= {option: found[name] for option, name in together.items() if name in found}
        return task

    def _change_own_server(self, inventory: Inventory, host: str, problems: Problems) -> dict[str, Any]:
        task = {str(name): plain(value) for name, value in self._task.args.items()}
        checked = ArgumentSpecValidator(arguments_of(self.TASK)).validate(task)
        if checked.error_messages:
            raise MetalpoolError(checked.errors.msg)
        given = inventory.variables(host, names_of(*_VARIABLES))
        if "name" in task or self._task.delegate_to not in (None, "localhost", "127.0.0.1", given.get("bmc_via")):
            raise MetalpoolError(
                f"Without an address, this task would change the server of {host}, whatever its name or delegate_to "
                "says. Give the address of the BMC that you mean, or drop those."
            )
        take_environment(self)
        given |= {each.name: task[each.option] for each in _VARIABLES if not values.is_unset(task.get(each.option))}
        variables = with_admin_login(Variables(given, problems, host), os.environ)
        server = read_routed(Server, variables, inventory.all_hosts, os.environ)
        pins = recorded_pins(variables, inventory.sources)
        judge_slips(inventory.slips.values(), problems, lambda slip: True)
        problems.raise_if_any()
        if server is None:
            raise MetalpoolError(f"{host} has no usable BMC settings. Check its bmc_address.")
        control = RemoteControl(pinned([server], pins)[0], start_module=JumpHosts(self).start_module)
        control = replace(control, progress=self._say, check_mode=bool(self._task.check_mode))
        return self.TASK.run(control, checked.validated_parameters)

    def _say(self, message: str) -> None:
        if not self._task.no_log:
            Display().display(printable(message))
