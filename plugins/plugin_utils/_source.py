"""What the inventory plugins share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ansible.inventory.data import InventoryData

from ..module_utils._common.errors import InvalidValueError
from ._action import CLUSTER


def add_host(inventory: InventoryData, name: str, variables: Mapping[str, object], groups: Iterable[str]) -> None:
    """Ansible templates only text that is marked as trusted, and these variables are not."""
    for group in groups:
        inventory.add_host(name, inventory.add_group(group))
    for variable, value in variables.items():
        inventory.set_variable(name, variable, value)


def name_cluster(inventory: InventoryData, options: Mapping[str, object]) -> None:
    """Points the playbooks at the cluster that the source names. In `all`, so that plays on localhost see it too."""
    if not options:
        return
    if inventory.groups["all"].get_vars().get(CLUSTER.name, options) != options:
        raise InvalidValueError(
            f"an earlier inventory source names another cluster in {CLUSTER}; run one cluster at a time"
        )
    inventory.set_variable("all", CLUSTER.name, dict(options))
