import threading
import time
from contextlib import ExitStack

import pytest

from plugins.module_utils._bmc.settings import Server, read_bmc
from plugins.module_utils._common.errors import Problems
from plugins.module_utils._common.variables import Variables
from plugins.module_utils._kube.settings import Access
from plugins.module_utils._model.marks import SOURCES
from plugins.module_utils._nodes.hosts import read_hosts
from plugins.module_utils._nodes.planning.wrong_cluster import WholeInventory
from plugins.module_utils._nodes.run import Fleet
from plugins.module_utils._nodes.settings import read_policy
from plugins.module_utils._watch.inventory_files import InventoryFiles
from plugins.module_utils._watch.rounds import Rounds, Watch
from plugins.module_utils._watch.settings import WatchSettings
from plugins.module_utils._watch.telling import Teller
from tests.lab.fleet import DOMAIN
from tests.lab.processes import wait_for
from tests.lab.watcher import Listener

FENCE = "hardware.metalpool/fault=critical:NoSchedule"


@pytest.fixture
def four(fleet):
    """Of which the budget lets one be fenced."""
    for name in "abcd":
        fleet.add_server(name)
    fleet.vars["metalpool_rules"] = [
        {"name": "fault", "match": {"hardware.health.status": "Degraded"}, "taints": [FENCE]}
    ]
    return fleet


class Lookout(Listener):
    """The watcher's rounds, in this process."""

    def __init__(self, lab, client, workers):
        super().__init__()
        problems, shared = Problems(), {"watch_interval": 0.1} | lab.vars
        given = {f"{name}.{DOMAIN}": shared | own for name, own in lab.hosts.items()}
        variables = Variables(shared, problems)
        policy = read_policy(variables, frozenset(SOURCES))
        hosts = read_hosts(given, policy, problems)
        servers = [
            read_bmc(Server, host.name, Variables(given[host.name], problems), {}) for host in hosts if host.has_bmc
        ]
        fleet, files = Fleet(hosts, policy, WholeInventory(list(given), list)), InventoryFiles([], [], time.time())
        watch = Watch(client, fleet, Access(), servers, workers, variables.load(WatchSettings), files)
        problems.raise_if_any()
        self.client = client
        self.rounds = Rounds(watch, Teller(lambda line: self.output.append(line + "\n")))
        self.thread = threading.Thread(target=self.rounds.run, daemon=True)
        self.thread.start()

    def let_pass(self, rounds=3):
        goal = self.rounds.status.rounds + rounds
        wait_for(lambda: self.rounds.status.rounds >= goal or not self.thread.is_alive(), "the rounds", pause=0.01)
        assert self.thread.is_alive(), self

    def stop(self):
        self.rounds.stop("the test is over")
        self.rounds.poller.close(1)
        self.thread.join()


@pytest.fixture
def watch(fleet, connect_to):
    """Starts a `Lookout` on the fleet as it is then, and waits for its first round."""

    def start(client=None, workers=16):
        lookout = Lookout(fleet, client or connect_to(fleet.cluster), workers)
        running.callback(lookout.stop)
        lookout.expect("Watching ")
        return lookout

    with ExitStack() as running:
        yield start
