"""The body of the modules that change a server."""

from __future__ import annotations

import os
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ..arguments import common_arguments, withdraw_logins
from ..ca_files import unpacked
from ..settings import InvalidServerError, parse_admin_server
from .remote import RemoteControl
from .tasks import ControlTask

TARGET_ARGUMENTS: dict[str, dict[str, Any]] = {
    "address": {"type": "str"},
    "name": {"type": "str"},
    "uuid": {"type": "str"},
    "wait": {"type": "bool", "default": True},
    "ca_files": {"type": "dict", "default": {}},
}


def arguments_of(task: ControlTask) -> dict[str, dict[str, Any]]:
    return {**common_arguments(), **TARGET_ARGUMENTS, **task.arguments}


def run_control_module(task: ControlTask) -> None:
    module = AnsibleModule(arguments_of(task), supports_check_mode=True)
    options = dict(module.params)
    withdraw_logins(module)
    with unpacked(options["ca_files"]) as paths:
        options["ca_path"] = paths.get(options["ca_path"], options["ca_path"])
        try:
            server = parse_admin_server(options["name"] or "the server", options, os.environ)
            result = task.run(RemoteControl(server, check_mode=module.check_mode), options)
        except InvalidServerError as error:
            module.fail_json(msg=str(error))
    if result.pop("failed", False):
        module.fail_json(**result)
    module.exit_json(**result)
