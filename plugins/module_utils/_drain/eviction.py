"""Evicts pods through the Eviction API, which honours PodDisruptionBudgets."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Mapping
from http import HTTPStatus

from .._common.errors import MetalpoolError
from .._common.text import counted
from .._common.waiting import Backoff
from .._kube.client import ApiError, Client
from .._kube.cluster import lacking
from .._kube.credentials import CredentialError
from .._kube.workloads import PODS
from .._model.pod import Pod

_LISTED = 10
_TERMINATING = "evicted, but still terminating"


class EvictionError(MetalpoolError):
    """The deadline passed. `left` holds the pods that are still there, each with the cause."""

    def __init__(self, left: Mapping[Pod, str], timeout: float) -> None:
        self.left = dict(left)
        lines = [f"- {pod}: {cause}" for pod, cause in left.items()]
        rest = [f"- and {len(lines) - _LISTED} more"] if len(lines) > _LISTED else []
        super().__init__(
            "\n".join([f"{counted(len(left), 'pod')} did not leave in {timeout:g} s:", *lines[:_LISTED], *rest])
        )


def eviction_obstacle(client: Client) -> str | None:
    """Why no pod can be evicted from this cluster, if that is so. Ask before a cordon goes up."""
    served = {each["name"]: each.get("version") for each in client.get("/api/v1")["resources"]}
    return None if served.get("pods/eviction") == "v1" else _too_old(client)


def _too_old(client: Client) -> str:
    return lacking(client, "the Eviction API, policy/v1", "1.22")


def evict(
    client: Client,
    pods: Iterable[Pod],
    *,
    timeout: float,
    check: Callable[[], None],
    progress: Callable[[str], None],
    on_evicted: Callable[[Pod], None] = lambda pod: None,
) -> None:
    """Returns once all of `pods` are gone. `check` raises if this run may no longer write."""
    deadline = time.monotonic() + timeout
    backoff = Backoff(0.2, 3, growth=1.5)
    left = dict.fromkeys(pods, "")
    while left:
        for pod, previous in left.items():
            if previous != _TERMINATING:
                check()
                left[pod] = _request_eviction(client, pod)
                if left[pod] == _TERMINATING:
                    progress(f"Evicting {pod}")
                    on_evicted(pod)
                elif left[pod] != previous:
                    progress(f"Waiting to evict {pod}: {left[pod]}")
        backoff.wait()
        check()
        present = _uids_on(client, {pod.node or "" for pod in left})
        left = {pod: cause for pod, cause in left.items() if pod.uid in present}
        if left and time.monotonic() >= deadline:
            raise EvictionError(left, timeout)


def _request_eviction(client: Client, pod: Pod) -> str:
    """Returns why the pod may still be there."""
    eviction = {
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": {"namespace": pod.namespace, "name": pod.name},
        # A StatefulSet's replacement has the same name, and must not be hit.
        "deleteOptions": {"preconditions": {"uid": pod.uid}},
    }
    try:
        client.request("POST", f"/api/v1/namespaces/{pod.namespace}/pods/{pod.name}/eviction", eviction, patient=False)
    except ApiError as error:
        if error.is_unknown_path:
            raise MetalpoolError(f"No pod can be evicted: {_too_old(client)}") from None
        return _refusal(error)
    except CredentialError:
        raise
    except MetalpoolError:
        return "the API server could not be reached"
    return _TERMINATING


def _refusal(error: ApiError) -> str:
    """Raises for a refusal that waiting cannot cure."""
    causes = {each.get("reason"): each.get("message", "") for each in error.body.get("details", {}).get("causes", ())}
    if "DisruptionBudget" in causes:
        return f"blocked by a PodDisruptionBudget ({causes['DisruptionBudget'].rstrip('.')})"
    if error.status == HTTPStatus.NOT_FOUND or "NamespaceTerminating" in causes:
        return _TERMINATING
    if error.status == HTTPStatus.TOO_MANY_REQUESTS:
        return "the API server is throttling requests"
    # A conflict is a replaced pod or a contended budget. The next look at the Node tells which.
    if error.status == HTTPStatus.CONFLICT or error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return str(error.body.get("message", error)).rstrip(".")
    raise error


def _uids_on(client: Client, nodes: Iterable[str]) -> set[str]:
    return {
        pod["metadata"]["uid"] for node in nodes for pod in client.items(PODS, fieldSelector=f"spec.nodeName={node}")
    }
