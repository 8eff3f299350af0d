"""Finds the fields and choices that a CRD would refuse, before it is in the cluster for the API server to judge by."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from ..._common.documents import dig
from ..._common.text import suggestion
from ..._model.node import Json


def mismatches(manifest: Json, crds: Iterable[Json]) -> Iterator[str]:
    for crd in (each["spec"] for each in crds):
        for version in crd["versions"]:
            api_version = f"{crd['group']}/{version['name']}"
            if api_version == manifest["apiVersion"] and crd["names"]["kind"] == manifest["kind"]:
                schema = dig(version, "schema", "openAPIV3Schema", "properties", "spec") or {}
                yield from _mismatches(manifest.get("spec"), schema, "spec")


def _mismatches(value: object, schema: Json, where: str) -> Iterator[str]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _mismatches(item, schema.get("items") or {}, f"{where}[{index}]")
    elif isinstance(value, Mapping):
        known = schema.get("properties") or {}
        is_closed = known and not schema.get("x-kubernetes-preserve-unknown-fields")
        for name, item in value.items():
            if name in known:
                yield from _mismatches(item, known[name], f"{where}.{name}")
            elif is_closed:
                yield f"{where}.{name} is not a field; {suggestion(name, known, 'leave it out')}"
    elif value is not None and value not in schema.get("enum", [value]):
        yield f"{where} cannot be {value}; use one of: {', '.join(map(str, schema['enum']))}"
