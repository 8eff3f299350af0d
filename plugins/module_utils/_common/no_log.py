"""Keeps a module's secrets out of its result, without Ansible's damage to the rest of it."""

from __future__ import annotations

from collections.abc import Collection

from ansible.module_utils.basic import AnsibleModule

_MASK = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"


def withdraw_secrets(module: AnsibleModule, secrets: Collection[str], address: str) -> None:
    """Call once the parameters are parsed, and before any result. `address` is a secret only if it holds a login.

    Ansible blanks out every occurrence of a secret in a result: the password `OK` would turn a health into asterisks,
    and a context named `prod` the Node `prod-1`. The parameters are the only place in a result that holds a secret, so
    each is masked there, whole, and Ansible is told to leave the rest alone.
    """
    for options in (module.params, *(module.params.get("servers") or ())):
        names = [*secrets, *([address] if "@" in (options.get(address) or "") else [])]
        options.update({name: _MASK for name in names if options.get(name) is not None})
    module.no_log_values.clear()
