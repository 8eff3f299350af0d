"""Asks the cluster where pods or manifests fit."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from .._common.errors import MetalpoolError
from .._common.text import some, suggestion
from .._kube.client import Client
from .._kube.nodes import list_nodes
from .._kube.workloads import PODS
from .explanation import explanation
from .fit import Subject, placements
from .manifests import workloads_in

_NAME = re.compile(r"[a-z0-9]([-a-z0-9.]*[a-z0-9])?")


def explain_pods(
    client: Client, name: str | None = None, namespace: str | None = None, whole: bool = False
) -> dict[str, Any]:
    """Explains the pod `name`, which may be `namespace/name`, or else every Pending pod."""
    if name and "/" in name:
        namespace, name = name.split("/", 1)
    for word in (namespace, name):
        if word is not None and not _NAME.fullmatch(word):
            raise MetalpoolError(f"{word!r} is not a Kubernetes name. Name a pod as name or as namespace/name.")
    subjects = [_named(client, name, namespace)] if name else _pending(client, namespace)
    return _result(client, subjects, f"No pod is Pending in {namespace or 'any namespace'}", whole)


def explain_manifests(client: Client, manifests: Iterable[object], namespace: str | None = None) -> dict[str, Any]:
    return _result(client, workloads_in(manifests, namespace), "The manifests hold no workload")


def _result(client: Client, subjects: list[Subject], otherwise: str, whole: bool = False) -> dict[str, Any]:
    found = placements(subjects, list_nodes(client).values() if subjects else ())
    return {
        "changed": False,
        "placements": [placement.as_result() for placement in found],
        "lines": explanation(found, whole) or [otherwise],
    }


def _pending(client: Client, namespace: str | None) -> list[Subject]:
    pods = _pods(client, namespace, "status.phase=Pending")
    if namespace and not pods and client.find(f"/api/v1/namespaces/{namespace}") is None:
        raise MetalpoolError(f"There is no namespace {namespace}. Check its name, and the cluster.")
    return pods


def _named(client: Client, name: str, namespace: str | None) -> Subject:
    pods = _pods(client, namespace, f"metadata.name={name}")
    if len(pods) > 1:
        raise MetalpoolError(f"Several pods are called {name}. Name one of them: {some(map(str, pods))}")
    if not pods:
        pending = [pod.name for pod in _pending(client, namespace)][:20]
        hint = f" Among the Pending pods, {suggestion(name, pending)}" if pending else " No pod is Pending there."
        raise MetalpoolError(f"There is no pod {name} in {namespace or 'any namespace'}.{hint}")
    return pods[0]


def _pods(client: Client, namespace: str | None, fields: str) -> list[Subject]:
    path = f"/api/v1/namespaces/{namespace}/pods" if namespace else PODS
    return [Subject.from_pod(pod) for pod in client.items(path, fieldSelector=fields)]
