"""Finds the workloads among manifests, which no API server has checked yet."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from .._common.documents import check_shape, dig, yaml_documents
from .._common.errors import InvalidValueError, MetalpoolError
from .._model.node import EFFECTS, Json
from .._model.pod import REQUIRED, Constraints
from .._model.selector import OPERATORS
from .fit import Subject

_TEMPLATE = ("spec", "template", "spec")
POD_SPECS = {
    "Pod": ("spec",),
    "CronJob": ("spec", "jobTemplate", *_TEMPLATE),
    **dict.fromkeys(
        ("DaemonSet", "Deployment", "Job", "ReplicaSet", "ReplicationController", "StatefulSet"), _TEMPLATE
    ),
}
_BUILT_IN_GROUPS = ("", "apps", "batch")

_REQUIREMENT = {"key": str, "operator": OPERATORS, "values": [str], all: ("key", "operator")}
_TERM = {"matchExpressions": [_REQUIREMENT], "matchFields": [_REQUIREMENT]}
_TOLERATION = {"key": str, "operator": ("", "Equal", "Exists", "Gt", "Lt"), "value": str, "effect": ("", *EFFECTS)}
_POD_SPEC = {
    "nodeName": str,
    "nodeSelector": {str: str},
    "affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [_TERM]}}},
    "tolerations": [_TOLERATION],
}


def workloads_in(manifests: Iterable[object], namespace: str | None = None) -> list[Subject]:
    """Each of `manifests` is an object, a list of them, or YAML text. `namespace` is for those that name none."""
    subjects = []
    for manifest in objects_in(manifests):
        metadata = _mapping_at(manifest, ("metadata",)) or {}
        name = str(metadata.get("name") or metadata.get("generateName") or "(unnamed)")
        try:
            spec = _pod_spec(manifest)
        except InvalidValueError as error:
            raise MetalpoolError(f"The manifest of {manifest['kind']} {name} is not valid: {error}") from None
        if spec is not None:
            read = Constraints.of_daemon_set if manifest["kind"] == "DaemonSet" else Constraints.from_api
            home = metadata.get("namespace") or namespace
            subjects.append(Subject(manifest["kind"], home, name, read(spec), pinned_to=spec.get("nodeName") or None))
    return subjects


def pod_with(name: str, spec: Json) -> Subject:
    """Stands for the pods that an operator will make with this spec."""
    check_shape(spec, _POD_SPEC, "spec")
    return Subject("Pod", None, name, Constraints.from_api(spec), pinned_to=spec.get("nodeName") or None)


def objects_in(items: Iterable[object]) -> Iterator[Json]:
    for item in items:
        if isinstance(item, str):
            yield from objects_in(_documents(item))
        elif isinstance(item, list):
            yield from objects_in(item)
        elif isinstance(item, Mapping) and isinstance(item.get("kind"), str):
            is_list = item["kind"].endswith("List") and isinstance(item.get("items"), list)
            yield from objects_in(item["items"]) if is_list else [item]
        elif item is not None:
            raise MetalpoolError("One of the manifests has no kind. Give whole Kubernetes objects.")


def _documents(text: str) -> list[object]:
    try:
        documents = list(yaml_documents(text))
    except InvalidValueError as error:
        raise MetalpoolError(f"The manifests are {error}. Correct the text.") from None
    if not all(document is None or isinstance(document, Mapping) for document in documents):
        raise MetalpoolError(
            "The manifests hold text that is no Kubernetes object. Pass a file's content, not its path."
        )
    return documents


def _pod_spec(manifest: Json) -> Json | None:
    group = str(manifest.get("apiVersion", "")).rpartition("/")[0]
    path = POD_SPECS.get(manifest["kind"]) if group in _BUILT_IN_GROUPS else None
    spec = _mapping_at(manifest, path or _TEMPLATE)
    if path is None and "containers" not in (spec or {}):  # A custom resource counts if it has a pod template.
        return None
    where = ".".join(path or _TEMPLATE)
    if spec is None:
        raise InvalidValueError(f"it has no {where}; add the pod's spec there")
    check_shape(spec, _POD_SPEC, where)
    return spec


def _mapping_at(manifest: Json, path: Iterable[str]) -> Json | None:
    found = dig(manifest, *path)
    return found if isinstance(found, Mapping) else None
