"""Writes stand-ins for Stackable's operator charts, with the layout of values, CRDs and objects of each release."""

import json
import shutil
from pathlib import Path

RELEASES = ("24.11.1", "25.7.0", "25.11.0", "26.3.0", "26.7.0", "27.3.0", "0.0.0-dev")
OPERATORS = ("commons", "secret", "listener", "nifi")
_DRIVERS = {"secret": "secrets.stackable.tech", "listener": "listeners.stackable.tech"}
_ANYTHING = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


def write_chart(folder, operator, version):
    """Any operator that is not special has one Deployment and a kind such as NifiCluster."""
    release = (99, 0) if version == "0.0.0-dev" else tuple(map(int, version.split(".")[:2]))
    chart = folder / f"{operator}-operator"
    shutil.copytree(Path(__file__).with_name("stackable"), chart)
    workloads, crds, classes = _workloads(operator, release), _crds(operator, release), _classes(operator, release)
    crds_in_chart = release < ((25, 11) if operator == "secret" else (26, 3))
    if not crds_in_chart:
        workloads[0]["creates"] = [*crds, *(classes if operator == "secret" else ())]
    if crds[0]["spec"]["scope"] == "Namespaced":
        workloads[0]["operates"] = "/apis/{group}/v1alpha1/{names[plural]}".format(**crds[0]["spec"])
    values = _values(operator, release, workloads)
    files = {
        "Chart.yaml": {"apiVersion": "v2", "name": chart.name, "version": version, "appVersion": version},
        "values.yaml": values,
        "layout.json": {"workloads": workloads, "objects": _driver(operator, release) + classes * crds_in_chart},
    }
    if release >= (26, 7):
        files["values.schema.json"] = {"properties": {key: {} for key in values}, "additionalProperties": False}
    if crds_in_chart:
        (chart / "crds").mkdir()
        files |= {f"crds/{crd['metadata']['name']}.yaml": crd for crd in crds}
    for name, content in files.items():
        (chart / name).write_text(json.dumps(content))
    return chart


def _workloads(operator, release):
    def workload(kind, suffix, placement="", kubelet=""):
        driver = _DRIVERS[operator] if kind == "DaemonSet" else ""
        name = f"{operator}-operator{suffix}"
        return {"kind": kind, "name": name, "placement": placement, "driver": driver, "kubelet": kubelet, "creates": []}

    if operator == "secret" and release < (25, 11):
        return [workload("DaemonSet", "-daemonset")]
    if operator == "secret":
        node_driver = workload("DaemonSet", "-csi-node-driver", "csiNodeDriver", "csiNodeDriver")
        return [workload("Deployment", "", "controllerService"), node_driver]
    if operator == "listener" and release < (25, 11):
        return [workload("Deployment", "-deployment"), workload("DaemonSet", "-node-daemonset")]
    if operator == "listener":
        node_driver = workload("DaemonSet", "-csi-node-driver", "csiNodeDriver")
        return [workload("Deployment", "-csi-provisioner", "csiProvisioner"), node_driver]
    return [workload("Deployment", "-deployment")]


def _values(operator, release, workloads):
    values = {"image": {"pullSecrets": []}, "labels": {}}
    for workload in workloads:
        block = values.setdefault(workload["placement"], {}) if workload["placement"] else values
        block |= {"nodeSelector": {}, "tolerations": [], "affinity": {}, "podAnnotations": {}}
        if workload["driver"]:
            (values[workload["kubelet"]] if workload["kubelet"] else values)["kubeletDir"] = "/var/lib/kubelet"
    if operator == "secret" and release == (24, 11):
        values["secretMigrationJob"] = {"enabled": True}
    if operator == "listener":
        values["preset"] = "stable-nodes" if release < (25, 11) else "ephemeral-nodes"
    return values


def _crds(operator, release):
    def crd(group, kind, scope, spec=_ANYTHING):
        plural = kind.lower() + ("es" if kind.endswith("s") else "s")
        version = {"name": "v1alpha1", "served": True, "storage": True}
        version["schema"] = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec, "status": _ANYTHING}}}
        version |= {"subresources": {"status": {}}} if kind.endswith("Cluster") else {}
        return {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{plural}.{group}.stackable.tech"},
            "spec": {
                "group": f"{group}.stackable.tech",
                "names": {"kind": kind, "plural": plural},
                "scope": scope,
                "versions": [version],
            },
        }

    if operator == "commons":
        return [crd("authentication", "AuthenticationClass", "Cluster")]
    if operator == "secret":
        return [crd("secrets", "SecretClass", "Cluster")]
    if operator == "listener":
        fields = {"serviceType": {"type": "string"}}
        fields |= {"pinnedNodePorts": {"type": "boolean"}} if release >= (25, 11) else {}
        return [crd("listeners", "ListenerClass", "Cluster", {"type": "object", "properties": fields})]
    if operator == "spark-k8s":
        return [crd("spark", kind, "Namespaced") for kind in ("SparkHistoryServer", "SparkApplication")]
    return [crd(operator, f"{operator.title()}Cluster", "Namespaced")]


def _classes(operator, release):
    if operator == "secret":
        kind, name, spec = "SecretClass", "tls", {"backend": {"autoTls": {"ca": {"autoGenerate": True}}}}
    elif operator == "listener":
        service_type = '{{ eq .Values.preset "stable-nodes" | ternary "NodePort" "LoadBalancer" }}'
        kind, name, spec = "ListenerClass", "external-stable", {"serviceType": service_type}
        spec |= {"pinnedNodePorts": True} if release >= (25, 11) else {}
    else:
        return []
    return [{"apiVersion": f"{_DRIVERS[operator]}/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}]


def _driver(operator, release):
    if operator not in _DRIVERS:
        return []
    modes = ["Persistent"] if operator == "secret" and release >= (26, 3) else ["Ephemeral", "Persistent"]
    named = {"apiVersion": "storage.k8s.io/v1", "metadata": {"name": _DRIVERS[operator]}}
    return [
        {**named, "kind": "CSIDriver", "spec": {"attachRequired": False, "volumeLifecycleModes": modes}},
        {**named, "kind": "StorageClass", "provisioner": _DRIVERS[operator]},
    ]
