"""What Kubernetes shows when a machine stops and starts: its kubelet's part, and the node lifecycle controller's."""

import threading
import uuid
from datetime import UTC, datetime

import requests

from tests.lab.api import ApiError

UNREACHABLE = "node.kubernetes.io/unreachable"


class Boots:
    """`down` names the Nodes whose kubelet is not running.

    A stopped Node stays Ready for `linger` seconds. After a boot, its pods and CSI drivers take `warm_up` seconds.
    """

    def __init__(self, api, tend_pod):
        self._api = api
        self._tend_pod = tend_pod
        self._turn = threading.Lock()
        self._latest = {}
        self.reset()

    def reset(self):
        self.linger, self.warm_up = 0.3, 0.2
        self.down = set()
        self._drivers = {}
        for superseded in self._latest.values():
            superseded.set()

    def stop(self, name):
        self.down.add(name)
        self._play(name, [(self.linger, self._mark_unreachable)])

    def start(self, name):
        steps = [(0, self._unregister_drivers), (0, self._report_boot), (self.warm_up, self._run_pods)]
        self._play(name, steps)

    def _play(self, name, steps):
        """In a thread, since the API server may be away. The machine's next stop or start ends it."""
        if name in self._latest:
            self._latest[name].set()
        superseded = self._latest[name] = threading.Event()

        def play():
            for pause, step in steps:
                while not superseded.wait(pause) and not self._attempt(step, name, superseded):
                    pause = 0.1

        threading.Thread(target=play, daemon=True).start()

    def _attempt(self, step, name, superseded):
        try:
            with self._turn:
                if not superseded.is_set():
                    step(name)
        except (ApiError, requests.RequestException):
            return False
        return True

    def _mark_unreachable(self, name):
        self._api.patch("nodes", f"{name}/status", {"status": {"conditions": [_ready("Unknown")]}})
        added = [{"key": UNREACHABLE, "effect": "NoSchedule"}]
        self._set_taints(name, [*added, {"key": UNREACHABLE, "effect": "NoExecute", "timeAdded": _now()}])
        self._set_pods_ready(name, "False")

    def _unregister_drivers(self, name):
        for each in self._api.list("csinodes", fieldSelector=f"metadata.name={name}"):
            self._drivers.setdefault(name, each["spec"]["drivers"])
            self._api.patch("csinodes", name, {"spec": {"drivers": []}})

    def _report_boot(self, name):
        self._set_pods_ready(name, "False")
        status = {"conditions": [_ready("True")], "nodeInfo": {"bootID": str(uuid.uuid4())}}
        self._api.patch("nodes", f"{name}/status", {"status": status})
        self._set_taints(name, [])

    def _run_pods(self, name):
        if name in self._drivers:
            self._api.patch("csinodes", name, {"spec": {"drivers": self._drivers[name]}})
            del self._drivers[name]
        self.down.discard(name)
        for pod in self._pods(name):
            self._tend_pod(self._api, pod)
        self._set_pods_ready(name, "True")

    def _set_taints(self, name, unreachable):
        node = self._api.get("nodes", name)
        taints = [each for each in node["spec"].get("taints", []) if each["key"] != UNREACHABLE] + unreachable
        version = {"resourceVersion": node["metadata"]["resourceVersion"]}
        self._api.patch("nodes", name, {"metadata": version, "spec": {"taints": taints}})

    def _pods(self, name):
        return self._api.list("pods", fieldSelector=f"spec.nodeName={name}")

    def _set_pods_ready(self, name, status):
        for pod in self._pods(name):
            if pod["status"]["phase"] == "Running":
                conditions = [{"type": "PodScheduled", "status": "True"}, _ready(status)]
                metadata = pod["metadata"]
                self._api.patch(
                    "pods", f"{metadata['name']}/status", {"status": {"conditions": conditions}}, metadata["namespace"]
                )


def _ready(status):
    return {"type": "Ready", "status": status, "lastTransitionTime": _now()}


def _now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
