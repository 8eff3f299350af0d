"""Asks the API server what the account may do."""

from __future__ import annotations

from .client import ApiError, Client

_REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"


def may(client: Client, verb: str, resource: str, namespace: str = "") -> bool:
    """`resource` is of the core API, such as nodes/status. Where even asking is refused, the write must show."""
    plural, _, subresource = resource.partition("/")
    asked = {"verb": verb, "resource": plural, "subresource": subresource, "namespace": namespace}
    try:
        return bool(client.request("POST", _REVIEWS, {"spec": {"resourceAttributes": asked}})["status"]["allowed"])
    except ApiError:
        return True
