"""The action behind the modules that talk to the cluster."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ansible.plugins.action.normal import ActionModule as RunModule

from ..module_utils._kube.options import CONNECTION_NAMES
from ._action import is_first_time, say_cluster


class ClusterModule(RunModule):
    WRITES = False

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        # A local module runs in the playbook's folder, where it would miss a file that kubectl finds from here.
        if listed := os.environ.get("KUBECONFIG"):
            paths = (
                each if each[0] == "~" else str(Path(each).absolute()) for each in listed.split(os.pathsep) if each
            )
            os.environ["KUBECONFIG"] = os.pathsep.join(paths)
        connection = {name: value for name, value in self._task.args.items() if name in CONNECTION_NAMES}
        place = (self._task.delegate_to, (task_vars or {}).get("inventory_hostname"), self._task.environment)
        if self.WRITES and is_first_time(repr((connection, place))):
            # A module can show nothing before it ends, and only the host that it runs on knows its cluster.
            nothing = {**connection, "label_selector": "metalpool.k8s/none", "pods": False}
            found = self._execute_module("metalpool.k8s.node_info", nothing, task_vars=task_vars).get("cluster")
            if found and isinstance(found, dict):
                say_cluster(found)
        result: dict[str, Any] = RunModule.run(self, tmp, task_vars)
        return result
