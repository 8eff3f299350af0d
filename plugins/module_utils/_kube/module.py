"""What the modules that talk to the cluster share."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .._errors import MetalpoolError
from .client import Client, connect
from .connection import CONNECTION_OPTIONS

_SECRET_FIELDS = ("token", "password", "client-key-data", "client-secret", "access-token", "id-token", "refresh-token")


def run_cluster_module(
    options: Mapping[str, Any], perform: Callable[[AnsibleModule, Client], dict[str, Any]], **module_options: Any
) -> None:
    """Runs a module whose own `options` join the connection options.

    The `warnings` of its result are displayed, and its `failures` fail it.
    """
    module = AnsibleModule({**CONNECTION_OPTIONS, **options}, supports_check_mode=True, **module_options)
    _hide_only_secrets(module)
    try:
        with connect(module.params, os.environ) as client:
            result = perform(module, client)
    except MetalpoolError as error:
        module.fail_json(msg=str(error))
    for warning in result.pop("warnings", ()):
        module.warn(warning)
    if result.get("failures"):
        module.fail_json(msg="\n\n".join(result["failures"]), **result)
    module.exit_json(**result)


def _hide_only_secrets(module: AnsibleModule) -> None:
    """Ansible blanks every word of a no_log option in the results, so a context named `prod` would damage `prod-1`."""
    kubeconfig = module.params["kubeconfig"]
    if isinstance(kubeconfig, Mapping):
        module.no_log_values -= {text for text, secret in _words(kubeconfig, False) if not secret}
        module.no_log_values |= {text for text, secret in _words(kubeconfig, False) if secret and text}
        module.no_log_values |= {module.params[name] for name in ("api_key", "password") if module.params[name]}


def _words(value: object, secret: bool) -> Iterator[tuple[str, bool]]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _words(item, secret or key in _SECRET_FIELDS)
    elif isinstance(value, list):
        for item in value:
            yield from _words(item, secret)
    else:
        yield str(value), secret
