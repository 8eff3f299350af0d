"""Applies plain manifests, such as the products that an operator runs."""

from __future__ import annotations

import base64
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus

from .._common.documents import dig
from .._common.errors import MetalpoolError
from .._common.hiding import Secrets
from .._kube.client import ApiError
from .._kube.objects import Objects, core_object
from .._model.node import Json
from . import changes
from .values import merged


@dataclass(frozen=True)
class ObjectChange:
    """What applying, or else deleting, a manifest would do. `before` and `after` are None where there is no object.

    `is_exact` says that `after` is the API server's answer, not our estimate.
    """

    manifest: Json = field(repr=False)
    namespace: str
    before: Json | None = field(repr=False)
    after: Json | None = field(repr=False)
    is_exact: bool = False

    @property
    def verb(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "update"

    @property
    def within(self) -> str | None:
        found: str | None = dig(self.before or self.after, "metadata", "namespace")
        return found

    def __str__(self) -> str:
        return f"{self.verb} {changes.title(self.manifest)}" + (f" in {self.within}" if self.within else "")

    def diffs(self, secrets: Secrets) -> list[changes.Diff]:
        before, after = (changes.indexed(filter(None, [each]), self.namespace) for each in (self.before, self.after))
        return changes.diffs(before, after, secrets)


def with_namespaces(objects: Objects, manifests: Iterable[Json], namespace: str) -> list[Json]:
    """The manifests, led by the Namespaces that they need and the cluster lacks."""
    listed = sorted(manifests, key=lambda each: each["kind"] != "Namespace")
    declared = {each["metadata"]["name"] for each in listed if each["kind"] == "Namespace"}
    homes = {changes.identity(each, namespace)[1] for each in listed if _is_namespaced(objects, each)} - declared
    return [*missing_namespaces(objects, sorted(homes)), *listed]


def missing_namespaces(objects: Objects, names: Iterable[str]) -> list[Json]:
    needed = (core_object("Namespace", name) for name in names)
    return [each for each in needed if objects.find(each, "") is None]


def preview(objects: Objects, manifest: Json, namespace: str, excused: Collection[int]) -> ObjectChange:
    """Asks the API server by a dry run. A plain comparison does for an unknown kind, or an `excused` refusal."""
    manifest = with_encoded_data(manifest)
    live = objects.find(manifest, namespace)
    before = live and changes.without_server_fields(live)
    if objects.resource(manifest):
        try:
            tried = objects.apply(manifest, namespace, dry_run=True, final=excused)
            return ObjectChange(manifest, namespace, before, changes.without_server_fields(tried), is_exact=True)
        except ApiError as error:
            if error.status not in (HTTPStatus.NOT_FOUND, *excused):  # Not found is a namespace that is yet to come.
                raise MetalpoolError(f"{changes.title(manifest)} is refused. {error}") from None
    after = before if changes.contains(before, manifest) else merged(before or {}, manifest)
    return ObjectChange(manifest, namespace, before, after)


def _is_namespaced(objects: Objects, manifest: Json) -> bool:
    """Of the kinds that an operator is yet to define, the classes are the ones that hold for the whole cluster."""
    resource = objects.resource(manifest)
    if resource:
        return resource.namespaced
    return "namespace" in manifest["metadata"] or not manifest["kind"].endswith("Class")


def with_encoded_data(manifest: Json) -> Json:
    """Server-side apply cannot remove a key of a Secret that was given as stringData."""
    if manifest["kind"] != "Secret":
        return manifest
    plain, encoded = (manifest.get(key) or {} for key in ("stringData", "data"))
    for data in (plain, encoded):
        if not isinstance(data, Mapping) or not all(isinstance(value, str) for value in data.values()):
            raise MetalpoolError(f"The data of {changes.title(manifest)} must all be text. Put it in quotes.")
    data = {**encoded, **{key: base64.b64encode(text.encode()).decode() for key, text in plain.items()}}
    return {key: value for key, value in manifest.items() if key != "stringData"} | ({"data": data} if data else {})
