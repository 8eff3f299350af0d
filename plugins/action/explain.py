# Copyright: The metalpool.k8s maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later
"""The action behind the explain playbook."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..module_utils._common import values
from ..module_utils._common.errors import Problems
from ..module_utils._common.syntax import dns_label
from ..module_utils._common.variables import Variable, Variables, declared, names_of
from ..module_utils._kube.cluster import check_cluster_id
from ..module_utils._kube.settings import ClusterId
from ..module_utils._placement.run import explain_pods
from ..plugin_utils._action import CLUSTER, ControllerAction
from ..plugin_utils._inventory import Inventory

_POD = Variable(
    "explain_pod", values.text, None, "A pod, as C(name) or C(namespace/name). By default, all Pending ones."
)
_NAMESPACE = Variable("explain_namespace", dns_label, None, "Where to look for pods. By default, everywhere.")


class ActionModule(ControllerAction):
    VARIABLES = (_POD, _NAMESPACE, ClusterId, CLUSTER)

    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        variables = Variables(inventory.cluster_settings(names_of(*self.VARIABLES)), problems)
        pod, namespace, cluster_id, connection = map(variables.get, declared(*self.VARIABLES))
        self.refuse_bad_input(inventory, problems)
        with self.connected(connection) as client:
            check_cluster_id(client, cluster_id)
            # Ansible is slow to carry a list of every Node for every pod, and the playbook needs only the words.
            return {"changed": False, "lines": explain_pods(client, pod, namespace, self.is_verbose)["lines"]}
