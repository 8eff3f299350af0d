"""Reads and writes objects of any kind, which the API server's own catalogue locates."""

from __future__ import annotations

import threading
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from urllib.parse import quote

from .._common.errors import MetalpoolError
from .._model.node import FIELD_MANAGER, Json
from .client import CONNECTIONS, ApiError, Client


@dataclass(frozen=True)
class Resource:
    api_version: str
    kind: str
    plural: str
    namespaced: bool

    @property
    def group(self) -> str:
        return self.api_version.rpartition("/")[0]

    def path(self, namespace: str | None = None) -> str:
        within = f"/namespaces/{quote(namespace, safe='')}" if namespace and self.namespaced else ""
        return f"{_root(self.api_version)}{within}/{self.plural}"


class Objects:
    """`namespace` is for a manifest that names none. Call `refresh` once new kinds may have appeared."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self.resources: dict[tuple[str, str], Resource] = {}
        self._lock = threading.Lock()
        self.refresh()

    def refresh(self) -> None:
        with self._lock, ThreadPoolExecutor(CONNECTIONS) as pool:
            groups = self._client.get("/apis")["groups"]
            versions = ["v1", *(version["groupVersion"] for group in groups for version in group["versions"])]
            found = [resource for listed in pool.map(self._served_in, versions) for resource in listed]
            self.resources = {(each.api_version, each.kind): each for each in found}

    def resource(self, manifest: Json) -> Resource | None:
        return self.resources.get((manifest["apiVersion"], manifest["kind"]))

    def in_group(self, group: str) -> Iterator[tuple[str, Json]]:
        """Each object's kind and metadata. A kind is read in its preferred version, which the server lists first."""
        listed = [each for each in self.resources.values() if each.group == group]
        for kind, resource in {each.kind: each for each in reversed(listed)}.items():
            yield from ((kind, each["metadata"]) for each in self._client.items(resource.path()))

    def find(self, manifest: Json, namespace: str) -> Json | None:
        return self._client.find(self._path(manifest, namespace)) if self.resource(manifest) else None

    def apply(
        self, manifest: Json, namespace: str, dry_run: bool = False, strict: bool = True, final: Collection[int] = ()
    ) -> Json:
        """Server-side apply. `strict` refuses a field that the kind lacks, which is otherwise dropped in silence.

        An answer with a `final` status is not tried again.
        """
        query = f"fieldManager={FIELD_MANAGER}&force=true&fieldValidation={'Strict' if strict else 'Ignore'}"
        query += "&dryRun=All" if dry_run else ""
        path = f"{self._path(manifest, namespace)}?{query}"
        send = partial(self._client.request, "PATCH", path, manifest, content_type="application/apply-patch+yaml")
        try:
            return send(patient=False)
        except MetalpoolError as error:
            if "typed patch" in str(error):  # A wrong field comes back as a 500, which no retry would mend.
                raise
            if isinstance(error, ApiError) and error.status in final:
                raise
            return send()

    def replace(self, live: Json, manager: str, dry_run: bool = False) -> Json:
        """Conflicts if the object has changed since it was read."""
        query = f"fieldManager={manager}&fieldValidation=Ignore" + ("&dryRun=All" if dry_run else "")
        return self._client.request("PUT", f"{self._path(live, '')}?{query}", live, patient=False)

    def annotate(self, manifest: Json, namespace: str, annotations: Json) -> None:
        self._client.request("PATCH", self._path(manifest, namespace), {"metadata": {"annotations": annotations}})

    def delete(self, manifest: Json, namespace: str) -> None:
        """With what it owns. By default, a Job would leave its pods behind."""
        try:
            self._client.request("DELETE", f"{self._path(manifest, namespace)}?propagationPolicy=Background")
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise

    def _path(self, manifest: Json, namespace: str) -> str:
        resource, metadata = self.resource(manifest), manifest["metadata"]
        if resource is None:
            raise MetalpoolError(
                f"The cluster knows no {manifest['kind']} in {manifest['apiVersion']}. "
                "Check both, and that whatever defines the kind is installed."
            )
        return f"{resource.path(metadata.get('namespace') or namespace)}/{quote(metadata['name'], safe='')}"

    def _served_in(self, api_version: str) -> list[Resource]:
        try:
            listed = self._client.request("GET", _root(api_version), patient=False)
        except ApiError as error:
            # An add-on's API, such as the metrics server's, may be down for reasons of its own.
            if error.status in (HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.NOT_FOUND):
                return []
            listed = self._client.get(_root(api_version))
        return [
            Resource(api_version, each["kind"], each["name"], each["namespaced"])
            for each in listed.get("resources") or ()
            if "/" not in each["name"]
        ]


def core_object(kind: str, name: str) -> Json:
    """A manifest that only names an object of the core API, such as a Namespace."""
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}}


def _root(api_version: str) -> str:
    return f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
