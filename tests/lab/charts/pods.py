"""What a chart's pods would do to the cluster if their containers ran. The stand-in kubelet does it for them."""

import json
import re
from contextlib import suppress

from tests.lab.api import ApiError
from tests.lab.charts import flink, stackable_operator
from tests.lab.processes import wait_for

# Holds the cluster-wide objects that an operator makes when it starts, as JSON.
CREATES = "lab.example.com/creates"
# On a Node: the only folder in which its kubelet finds a CSI driver. Without it, any will do.
KUBELET_DIR = "lab.example.com/kubelet-dir"


def cannot_start(pod):
    """The status of a pod whose image has `missing` in its name; None for any other."""
    for container in pod["spec"]["containers"]:
        if "missing" in container["image"]:
            state = {"waiting": {"reason": "ImagePullBackOff"}}
            named = {"name": container["name"], "image": container["image"], "imageID": ""}
            return {"containerStatuses": [{**named, "ready": False, "restartCount": 0, "state": state}]}
    return None


def start(api, pod):
    for manifest in json.loads(pod["metadata"].get("annotations", {}).get(CREATES, "[]")):
        _create(api, manifest)
    _register_drivers(api, pod)
    _lift_startup_taint(api, pod)
    flink.start(api, pod)
    stackable_operator.start(api, pod)


def stop(api, pod):
    _register_drivers(api, pod)


def _create(api, manifest):
    """As Stackable's operators do: a CRD is kept up to date, and anything else is made if it is missing."""
    kind = manifest["kind"].lower()
    path = f"/apis/{manifest['apiVersion']}/{kind}{'es' if kind.endswith('s') else 's'}"

    def created():
        try:
            if kind == "customresourcedefinition":
                headers = {"Content-Type": "application/apply-patch+yaml"}
                query = "fieldManager=operator&force=true"
                api.request("PATCH", f"{path}/{manifest['metadata']['name']}?{query}", json=manifest, headers=headers)
            else:
                api.request("POST", path, json=manifest)
        except ApiError as error:
            return error.status == 409  # Anything else may be a kind that is not served yet.
        return True

    wait_for(created, f"the {manifest['kind']} {manifest['metadata']['name']}")


def _lift_startup_taint(api, pod):
    """As node-sitter's init container does."""
    environment = (entry for each in pod["spec"].get("initContainers", ()) for entry in each.get("env", ()))
    keys = {entry.get("value") for entry in environment if entry["name"] == "TAINT_NAME"}

    def lifted():
        node = api.get("nodes", pod["spec"]["nodeName"])
        rest = [taint for taint in node["spec"].get("taints", ()) if taint["key"] not in keys]
        version = {"resourceVersion": node["metadata"]["resourceVersion"]}
        try:
            api.patch("nodes", node["metadata"]["name"], {"metadata": version, "spec": {"taints": rest or None}})
        except ApiError as error:
            return error.status != 409
        return True

    if any(keys):
        wait_for(lifted, "the start-up taint to go")


def _drivers(pod, folder=None):
    words = " ".join(word for container in pod["spec"]["containers"] for word in container.get("args", ()))
    return re.findall(rf"--kubelet-registration-path={folder or '[^ ]*'}/plugins/([^/\s]+)/", words)


def _register_drivers(api, pod):
    if not _drivers(pod):
        return
    node = pod["spec"]["nodeName"]
    pods = api.list("pods", fieldSelector=f"spec.nodeName={node}")
    folder = api.get("nodes", node)["metadata"].get("annotations", {}).get(KUBELET_DIR)
    names = {name for each in pods if "deletionTimestamp" not in each["metadata"] for name in _drivers(each, folder)}
    with suppress(ApiError):
        api.delete("csinodes", node)
    drivers = [{"name": name, "nodeID": node} for name in sorted(names)]
    api.create("csinodes", {"metadata": {"name": node}, "spec": {"drivers": drivers}})
