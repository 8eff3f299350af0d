import json
from dataclasses import dataclass

import pytest

from plugins.module_utils._bmc.routes import Routes
from plugins.module_utils._bmc.settings import Server, as_admin, read_bmc
from plugins.module_utils._common.commands import Invocation
from plugins.module_utils._common.errors import Problems
from plugins.module_utils._common.failures import at_fault
from plugins.module_utils._common.variables import Variables
from plugins.module_utils._kube.settings import Access
from plugins.module_utils._maintenance.job import Job
from plugins.module_utils._maintenance.result import maintenance_report
from plugins.module_utils._maintenance.run import maintain
from plugins.module_utils._maintenance.settings import MAX_NODES, Terms
from plugins.module_utils._model.marks import SOURCES
from plugins.module_utils._nodes.hardware import with_hardware
from plugins.module_utils._nodes.hosts import read_hosts
from plugins.module_utils._nodes.planning.wrong_cluster import WholeInventory
from plugins.module_utils._nodes.run import Fleet, reconcile
from plugins.module_utils._nodes.settings import read_policy
from tests.lab.ansible import Run


@dataclass(frozen=True, repr=False)
class Ran(Run):
    result: dict
    blamed: str

    @property
    def results(self):
        return {name: each["result"] for name, each in self.result["nodes"].items()}


class Crew:
    """Runs maintenance in this process on the lab's fleet, whose hosts here have their Nodes' names."""

    def __init__(self, fleet, connect):
        self._fleet, self._connect = fleet, connect

    def job(self, operation, limit=None, client=None, progress=print, **terms):
        problems, lab = Problems(), self._fleet
        shared = lab.vars | {f"maintenance_{name}": value for name, value in terms.items()}
        given = {name: shared | lab.hosts[name] for name in (limit.split() if limit else lab.hosts)}
        own = {name: Variables(each, problems, name) for name, each in given.items()}
        policy = read_policy(Variables(shared, problems), frozenset(SOURCES))
        hosts = read_hosts(given, policy, problems)
        readers = {host.name: read_bmc(Server, host.name, own[host.name], {}) for host in hosts if host.has_bmc}
        admins = {name: as_admin(server, own[name], {}) for name, server in readers.items()}
        terms = {name: each.load(Terms) for name, each in own.items()}
        problems.raise_if_any()
        routes, most = Routes(None, 8, progress), Variables(shared, problems).get(MAX_NODES)
        read = with_hardware(hosts, list(readers.values()), policy, routes)
        fleet, client = Fleet(read, policy, WholeInventory(list(lab.hosts), list)), client or self._connect()
        return Job(operation, client, fleet, Access(), terms, most, readers, admins, routes, progress, progress)

    def __call__(self, operation, limit=None, check=False, on=None, **options):
        """`on` maps a part of a line of progress to what someone else does when the run first says it."""
        lines, cues = [], dict(on or {})

        def progress(line):
            lines.append(line)
            for cue in [cue for cue in cues if cue in line]:
                cues.pop(cue)()

        job = self.job(operation, limit, progress=progress, **options)
        run = Invocation((f"metalpool.k8s.{operation}",), limit=(limit or "").replace(" ", ","), check=check)
        result = maintenance_report(maintain(job, check), job.terms, run, with_diff=True)
        failures = result["failures"]
        output = "\n".join([*lines, *result["table"], *(each.spelled(run) for each in failures)])
        print(output)
        assert not cues, output
        return Ran(2 * bool(failures), output, result, " ".join(at_fault(failures)))

    def label(self):
        """As the playbook `nodes`."""
        job = self.job("start")
        reconcile(job.client, job.fleet, job.access, False, print)

    def record(self, name):
        annotations = self._fleet.cluster.node(name)["metadata"].get("annotations", {})
        return json.loads(annotations.get("metalpool.k8s/maintenance", "null"))

    def traces(self):
        """All that maintenance may leave on the Nodes and the servers."""
        found = [f"{name} is lit" for name, bmc in self._fleet.bmcs.items() if bmc.is_lit]
        for node in self._fleet.cluster.api.list("nodes"):
            meta, spec = node["metadata"], node["spec"]
            keys = [*meta["labels"], *meta.get("annotations", ()), *(each["key"] for each in spec.get("taints", ()))]
            signs = ("k8s/maintenance", "k8s/roll", "medik8s", "autoscaler", "karpenter", "out-of-service")
            found += [f"{meta['name']} has {key}" for key in keys if any(sign in key for sign in signs)]
            found += [f"{meta['name']} is cordoned"] if spec.get("unschedulable") else []
        return found

    def boots(self):
        return {name: bmc.host.boots for name, bmc in self._fleet.bmcs.items()}


@pytest.fixture
def crew(fleet, connect_to):
    fleet.use_admin()
    fleet.vars |= {"maintenance_settle": 0, "maintenance_timeout": 60}
    return Crew(fleet, lambda: connect_to(fleet.cluster))
