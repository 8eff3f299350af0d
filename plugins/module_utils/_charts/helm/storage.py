"""Reads Helm's releases from the Secrets that hold them: one request, where Helm needs three processes for each."""

from __future__ import annotations

import base64
import gzip
import json
import zlib
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

from ..._common.documents import dig
from ..._common.errors import MetalpoolError
from ..._kube.client import Client
from ..._model.node import Json
from ..installed import RECORD, Installed, Record


def list_releases(client: Client, namespace: str | None = None, name: str | None = None) -> list[Installed]:
    selector = "owner=helm,status!=superseded" + (f",name={name}" if name else "")
    histories: dict[tuple[str, str], list[Json]] = {}
    for secret in client.items(_secrets(namespace), labelSelector=selector, fieldSelector="type=helm.sh/release.v1"):
        metadata = secret["metadata"]
        histories.setdefault((metadata["namespace"], metadata["labels"]["name"]), []).append(secret)
    return [_installed(history) for history in histories.values()]


def record(client: Client, release: Installed, what: Record) -> None:
    client.request("PATCH", _path(release), {"metadata": {"annotations": {RECORD: what.to_text()}}})


def mark_failed(client: Client, release: Installed) -> None:
    """Unlocks a release whose Helm was killed. Unlike deleting the revision, this keeps track of what it made."""
    secret = client.get(_path(release))
    content = _decode(secret)
    if content["info"]["status"] != release.status:
        raise MetalpoolError(f"Something else has just changed the release {release}. Run again.")
    content["info"] |= {"status": "failed", "description": f"Interrupted while {release.status}"}
    encoded = base64.b64encode(base64.b64encode(gzip.compress(json.dumps(content).encode()))).decode()
    metadata = {"resourceVersion": secret["metadata"]["resourceVersion"], "labels": {"status": "failed"}}
    client.request("PATCH", _path(release), {"metadata": metadata, "data": {"release": encoded}})


def _secrets(namespace: str | None) -> str:
    return f"/api/v1/namespaces/{namespace}/secrets" if namespace else "/api/v1/secrets"


def _path(release: Installed) -> str:
    return f"{_secrets(release.namespace)}/sh.helm.release.v1.{release.name}.v{release.revision}"


def _installed(secrets: Iterable[Json]) -> Installed:
    history = sorted(secrets, key=lambda secret: -int(secret["metadata"]["labels"]["version"]))
    newest = history[0]
    latest = _decode(newest)
    # After a failed upgrade, Helm goes on from the last revision that worked.
    sound = next((each for each in history if each["metadata"]["labels"]["status"] == "deployed"), newest)
    base = latest if sound is newest else _decode(sound)
    return Installed(
        name=latest["name"],
        namespace=newest["metadata"]["namespace"],
        revision=latest["version"],
        status=latest["info"]["status"],
        since=_last_touched(newest["metadata"]),
        chart=latest["chart"]["metadata"]["name"],
        version=base["chart"]["metadata"]["version"],
        values=base.get("config") or {},
        manifest=base.get("manifest") or "",
        hooks=tuple(hook["manifest"] for hook in base.get("hooks") or ()),
        record=Record.from_text(dig(sound, "metadata", "annotations", RECORD)),
    )


def _last_touched(metadata: Json) -> float:
    """By the API server's clock."""
    times = [metadata["creationTimestamp"], *(each.get("time") for each in metadata.get("managedFields") or ())]
    return max(datetime.fromisoformat(time).timestamp() for time in times if time)


def _decode(secret: Json) -> dict[str, Any]:
    with suppress(KeyError, ValueError, OSError, EOFError, zlib.error):
        return dict(json.loads(gzip.decompress(base64.b64decode(base64.b64decode(secret["data"]["release"])))))
    name = "{namespace}/{name}".format_map(secret["metadata"])
    raise MetalpoolError(f"The Secret {name} should hold a Helm release, but is damaged. Restore it or delete it.")
