"""Evicts pods through the Eviction API, which honours PodDisruptionBudgets."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterable, Mapping
from http import HTTPStatus

from .._common.errors import MetalpoolError
from .._common.text import counted, printable, some
from .._common.waiting import Backoff, throttled
from .._kube.client import ApiError, Client
from .._kube.cluster import lacking
from .._kube.credentials import CredentialError
from .._kube.workloads import PODS
from .._model.node import Json
from .._model.pod import Pod
from .budgets import OVERLAP_REMEDY, DisruptionBudget

_LISTED = 10
_REMIND_EVERY = 30.0
_TERMINATING = "evicted, but still terminating"
_OUTAGE = "An outage of the API server stopped the evictions. {} Run again once it is back."
# How the API server introduces the words of a webhook, or of a ValidatingAdmissionPolicy.
_DENIAL = re.compile(r"denied (the )?request")


class PodsLeftError(MetalpoolError):
    """`left` holds the pods that have not gone, each with the cause."""

    def __init__(self, message: str, left: Mapping[Pod, str]) -> None:
        super().__init__(message)
        self.left = dict(left)


class EvictionError(PodsLeftError):
    """The deadline passed. More time might have helped, so the remedy is the caller's to add."""

    def __init__(self, left: Mapping[Pod, str], timeout: float) -> None:
        lines = [f"- {pod}: {cause}" for pod, cause in left.items()]
        rest = [f"- and {len(lines) - _LISTED} more"] if len(lines) > _LISTED else []
        heading = f"{counted(len(left), 'pod')} did not leave in {timeout:g} s:"
        super().__init__("\n".join([heading, *lines[:_LISTED], *rest]), left)


class _OutageError(MetalpoolError):
    """The API server does not answer, or says that it cannot serve."""


class _RefusedError(MetalpoolError):
    """A refusal that waiting cannot cure."""


def list_budgets(client: Client) -> tuple[DisruptionBudget, ...] | None:
    """None if the account may not list them."""
    try:
        return tuple(map(DisruptionBudget.from_api, client.items("/apis/policy/v1/poddisruptionbudgets")))
    except ApiError as error:
        if error.status != HTTPStatus.FORBIDDEN:
            raise
        return None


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
    backoff, remind = Backoff(0.2, 3, growth=1.5), throttled(progress, _REMIND_EVERY)
    left = dict.fromkeys(pods, "")
    outage: _OutageError | None = None

    while left:
        try:
            _ask_all(client, left, check, progress, on_evicted)
            backoff.wait()
            check()
            present = _uids_on(client, {pod.node or "" for pod in left})
            left, outage = {pod: cause for pod, cause in left.items() if pod.uid in present}, None
            if left:
                causes = some((f"{pod} ({cause})" for pod, cause in left.items()), 3)
                remind(f"Waiting for up to {max(deadline - time.monotonic(), 0):.0f} s more for {causes}")
        except _OutageError as error:
            if not outage:
                progress("Waiting for the API server, which is unavailable")
            outage = error
            backoff.wait()
        except _RefusedError as error:
            raise _stopped(str(error), left) from None
        except MetalpoolError:
            if not outage:
                raise
            raise _stopped(_OUTAGE.format(outage), left) from None  # It is the outage that has cost the run its Lease.
        if left and time.monotonic() >= deadline:
            raise _stopped(_OUTAGE.format(outage), left) if outage else EvictionError(left, timeout)


def _stopped(message: str, left: Mapping[Pod, str]) -> PodsLeftError:
    return PodsLeftError(message, {pod: cause for pod, cause in left.items() if cause != _TERMINATING})


def _ask_all(
    client: Client,
    left: dict[Pod, str],
    check: Callable[[], None],
    progress: Callable[[str], None],
    on_evicted: Callable[[Pod], None],
) -> None:
    for pod, previous in left.items():
        if previous != _TERMINATING:
            check()
            left[pod] = _request_eviction(client, pod)
            if left[pod] == _TERMINATING:
                progress(f"Evicting {pod}")
                on_evicted(pod)
            elif left[pod] != previous:
                progress(f"Waiting to evict {pod}: {left[pod]}")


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
        _send(client, "POST", f"/api/v1/namespaces/{pod.namespace}/pods/{pod.name}/eviction", eviction)
    except ApiError as error:
        return _refusal(client, pod, error)
    return _TERMINATING


def _refusal(client: Client, pod: Pod, error: ApiError) -> str:
    """Raises for a refusal that waiting cannot cure."""
    words = printable(str(error.body.get("message", error))).rstrip(".")
    causes = {each.get("reason"): each.get("message", "") for each in error.body.get("details", {}).get("causes", ())}
    # A conflict is a replaced pod or a contended budget. The next look at the Node tells which.
    may_pass = error.status == HTTPStatus.CONFLICT or _is_busy(error)
    if _DENIAL.search(words):  # Its status is the webhook's own choice.
        if may_pass:
            return words
        raise _RefusedError(f"{pod} cannot be evicted: {words}. Do as that asks, or move the pod yourself.")
    if "more than one PodDisruptionBudget" in words:
        raise _RefusedError(f"{pod} has more than one PodDisruptionBudget. {OVERLAP_REMEDY}.")
    if error.is_unknown_path:
        raise MetalpoolError(f"No pod can be evicted: {_too_old(client)}")
    if "DisruptionBudget" in causes:
        return f"blocked by a PodDisruptionBudget ({causes['DisruptionBudget'].rstrip('.')})"
    if error.status == HTTPStatus.NOT_FOUND or "NamespaceTerminating" in causes:
        return _TERMINATING
    if error.status == HTTPStatus.TOO_MANY_REQUESTS:
        return "the API server is throttling requests"
    if may_pass:
        return words
    raise error


def _uids_on(client: Client, nodes: Iterable[str]) -> set[str]:
    try:
        pages = [_send(client, "GET", f"{PODS}?fieldSelector=spec.nodeName%3D{node}") for node in nodes]
    except ApiError as error:
        raise _OutageError(str(error)) if _is_busy(error) else error from None
    return {pod["metadata"]["uid"] for page in pages for pod in page.get("items") or ()}


def _send(client: Client, method: str, path: str, body: Json | None = None) -> Json:
    """Does not sit out an outage, which would then pass for pods that are slow to leave."""
    try:
        return client.request(method, path, body, patient=False)
    except (ApiError, CredentialError):
        raise
    except MetalpoolError as error:
        raise _OutageError(str(error)) from None


def _is_busy(error: ApiError) -> bool:
    return error.status == HTTPStatus.TOO_MANY_REQUESTS or error.status >= HTTPStatus.INTERNAL_SERVER_ERROR
