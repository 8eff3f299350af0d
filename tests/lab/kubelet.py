"""A stand-in for every Node's kubelet. It only reports: no container runs."""

import threading
from contextlib import contextmanager, suppress

import requests

from tests.lab.api import ApiError
from tests.lab.boots import Boots
from tests.lab.charts import pods

NOT_READY = "node.kubernetes.io/not-ready"


@contextmanager
def kubelet(api):
    stopped = threading.Event()
    boots = Boots(api, lambda api, pod: _tend_unless_outdated(_tend_pod, api, pod))

    def follow(resource, tend):
        while not stopped.wait(0.1):
            with suppress(requests.RequestException, ApiError):  # A broken watch starts again from the present.
                for item in api.watch(resource):
                    if item["spec"].get("nodeName") not in boots.down:
                        _tend_unless_outdated(tend, api, item)

    for resource, tend in (("nodes", _tend_node), ("pods", _tend_pod)):
        threading.Thread(target=follow, args=(resource, tend), daemon=True).start()
    try:
        yield boots
    finally:
        boots.reset()
        stopped.set()


def is_ready(item):
    conditions = item["status"].get("conditions", [])
    return any(each["type"] == "Ready" and each["status"] == "True" for each in conditions)


def _tend_unless_outdated(tend, api, item):
    try:
        tend(api, item)
    except ApiError as error:
        if error.status not in (404, 409):  # The newer version is already on its way.
            raise


def _tend_node(api, node):
    """Lifts the taint that admission puts on every new Node."""
    taints = node["spec"].get("taints", [])
    rest = [taint for taint in taints if taint["key"] != NOT_READY]
    if is_ready(node) and rest != taints:
        version = {"resourceVersion": node["metadata"]["resourceVersion"]}
        api.patch("nodes", node["metadata"]["name"], {"metadata": version, "spec": {"taints": rest}})


def _tend_pod(api, pod):
    name, namespace = pod["metadata"]["name"], pod["metadata"]["namespace"]
    if not pod["spec"].get("nodeName"):
        return
    if "deletionTimestamp" in pod["metadata"]:
        options = {"gracePeriodSeconds": 0, "preconditions": {"uid": pod["metadata"]["uid"]}}
        api.request("DELETE", f"/api/v1/namespaces/{namespace}/pods/{name}", json=options)
        pods.stop(api, pod)
    elif stuck := pods.cannot_start(pod):
        api.patch("pods", f"{name}/status", {"status": stuck}, namespace)
    elif pod["status"]["phase"] == "Pending":
        pods.start(api, pod)
        is_job = any(owner["kind"] == "Job" for owner in pod["metadata"].get("ownerReferences", []))
        status = {
            "phase": "Succeeded" if is_job else "Running",
            "conditions": [
                {"type": "PodScheduled", "status": "True"},
                {"type": "Ready", "status": "False" if is_job else "True"},
            ],
        }
        api.patch("pods", f"{name}/status", {"status": status}, namespace)
