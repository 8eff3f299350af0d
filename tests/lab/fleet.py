"""A cluster, its simulated servers and the inventory that lists them."""

from contextlib import contextmanager

import yaml

from tests.lab.ansible import run_playbook, start_playbook
from tests.lab.bmc import BmcFarm, build_server
from tests.lab.bmc.accounts import ADMIN, ADMIN_PASSWORD
from tests.lab.bmc.farm import DEFAULT_PASSWORD
from tests.lab.environment import lab_environment

DOMAIN = "example.com"


@contextmanager
def running_fleet(cluster, directory):
    with BmcFarm(directory / "bmc") as farm:
        yield Fleet(cluster, farm, directory)


class Fleet:
    """Machines go by their Node's name; their hosts are `<name>.example.com`. Edit `vars` and `hosts` freely."""

    def __init__(self, cluster, farm, directory):
        self.cluster = cluster
        self.farm = farm
        self.directory = directory
        self.inventory = directory / "inventory.yml"
        self.environment = lab_environment(cluster.plane, directory)
        self.vars = {"bmc_username": "monitor", "bmc_password": DEFAULT_PASSWORD, "bmc_ca_path": farm.ca_path}
        self.hosts = {}
        self.bmcs = {}

    def add_server(self, name, node=None, tree=None, bmc=None, **hardware):
        """`hardware` goes to `build_server`, `bmc` to `BmcFarm.add` and `node` to `Cluster.add_node`."""
        self.bmcs[name] = added = self.farm.add(tree or build_server(name, **hardware), **(bmc or {}))
        self.add_vm(name, {"uuid": added.uuid or "", **(node or {})})
        self.hosts[name]["bmc_address"] = added.address
        added.host.on_stop.append(lambda: self.cluster.boots.stop(name))
        added.host.on_start.append(lambda: self.cluster.boots.start(name))
        return added

    def use_admin(self):
        """Puts the account that may change servers into the inventory."""
        self.vars |= {"bmc_admin_username": ADMIN, "bmc_admin_password": ADMIN_PASSWORD}

    def reboot(self, name):
        """As the machine's own operating system would."""
        if name in self.bmcs:
            self.bmcs[name].host.reboot()
        else:
            self.cluster.boots.stop(name)
            self.cluster.boots.start(name)

    def add_vm(self, name, node=None):
        self.cluster.add_node(name, **(node or {}))
        self.hosts[name] = {}

    def write_inventory(self):
        hosts = {f"{name}.{DOMAIN}": variables for name, variables in self.hosts.items()}
        self.inventory.write_text(yaml.safe_dump({"all": {"vars": self.vars, "hosts": hosts}}, sort_keys=False))
        return self.inventory

    def run(self, *arguments, playbook="metalpool.k8s.nodes"):
        run = run_playbook(self.environment, "-i", self.write_inventory(), playbook, *arguments)
        return run.check_failure() if str(playbook).startswith("metalpool.k8s.") else run

    def start(self, *arguments, playbook="metalpool.k8s.nodes"):
        return start_playbook(self.environment, "-i", self.write_inventory(), playbook, *arguments)
