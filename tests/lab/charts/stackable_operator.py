"""A stand-in for a product's operator, written after operator-rs. It works for as long as its pod is there.

Like the real ones, it notes no observedGeneration, and tells of a spec that it rejects only in an Event.
"""

import hashlib
import json
import threading
import time
from contextlib import suppress

from tests.lab.api import ApiError

# On an operator's pod: the path of its kind, such as `/apis/nifi.stackable.tech/v1alpha1/nificlusters`.
OPERATES = "lab.example.com/operates"
_APPLY = {"Content-Type": "application/apply-patch+yaml"}


def start(api, pod):
    if path := pod["metadata"].get("annotations", {}).get(OPERATES):
        threading.Thread(target=_operate, args=(api, pod, path), daemon=True).start()


def pod_spec(role, group):
    """The group's config replaces the role's field by field. Then each podOverrides is merged over that."""
    config = {}
    for level in (role, group):
        config |= {key: each for key, each in level.get("config", {}).get("affinity", {}).items() if each is not None}
    spec = _deep_merge({}, {"nodeSelector": config.pop("nodeSelector", None), "affinity": config})
    for level in (role, group):
        spec = _deep_merge(spec, level.get("podOverrides", {}).get("spec", {}))
    return spec


def _deep_merge(base, other):
    """As k8s-openapi does, for the fields that matter here."""
    result = dict(base)
    for key, value in other.items():
        if isinstance(value, dict) and key != "nodeSelector":
            result[key] = _deep_merge(result.get(key, {}), value)
        elif value is not None:
            result[key] = value
    return result


def _operate(api, pod, path):
    name, namespace, uid = (pod["metadata"][key] for key in ("name", "namespace", "uid"))
    version, applied = pod["spec"]["containers"][0]["image"].rpartition(":")[2], {}
    with suppress(OSError, ApiError):  # The pod has gone, or the whole lab.
        while api.get("pods", name, namespace)["metadata"]["uid"] == uid:
            with suppress(ApiError):  # The kind is not served yet, or the product has just gone.
                for product in api.request("GET", path).json()["items"]:
                    _reconcile(api, product, version, applied)
            time.sleep(0.25)


def _reconcile(api, product, version, applied):
    metadata, spec = product["metadata"], product["spec"]
    operation = spec.get("clusterOperation", {})
    paused, stopped = operation.get("reconciliationPaused", False), operation.get("stopped", False)
    is_new = applied.get(metadata["uid"]) != metadata["generation"]
    if "productVersion" not in (spec.get("image") or {}):
        if is_new:
            _complain(api, product, f"Invalid{product['kind']}", "object is invalid: missing field `productVersion`")
        applied[metadata["uid"]] = metadata["generation"]
        return
    wanted = list(_stateful_sets(product, version, stopped))
    root = f"/apis/apps/v1/namespaces/{metadata['namespace']}/statefulsets"
    for each in wanted if is_new and not paused else ():
        path = f"{root}/{each['metadata']['name']}?fieldManager=operator&force=true"
        api.request("PATCH", path, json=each, headers=_APPLY)
    applied[metadata["uid"]] = metadata["generation"]

    live = (api.get("statefulsets", each["metadata"]["name"], metadata["namespace"]) for each in wanted)
    short = [each["metadata"]["name"] for each in live if not _is_available(each)]
    available = f"StatefulSet {json.dumps(short)} missing ready replicas."
    conditions = [
        {
            "type": "Available",
            "status": str(not short),
            "message": available if short else "All StatefulSet are ready.",
        },
        {"type": "ReconciliationPaused", "status": str(paused)},
        {"type": "Stopped", "status": "Unknown" if paused and stopped else str(stopped)},
    ]
    if product["kind"].endswith("Cluster") and product.get("status") != {"conditions": conditions}:
        path = f"/apis/{product['apiVersion']}/namespaces/{metadata['namespace']}/{product['kind'].lower()}s"
        status = {"apiVersion": product["apiVersion"], "kind": product["kind"], "status": {"conditions": conditions}}
        api.request("PATCH", f"{path}/{metadata['name']}/status?fieldManager=operator", json=status, headers=_APPLY)


def _is_available(stateful_set):
    """One with no replicas never is."""
    return 0 != stateful_set["spec"]["replicas"] == stateful_set["status"].get("availableReplicas", 0)


def _stateful_sets(product, version, stopped):
    name, spec, app = product["metadata"]["name"], product["spec"], product["apiVersion"].partition(".")[0]
    if product["kind"] == "SparkHistoryServer":
        app = "spark-k8s" if version.startswith(("24.", "25.3.")) else "spark-history"
    roles = {key: each for key, each in spec.items() if isinstance(each, dict) and "roleGroups" in each}
    groups = [(role, group) for role in roles for group in roles[role]["roleGroups"]]
    for role, group in groups:
        settings, component = roles[role]["roleGroups"][group] or {}, role.lower().removesuffix("s")
        selector = {"name": app, "instance": name, "component": component, "role-group": group}
        labels = {f"app.kubernetes.io/{key}": value for key, value in selector.items()}
        # As commons-operator restarts the pods when their ConfigMap changes.
        config = hashlib.sha256(json.dumps(spec.get("clusterConfig"), sort_keys=True).encode()).hexdigest()
        image = f"registry.example.com/{app}:{spec['image']['productVersion']}-stackable{version}"
        pod = {"containers": [{"name": app, "image": image}], **pod_spec(roles[role], settings)}
        storage = settings.get("config", {}).get("resources", {}).get("storage", {})
        stateful_set = {
            "apiVersion": "apps/v1",
            "kind": "StatefulSet",
            "metadata": {
                "name": f"{name}-{component}-{group}",
                "labels": {**labels, "app.kubernetes.io/version": image.rpartition(":")[2]},
                "ownerReferences": [{**_reference(product), "controller": True}],
            },
            "spec": {
                "replicas": 0 if stopped else settings.get("replicas", 1),
                "podManagementPolicy": "Parallel",
                "selector": {"matchLabels": labels},
                "template": {"metadata": {"labels": labels, "annotations": {"config": config}}, "spec": pod},
                "volumeClaimTemplates": [_claim(volume, each["capacity"]) for volume, each in storage.items()],
            },
        }
        for patch in spec.get("objectOverrides", ()):
            if (patch["metadata"]["name"], patch["metadata"].get("namespace")) == (
                stateful_set["metadata"]["name"],
                product["metadata"]["namespace"],
            ):
                stateful_set = _deep_merge(stateful_set, patch)
        yield stateful_set


def _claim(name, capacity):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": capacity}}}
    return {"metadata": {"name": name}, "spec": spec}


def _reference(product):
    named = {key: product["metadata"][key] for key in ("name", "uid")}
    return {"apiVersion": product["apiVersion"], "kind": product["kind"], **named}


def _complain(api, product, reason, note):
    namespace = product["metadata"]["namespace"]
    event = {
        "metadata": {"generateName": f"{product['metadata']['name']}-"},
        "regarding": {**_reference(product), "namespace": namespace},
        "eventTime": time.strftime("%Y-%m-%dT%H:%M:%S.000000Z", time.gmtime()),
        "reportingController": product["apiVersion"].partition("/")[0],
        "reportingInstance": "operator",
        "type": "Warning",
        "action": "Reconcile",
        "reason": reason,
        "note": note,
    }
    api.request("POST", f"/apis/events.k8s.io/v1/namespaces/{namespace}/events", json=event)
