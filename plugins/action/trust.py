# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Records the fingerprints of the BMCs of all the play's hosts, as one task."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from ..module_utils._bmc.routes import Routes, read_routed
from ..module_utils._bmc.settings import ADDRESS, WORKERS, Endpoint
from ..module_utils._common import values
from ..module_utils._common.errors import Problems
from ..module_utils._common.text import suggestion
from ..module_utils._common.variables import Variable, Variables, names_of
from ..module_utils._trust.pin_file import TRUST_FILE, load_pins, pin_path
from ..module_utils._trust.run import record_fingerprints
from ..plugin_utils._action import ControllerAction
from ..plugin_utils._inventory import Inventory
from ..plugin_utils._jump_hosts import JumpHosts

_ACCEPT = Variable("trust_accept", values.names, [], "The hosts whose changed certificate to record.")
_FOR_ALL = (_ACCEPT, TRUST_FILE, WORKERS)


class ActionModule(ControllerAction):
    # Neither bmc_username nor bmc_password is among these, so this works without the vault that holds them.
    VARIABLES = (*_FOR_ALL, Endpoint)

    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        given = {name: inventory.variables(name, names_of(*self.VARIABLES)) for name in inventory.play_hosts}
        hosts = {name: Variables(found, problems, name) for name, found in given.items()}
        hosts = {name: variables for name, variables in hosts.items() if variables.raw(ADDRESS) is not None}
        known = frozenset(inventory.all_hosts)
        endpoints = [found for each in hosts.values() if (found := read_routed(Endpoint, each, known, {}))]
        own_pins = {each.name: each.fingerprint for each in endpoints if each.fingerprint}

        settings = Variables(inventory.shared(given, names_of(*_FOR_ALL)), problems)
        workers, accepted = settings.get(WORKERS), _accepted(settings, hosts)
        path = pin_path(settings, inventory.sources)
        with settings.checking(TRUST_FILE):
            load_pins(path)
        self.refuse_bad_input(inventory, problems)

        readings = Routes(JumpHosts(self).start_module, workers, self.progress).certificates(endpoints)
        result = record_fingerprints(
            path, endpoints, readings, own_pins, accepted, self._task.check_mode, self.is_verbose
        )
        if not (self._task.diff and result["changed"]):
            del result["diff"]
        return result


def _accepted(settings: Variables, hosts: Collection[str]) -> list[str]:
    names: list[str] = settings.get(_ACCEPT)
    for name in names:
        if name not in hosts:
            remedy = suggestion(name, hosts, otherwise="name each host whose new certificate you have checked")
            settings.reject(_ACCEPT, f"{name} is no host of this run with a bmc_address; {remedy}")
    return names
