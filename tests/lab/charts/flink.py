"""A stand-in for the Flink operator: it rejects what the real one's main rules do, and writes the status as that does.

It starts no pod. A job whose jarURI has `batch` in it finishes, and one with `failing` fails. With `missing` in its
image, a cluster never starts.
"""

import json
import re
import threading
import time
from contextlib import suppress
from itertools import chain

from tests.lab.api import ApiError

ROOT = "/apis/flink.apache.org/v1beta1"
_MERGE = {"Content-Type": "application/merge-patch+json"}


def start(api, pod):
    if pod["metadata"].get("labels", {}).get("app") == "flink-operator":
        threading.Thread(target=_operate, args=(api, pod["metadata"]), daemon=True).start()


def _operate(api, pod):
    """For as long as its pod is there."""
    with suppress(ApiError, OSError):  # The lab may end first, and take its CA file along.
        text = api.get("configmaps", "flink-operator-config", pod["namespace"])["data"]["flink-conf.yaml"]
        defaults = dict(line.split(": ", 1) for line in text.splitlines() if ": " in line)
        watched = defaults.get("kubernetes.operator.watched.namespaces")
        while api.get("pods", pod["name"], pod["namespace"]):
            with suppress(ApiError):  # An object that has changed meanwhile is seen again.
                listed = (api.request("GET", f"{ROOT}/{plural}") for plural in ("flinkdeployments", "flinksessionjobs"))
                items = [item for each in listed for item in each.json()["items"]]
                for item in items:
                    namespace = item["metadata"]["namespace"]
                    if not watched or namespace in watched.split(","):
                        _tend(
                            api, item, [each for each in items if each["metadata"]["namespace"] == namespace], defaults
                        )
            time.sleep(0.1)


def _tend(api, item, neighbours, defaults):
    metadata, plural = item["metadata"], f"{item['kind'].lower()}s"
    path = f"{ROOT}/namespaces/{metadata['namespace']}/{plural}/{metadata['name']}"
    version, finalizer = {"resourceVersion": metadata["resourceVersion"]}, f"{plural}.flink.apache.org/finalizer"
    finalizers = metadata.get("finalizers", [])
    if "deletionTimestamp" in metadata:
        if finalizer in finalizers and not _holds_back(api, item, neighbours):
            rest = [each for each in finalizers if each != finalizer]
            api.request("PATCH", path, json={"metadata": version | {"finalizers": rest}}, headers=_MERGE)
    elif finalizer not in finalizers:
        api.request(
            "PATCH", path, json={"metadata": version | {"finalizers": [*finalizers, finalizer]}}, headers=_MERGE
        )
    elif (status := _next_status(item, neighbours, defaults)) != item.get("status", {}):
        api.request("PUT", f"{path}/status", json=item | {"status": status})


def _holds_back(api, item, neighbours):
    """The annotation stands for jobs that were submitted to a session cluster behind the operator's back."""
    metadata = item["metadata"]
    jobs = [each["metadata"]["name"] for each in neighbours if each["spec"].get("deploymentName") == metadata["name"]]
    if jobs and item["kind"] == "FlinkDeployment":
        message = f"The session jobs {jobs} should be deleted first"
    elif unmanaged := metadata.get("annotations", {}).get("lab.example.com/unmanaged-job"):
        message = f"The session cluster has non terminated jobs [{unmanaged}] that should be cancelled first"
    else:
        return False
    about = {"kind": item["kind"], **{key: metadata[key] for key in ("name", "namespace", "uid")}}
    event = {"metadata": {"name": metadata["uid"]}, "involvedObject": about, "reason": "CleanupFailed"}
    with suppress(ApiError):
        api.create("events", event | {"message": message}, metadata["namespace"])
    return True


