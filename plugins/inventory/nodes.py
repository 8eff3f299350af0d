# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: nodes
short_description: The Nodes of a Kubernetes cluster as an inventory
version_added: 0.1.0
description:
  - Makes a host of each Node, under the Node's name. It needs only the right to list Nodes.
  - The groups are C(pool_<name>), C(role_worker) or C(role_control_plane), C(ready) or C(not_ready),
    C(health_<status>) and C(security_<status>), in lower case and with C(_) for punctuation. A Node that
    is out for maintenance is also in C(out_for_maintenance).
  - A Node's pool comes from the label in O(pool_label), or from the selector of an external pool in O(pools). The other
    groups come from its role labels, its Ready condition, and the labels in O(health_label) and O(security_label).
  - The variable C(k8s_node) holds C(name), C(role), C(ready), C(schedulable), C(pool), C(health), C(security),
    C(labels), C(taints), C(addresses), C(system_uuid), C(kubelet_version), C(owner), C(owned), C(held) and
    C(maintenance), as in RV(metalpool.k8s.node_info#module:nodes). Nothing in it is ever templated.
  - The connection options that the file sets become C(metalpool_cluster), so the playbooks act on the same cluster.
author: The metalpool.k8s maintainers
extends_documentation_fragment:
  - metalpool.k8s.cluster
  - metalpool.k8s.nodes.label_keys
  - ansible.builtin.constructed
  - ansible.builtin.inventory_cache
options:
  plugin:
    description: Marks a C(.yml) or C(.yaml) file as this plugin's.
    type: str
    required: true
    choices: [metalpool.k8s.nodes]
  label_selector:
    description: Takes only the Nodes that this selects, spelled as for C(kubectl --selector).
    type: str
    default: ""
  pools:
    description: As O(metalpool.k8s.node_state#module:pools). Needed only for external pools with a selector.
    type: list
    elements: dict
"""

EXAMPLES = r"""
---
# Every Node of the current kubeconfig context
plugin: metalpool.k8s.nodes

---
# The workers of one cluster, each with the BMC that its name implies
plugin: metalpool.k8s.nodes
context: production
label_selector: "!node-role.kubernetes.io/control-plane"
strict: true
compose:
  bmc_address: k8s_node.name.split('.')[0] ~ '-ilo.example.com'
groups:
  cordoned: not k8s_node.schedulable
keyed_groups:
  - key: k8s_node.labels['topology.kubernetes.io/zone'] | default('')
    prefix: zone
    default_value: none
cache: true
cache_plugin: ansible.builtin.jsonfile
cache_connection: ~/.cache/metalpool
cache_timeout: 300
"""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleParserError
from ansible.inventory.data import InventoryData
from ansible.inventory.host import Host
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.inventory import BaseInventoryPlugin, Cacheable, Constructable
from ansible.utils.display import Display

from ..module_utils._common import values
from ..module_utils._common.errors import MetalpoolError
from ..module_utils._common.text import printable
from ..module_utils._kube.client import connect
from ..module_utils._kube.options import CONNECTION_NAMES
from ..module_utils._nodes.as_hosts import describe_hosts, groups_of, host_variables
from ..module_utils._nodes.options import policy_from_options
from ..plugin_utils._action import validated_connection
from ..plugin_utils._evaluation import plain
from ..plugin_utils._source import add_host, name_cluster

_LISTING_OPTIONS = ("label_selector", "pools", "pool_label", "health_label", "security_label")


class InventoryModule(BaseInventoryPlugin, Constructable, Cacheable):
    NAME = "metalpool.k8s.nodes"

    def verify_file(self, path: str) -> bool:
        return path.endswith((".yml", ".yaml")) and Path(path).is_file()

    def parse(self, inventory: InventoryData, loader: DataLoader, path: str, cache: bool = True) -> None:
        super().parse(inventory, loader, path, cache)
        config = BaseInventoryPlugin._read_config_data(self, path)
        options = BaseInventoryPlugin.get_options(self)
        # As written, so that a vaulted or looked-up credential stays that way in the inventory's variables.
        cluster = {name: value for name, value in config.items() if name in CONNECTION_NAMES}
        try:
            # Ansible passes over a misspelt option, and `contxt` would then mean another cluster.
            values.mapping(config, [*options, *CONNECTION_NAMES])
            connection = validated_connection(plain(self.templar.template(cluster)))
            nodes = self._nodes(connection, options, path, may_reuse=cache)
            name_cluster(inventory, cluster)
        except MetalpoolError as error:
            raise AnsibleParserError(str(error)) from None
        for node in nodes:
            add_host(inventory, node["name"], host_variables(node), groups_of(node))
            _construct(self, inventory.hosts[node["name"]], options)

    def _nodes(
        self, connection: Mapping[str, Any], options: Mapping[str, Any], path: str, may_reuse: bool
    ) -> list[dict[str, Any]]:
        listing: dict[str, Any] = {name: plain(options[name]) for name in _LISTING_OPTIONS}
        policy = policy_from_options(listing)
        with connect(connection, os.environ) as client:
            for warning in client.connection.warnings:
                Display().warning(printable(warning))
            if not options["cache"]:
                return describe_hosts(client, policy, listing["label_selector"])
            # One file can stand for many clusters, by way of KUBECONFIG or the current context.
            asked = hashlib.sha256(json.dumps([client.host, listing], default=str).encode()).hexdigest()[:16]
            key = f"{self.get_cache_key(path)}_{asked}"
            nodes: list[dict[str, Any]] | None = self.cache.get(key) if may_reuse else None
            if nodes is None:
                nodes = self.cache[key] = describe_hosts(client, policy, listing["label_selector"])
            return nodes


def _construct(plugin: Constructable, host: Host, options: Mapping[str, Any]) -> None:
    strict = options["strict"]
    plugin._set_composite_vars(options["compose"], host.get_vars(), host.name, strict)
    plugin._add_host_to_composed_groups(options["groups"], {}, host.name, strict)
    plugin._add_host_to_keyed_groups(options["keyed_groups"], {}, host.name, strict)
