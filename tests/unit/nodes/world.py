"""A cluster in memory, on which the real planner and run loop work."""

from dataclasses import replace

from plugins.module_utils._bmc.facts import Facts
from plugins.module_utils._common.errors import Problems
from plugins.module_utils._common.variables import Variables
from plugins.module_utils._model.maintenance import DRAINED, Maintenance, with_maintenance
from plugins.module_utils._model.marks import SOURCES
from plugins.module_utils._model.node import Node, Taint
from plugins.module_utils._model.ownership import read_ownership
from plugins.module_utils._model.pod import Pod
from plugins.module_utils._model.storage import DaemonSet
from plugins.module_utils._model.workloads import Workloads
from plugins.module_utils._nodes.clusters import Rehearsal
from plugins.module_utils._nodes.hosts import read_host
from plugins.module_utils._nodes.planning.wrong_cluster import WholeInventory
from plugins.module_utils._nodes.result import node_report
from plugins.module_utils._nodes.run import Fleet, converge
from plugins.module_utils._nodes.settings import read_policy
from tests.lab.cluster import taint

HOUR = 3600
FENCE = "hardware.metalpool/storage=critical:NoSchedule"
FENCE_RULE = {"name": "bad-storage", "match": {"hardware.health.components.storage": "Critical"}, "taints": [FENCE]}
OUT = "out for maintenance since 2027-01-15T06:00:00Z (disk), cordoned"
HEALTHY = {
    "model": "ProLiant DL380 Gen10",
    "gpu.count": 0,
    "gpu.models": [],
    "memory.gib": 128,
    "storage.nvme": 0,
    "storage.raid_levels": ["RAID1"],
    "health.status": "OK",
    "health.components.storage": "OK",
    "security.status": "OK",
}
BAD_STORAGE = {
    "health.status": "Degraded",
    "health.components.storage": "Critical",
    "health.findings": [{"message": "storage Critical"}],
}


def facts(changes=None):
    result = Facts().as_json()
    for path, value in (HEALTHY | (changes or {})).items():
        *parents, leaf = path.split(".")
        place = result
        for parent in parents:
            place = place[parent]
        place[leaf] = value
    return result


def faults(*found):
    """A reading with these findings, each a component, a status and a part."""
    findings = [
        {
            "component": component,
            "status": status,
            "part": part,
            "message": f"{component} {status}" + f": {part}" * bool(part),
        }
        for component, status, part in found
    ]
    components = {f"health.components.{component}": status for component, status, _part in found}
    return {"health.status": "Degraded", "health.findings": findings, "health.components.fans": "OK", **components}


def node(name, labels=None, taints=(), **fields):
    allocatable = {"cpu": "8", "memory": "32Gi", "pods": "110"}
    return Node(
        name, labels or {}, tuple(Taint.from_api(taint(each)) for each in taints), allocatable=allocatable, **fields
    )


def taken_out(node, **record):
    """The Node as maintenance leaves it. By default, that reads as OUT."""
    fields = {"owner": "default", "host": node.name, "since": 1_799_992_800, "reason": "disk", "step": DRAINED}
    return with_maintenance(replace(node, cordoned=True), Maintenance(**fields | record))


