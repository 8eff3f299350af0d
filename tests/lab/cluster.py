"""Puts Nodes and workloads into the lab's cluster, and reads them back."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from uuid import uuid4

from tests.lab import binaries
from tests.lab.control_plane import control_plane
from tests.lab.kubelet import NOT_READY, is_ready, kubelet
from tests.lab.processes import wait_for

CONTROL_PLANE = "node-role.kubernetes.io/control-plane"
OWNERSHIP = "metalpool.k8s/ownership"
_CONTAINER = {"name": "main", "image": "registry.example.com/app"}


@contextmanager
def running_cluster(directory, version=binaries.CURRENT, **options):
    with control_plane(directory, version, **options) as plane, kubelet(plane.api) as boots:
        yield Cluster(plane, boots)


def taint(text):
    """`key=value:Effect` as the API spells it."""
    pair, effect = text.split(":")
    key, _, value = pair.partition("=")
    return {"key": key, "effect": effect} | ({"value": value} if value else {})


class Cluster:
    """Workloads live in the namespace `default`."""

    def __init__(self, plane, boots=None):
        self.plane = plane
        self.boots = boots
        self.api = plane.api

    def add_node(self, name, labels=None, taints=(), ready=True, uuid="", addresses=(), memory="256Gi", **node_info):
        resources = {"cpu": "64", "memory": memory, "pods": "110"}
        info = {"systemUUID": uuid, "kubeletVersion": f"v{self.plane.version}", "architecture": "amd64"}
        info["bootID"] = str(uuid4())
        self.api.create(
            "nodes",
            {
                "metadata": {"name": name, "labels": {"kubernetes.io/hostname": name, **(labels or {})}},
                "spec": {"taints": [taint(each) for each in taints]},
                "status": {
                    "capacity": resources,
                    "allocatable": resources,
                    "addresses": [{"type": "InternalIP", "address": address} for address in addresses],
                    "conditions": [{"type": "Ready", "status": str(ready)}],
                    "nodeInfo": info | node_info,
                },
            },
        )
        if ready:
            wait_for(lambda: f"{NOT_READY}:NoSchedule" not in self.taints(name), f"{name} to become ready")

    def add_idle_nodes(self, names):
        """Many Nodes, quickly. They never become Ready, so the stand-in kubelet leaves them alone."""
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda name: self.add_node(name, ready=False), names))

    def set_ready(self, name, ready):
        self.api.patch("nodes", f"{name}/status", {"status": {"conditions": [{"type": "Ready", "status": str(ready)}]}})

    def set_csi_drivers(self, name, drivers):
        spec = {"drivers": [{"name": driver, "nodeID": name} for driver in drivers]}
        self.api.create("csinodes", {"metadata": {"name": name}, "spec": spec})

    def nodes_with(self, driver):
        """Those whose CSINode lists a driver with this in its name."""
        return {
            each["metadata"]["name"] for each in self.api.list("csinodes") if driver in str(each["spec"]["drivers"])
        }

    def add_pod(self, name, metadata=None, **spec):
        pod = {"metadata": {"name": name, "labels": {"app": name}, **(metadata or {})}, "spec": _pod_spec(spec)}
        return self.api.create("pods", pod, "default")

    def add_deployment(self, name, replicas=1, **spec):
        self.api.create("deployments", _workload(name, spec, replicas=replicas), "default")

    def add_daemon_set(self, name, **spec):
        self.api.create("daemonsets", _workload(name, spec), "default")

    def add_disruption_budget(self, app, **spec):
        budget = {"metadata": {"name": app}, "spec": {"selector": {"matchLabels": {"app": app}}, **spec}}
        self.api.create("poddisruptionbudgets", budget, "default")
        wait_for(
            lambda: self.api.get("poddisruptionbudgets", app, "default")["status"].get("observedGeneration"),
            f"the disruption budget {app}",
        )

    def token(self, account, namespace):
        """A service account's, which lasts a day."""
        request = {"spec": {"expirationSeconds": 24 * 3600}}
        return self.api.create(f"serviceaccounts/{account}/token", request, namespace)["status"]["token"]

    def node(self, name):
        return self.api.get("nodes", name)

    def boot_id(self, name):
        return self.node(name)["status"]["nodeInfo"]["bootID"]

    def labels(self, name):
        return self.node(name)["metadata"]["labels"]

    def taints(self, name):
        return {
            f"{each['key']}={each['value']}:{each['effect']}" if "value" in each else f"{each['key']}:{each['effect']}"
            for each in self.node(name)["spec"].get("taints", [])
        }

    def conditions(self, name):
        return {each["type"]: each for each in self.node(name)["status"]["conditions"]}

    def events(self, name):
        """The sorted reasons of the collection's Events about the Node."""
        selector = f"involvedObject.uid={self.node(name)['metadata']['uid']},source=metalpool"
        return sorted(each["reason"] for each in self.api.list("events", "default", fieldSelector=selector))

    def ownership(self, name):
        return json.loads(self.node(name)["metadata"].get("annotations", {}).get(OWNERSHIP, "null"))

    def versions(self):
        """Equal before and after a run exactly when the run wrote to no Node and took no Lease."""
        items = self.api.list("nodes") + self.api.list("leases", "kube-system")
        return {
            item["metadata"]["name"]: item["metadata"]["resourceVersion"]
            for item in items
            if not item["metadata"]["name"].startswith("apiserver-")
        }

    def pods(self, app):
        return self.api.list("pods", "default", labelSelector=f"app={app}")

    def wait_running(self, app, count=1):
        """The Nodes of an app's pods, once it has exactly `count` and all are Ready."""

        def nodes():
            pods = self.pods(app)
            if len(pods) == count and all(is_ready(pod) and "deletionTimestamp" not in pod["metadata"] for pod in pods):
                return sorted(pod["spec"]["nodeName"] for pod in pods)
            return None

        return wait_for(nodes, f"{count} running pods of {app}")

    def reset(self):
        """Empties the cluster, which is much quicker than starting another."""
        self.boots.reset()
        for resource in ("deployments", "daemonsets", "statefulsets", "replicasets", "poddisruptionbudgets"):
            self.api.delete(resource, namespace="default")
        self.api.delete("nodes")

        def pods_are_gone():
            self.api.delete("replicasets", namespace="default")
            self.api.delete("pods", namespace="default")
            return not self.api.list("pods", "default")

        wait_for(pods_are_gone, "the pods to go")
        self.api.delete("persistentvolumeclaims", namespace="default")
        self.api.delete("persistentvolumes")
        self.api.delete("csinodes")
        for lease in self.api.list("leases", "kube-system", fieldSelector="metadata.name=metalpool"):
            self.api.delete("leases", lease["metadata"]["name"], "kube-system")


def _pod_spec(spec):
    return {"containers": [_CONTAINER], **spec}


def _workload(name, pod_spec, **spec):
    template = {"metadata": {"labels": {"app": name}}, "spec": _pod_spec(pod_spec)}
    return {
        "metadata": {"name": name},
        "spec": {"selector": {"matchLabels": {"app": name}}, "template": template, **spec},
    }
