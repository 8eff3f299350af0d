"""What the modules that talk to the cluster share."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from .._common.errors import MetalpoolError
from .._common.no_log import withdraw_secrets
from .._common.variables import declared, specs_of
from .client import Client, connect
from .cluster import check_cluster_id
from .options import CONNECTION_OPTIONS
from .settings import ClusterId

_SECRETS = ("kubeconfig", "api_key", "password", "proxy", "proxy_headers")


def run_cluster_module(
    options: Mapping[str, Any], perform: Callable[[AnsibleModule, Client], dict[str, Any]], **module_options: Any
) -> None:
    """Runs a module whose own `options` join those of the action group `cluster`.

    The `warnings` of its result are displayed, and its `failures` fail it.
    """
    shared = {**CONNECTION_OPTIONS, **specs_of(declared(ClusterId))}
    module = AnsibleModule({**shared, **options}, supports_check_mode=True, **module_options)
    given = dict(module.params)
    withdraw_secrets(module, _SECRETS, "host")
    result: dict[str, Any] = {}
    try:
        with connect(given, os.environ) as client:
            result["cluster"] = client.connection.summary
            for warning in client.connection.warnings:
                module.warn(warning)
            check_cluster_id(client, given["cluster_id"])
            result |= perform(module, client)
    except MetalpoolError as error:
        module.fail_json(msg=str(error), **result)
    for warning in result.pop("warnings", ()):
        module.warn(warning)
    if result.get("failures"):
        module.fail_json(msg="\n\n".join(result["failures"]), **result)
    module.exit_json(**result)