class World:
    """`readings` holds each BMC's facts, or the text of its error. A host without an entry has no BMC."""

    def __init__(self, **settings):
        self.settings = settings
        self.nodes, self.hosts, self.readings = {}, {}, {}
        self.pods, self.daemon_sets = [], {}
        self.now = 1_800_000_000

    def add(self, *names, hardware=(), labels=None, taints=(), **variables):
        for name in names:
            self.nodes[name] = node(name, labels, taints)
            self.hosts[name] = dict(variables)
            if hardware is not None:
                self.readings[name] = facts(dict(hardware))
        return self

    def report(self, names, changes=None):
        for name in names.split():
            self.readings[name] = changes if isinstance(changes, str) else facts(changes)

    def edit(self, name, **fields):
        self.nodes[name] = replace(self.nodes[name], **fields)

    def take_out(self, name, **record):
        self.nodes[name] = taken_out(self.nodes[name], **record)

    def bring_back(self, name):
        self.nodes[name] = with_maintenance(replace(self.nodes[name], cordoned=False), None)

    def add_pod(self, name, node_name, owner="ReplicaSet", owner_name=None, **spec):
        owners = (
            [{"kind": owner, "apiVersion": "apps/v1", "name": owner_name or name, "controller": True}] if owner else []
        )
        metadata = {"name": name, "namespace": "default", "uid": name, "ownerReferences": owners}
        spec = {"nodeName": node_name, "containers": [{"name": "main"}], **spec}
        self.pods.append(Pod.from_api({"metadata": metadata, "spec": spec, "status": {"phase": "Running"}}))

    def add_daemon_set(self, name, selector, driver=None):
        """It tolerates every taint. With a `driver`, it registers that with the kubelet."""
        container = {
            "name": "main",
            "args": [f"--kubelet-registration-path=/plugins/{driver}/csi.sock"] if driver else [],
        }
        self.daemon_sets[name] = {
            "nodeSelector": selector,
            "tolerations": [{"operator": "Exists"}],
            "containers": [container],
        }
        self._run_daemon_sets()
        return self

    def _run_daemon_sets(self):
        self.pods = [pod for pod in self.pods if pod.controller_name not in self.daemon_sets]
        for name, spec in self.daemon_sets.items():
            for each in self.nodes.values():
                if spec["nodeSelector"].items() <= each.labels.items():
                    self.add_pod(f"{name}-{each.name}", each.name, "DaemonSet", name, **spec)

    def running(self, daemon_set):
        return " ".join(sorted(pod.node for pod in self.pods if pod.controller_name == daemon_set))

    def fleet(self, limit=None, tags=None, manager=None, **settings):
        problems = Problems()
        variables = Variables(self.settings | settings, problems)
        policy = read_policy(variables, frozenset(tags.split() if tags else SOURCES))
        if manager:
            policy = replace(policy, manager=manager, sources=frozenset([f"custom:{manager}"]))
        hosts = []
        for name in limit.split() if limit else self.hosts:
            host = read_host(name, Variables(self.hosts[name] | settings, problems, name), policy)
            reading = self.readings.get(name)
            found = {"error": reading} if isinstance(reading, str) else {"facts": reading}
            hosts.append(replace(host, has_bmc=name in self.readings, **(found if policy.needed_facts else {})))
        problems.raise_if_any()
        outside = {name: given for name, given in self.hosts.items() if limit and name not in limit.split()}
        others = [read_host(name, Variables(given, Problems()), policy) for name, given in outside.items()]
        return Fleet(
            hosts, policy, WholeInventory(list(self.hosts), lambda: others, "metalpool_cluster_id" in variables.given)
        )

    def target(self):
        daemon_sets = tuple(
            DaemonSet.from_api(
                {"metadata": {"name": name, "namespace": "default"}, "spec": {"template": {"spec": spec}}}
            )
            for name, spec in self.daemon_sets.items()
        )
        return Rehearsal(self.nodes, lambda: Workloads(tuple(self.pods), daemon_sets=daemon_sets), self.now)

    def run(self, after=0, target=None, **options):
        self.now += after
        fleet, target = self.fleet(**options), target or self.target()
        self.outcome = converge(target, fleet, fleet.plan(target))
        self.nodes, self.pods = dict(target.nodes()), list(target.workloads().pods)
        self._run_daemon_sets()
        return node_report(self.outcome, check_mode=False, with_diff=True)

    def settle(self):
        """Applies everything, as if long ago."""
        assert self.run(nodes_approve="all")["failures"] == []
        return self

    def labels(self, name):
        return dict(self.nodes[name].labels)

    def taints(self, name):
        return {str(each) for each in self.nodes[name].taints}

    def having(self, mark):
        """The names of the Nodes with a taint, or with a label given as key=value."""
        return " ".join(
            name
            for name in sorted(self.nodes)
            if mark in self.taints(name) | {f"{key}={value}" for key, value in self.labels(name).items()}
        )

    def record(self, name):
        return read_ownership(self.nodes[name])


def held(result):
    return {(name, hold["change"], hold["guard"]) for name, entry in result["nodes"].items() for hold in entry["held"]}
