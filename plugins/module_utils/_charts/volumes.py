"""Sees to it that deleting an object takes no volume with it."""

from __future__ import annotations

from collections.abc import Sequence

from .._model.node import Json
from .run import ChartRun

# Unlike a merge patch, this adds to a list of owners.
_ADDING = "application/strategic-merge-patch+json"


def keep_volumes(run: ChartRun, doomed: Sequence[Json]) -> None:
    """Kubernetes deletes a claim once all its owners have gone, so it gets one more: its namespace.

    A StatefulSet owns its claims only under `persistentVolumeClaimRetentionPolicy`, and would undo a removal of that.
    """
    uids = {each["metadata"]["uid"] for each in doomed}

    def goes_too(owner: Json, namespace: str) -> bool:
        """What a pod owns is an ephemeral volume, which is meant to go."""
        if owner["kind"] == "Pod" or owner["uid"] in uids:
            return bool(owner["kind"] != "Pod")
        live = run.objects.find({**owner, "metadata": {"name": owner["name"]}}, namespace)
        return live is not None and any(goes_too(each, namespace) for each in _owners(live))

    for namespace in sorted({each["metadata"].get("namespace", "") for each in doomed} - {""}):
        path = f"/api/v1/namespaces/{namespace}/persistentvolumeclaims"
        for claim in run.client.items(path):
            if any(goes_too(owner, namespace) for owner in _owners(claim)):
                name = claim["metadata"]["name"]
                run.outcome.lines.append(f"keep PersistentVolumeClaim {name} in {namespace}, which would go with it")
                if not run.mode.check:
                    uid = run.client.get(f"/api/v1/namespaces/{namespace}")["metadata"]["uid"]
                    keeper = {"apiVersion": "v1", "kind": "Namespace", "name": namespace, "uid": uid}
                    patch = {"metadata": {"ownerReferences": [keeper]}}
                    run.client.request("PATCH", f"{path}/{name}", patch, content_type=_ADDING)


def _owners(live: Json) -> Sequence[Json]:
    return live["metadata"].get("ownerReferences") or ()