def _next_status(item, neighbours, defaults):
    """One step on. A rejected spec leaves observedGeneration and the old job as they are."""
    spec, status = item["spec"], item.get("status", {})
    clusters = {each["metadata"]["name"]: each for each in neighbours if each["kind"] == "FlinkDeployment"}
    cluster = clusters.get(spec.get("deploymentName", item["metadata"]["name"]))
    if cluster is None:
        return status
    options = defaults | cluster["spec"].get("flinkConfiguration", {}) | spec.get("flinkConfiguration", {})
    if rejection := next(chain(_of_cluster(item, options), _of_job(spec, options)), None):
        error = _thrown("org.apache.flink.kubernetes.operator.exception.ValidationException", rejection)
        return {"lifecycleState": "FAILED"} | status | {"error": error}
    job = spec.get("job")
    is_suspended = (job or {}).get("state") == "suspended"
    if is_suspended and status.get("lifecycleState", "SUSPENDED") == "SUSPENDED":
        return status
    if cluster is not item and cluster.get("status", {}).get("jobManagerDeploymentStatus") != "READY":
        return status
    seen = {
        "observedGeneration": item["metadata"]["generation"],
        "reconciliationStatus": {"state": "DEPLOYED", "lastReconciledSpec": json.dumps({"spec": spec})},
    }
    if is_suspended:
        return seen | _states("SUSPENDED", "MISSING", "FINISHED")
    if status.get("observedGeneration") != seen["observedGeneration"]:
        return seen | _states("DEPLOYED", "DEPLOYING", job and "RECONCILING")
    if "missing" in spec.get("image", ""):
        error = _thrown("DeploymentFailedException", f'Back-off pulling image "{spec["image"]}"')
        return seen | _states("DEPLOYED", "ERROR", "RECONCILING") | {"error": error}
    if job and "failing" in job["jarURI"]:
        error = _thrown("JobException", "Recovery is suppressed", f"Cannot log in with {options.get('s3.secret-key')}")
        return seen | _states("FAILED", "READY", "FAILED") | {"error": error}
    return seen | _states("STABLE", "READY", job and ("FINISHED" if "batch" in job["jarURI"] else "RUNNING"))


def _states(lifecycle, manager, job):
    return {
        "lifecycleState": lifecycle,
        "jobManagerDeploymentStatus": manager,
        "jobStatus": {"state": job} if job else {},
    }


def _thrown(kind, message, *causes):
    return json.dumps({"type": kind, "message": message, "throwableList": [{"message": each} for each in causes]})


def _of_cluster(item, options):
    spec = item["spec"]
    if item["kind"] == "FlinkDeployment":
        if not re.fullmatch(r"[a-z]([-a-z\d]{0,43}[a-z\d])?", item["metadata"]["name"]):
            yield "The FlinkDeployment name is invalid"
        if "flinkVersion" not in spec:
            yield "Flink Version must be defined."
        for role in ("jobManager", "taskManager"):
            memory = spec.get(role, {}).get("resource", {}).get("memory")
            if not memory and f"{role.lower()}.memory.process.size" not in options:
                yield f"{role} resource memory must be defined"
        if spec.get("jobManager", {}).get("replicas", 1) > 1 and "high-availability.type" not in options:
            yield "High availability should be enabled when starting standby JobManagers."


def _of_job(spec, options):
    if job := spec.get("job"):
        if job.get("upgradeMode", "stateless") != "stateless" and "state.checkpoints.dir" not in options:
            yield "Checkpoint directory must be defined for last-state and savepoint upgrade modes"
        if job.get("upgradeMode") == "savepoint" and "state.savepoints.dir" not in options:
            yield "Job could not be upgraded with savepoint while no savepoint directory is set"
        if job.get("parallelism", 0) < 1 and "replicas" not in spec.get("taskManager", {}):
            yield "Job parallelism must be larger than 0"
    is_scaled = options.get("job.autoscaler.enabled") == "true"
    if is_scaled and float(options.get("job.autoscaler.utilization.target", 0.7)) > 1:
        yield "The AutoScalerOption job.autoscaler.utilization.target is invalid"
