# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""Records the fingerprints of the BMCs of all the play's hosts, as one task."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from ..module_utils._bmc.fleet import DEFAULT_WORKERS
from ..module_utils._bmc.routes import Routes
from ..module_utils._common import values
from ..module_utils._common.errors import Problems
from ..module_utils._common.text import suggestion
from ..module_utils._common.variables import Variables
from ..module_utils._nodes.hardware import ENDPOINT_VARIABLES, read_endpoint, read_own_pin
from ..module_utils._trust.pin_file import PIN_VARIABLE, load_pins, pin_path
from ..module_utils._trust.run import record_fingerprints
from ..plugin_utils._action import ControllerAction
from ..plugin_utils._inventory import Inventory
from ..plugin_utils._jump_hosts import JumpHosts

_SETTINGS = (PIN_VARIABLE, "bmc_workers", "trust_accept")


class ActionModule(ControllerAction):
    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        # Neither bmc_username nor bmc_password is among these, so this works without the vault that holds them.
        given = {name: inventory.variables(name, (*_SETTINGS, *ENDPOINT_VARIABLES)) for name in inventory.play_hosts}
        hosts = {name: Variables(found, problems, name) for name, found in given.items()}
        hosts = {name: variables for name, variables in hosts.items() if variables.raw("bmc_address") is not None}
        known = frozenset(inventory.all_hosts)
        endpoints = [found for name, variables in hosts.items() if (found := read_endpoint(name, variables, known))]
        own_pins = {name: pin for name, variables in hosts.items() if (pin := read_own_pin(variables))}

        settings = Variables(inventory.shared(given, _SETTINGS), problems)
        workers = settings.read("bmc_workers", partial(values.count, least=1), DEFAULT_WORKERS)
        accepted = _accepted(settings, hosts)
        path = pin_path(settings, inventory.sources)
        with settings.checking(PIN_VARIABLE):
            load_pins(path)
        problems.raise_if_any()

        readings = Routes(JumpHosts(self).start_module, workers, self.progress).certificates(endpoints)
        result = record_fingerprints(path, endpoints, readings, own_pins, accepted, self._task.check_mode)
        if not (self._task.diff and result["changed"]):
            del result["diff"]
        return result


def _accepted(settings: Variables, hosts: Collection[str]) -> list[str]:
    names = settings.read("trust_accept", values.names, [])
    for name in names:
        if name not in hosts:
            remedy = suggestion(name, hosts, otherwise="name each host whose new certificate you have checked")
            settings.reject("trust_accept", f"{name} is no host of this run with a bmc_address; {remedy}")
    return names
