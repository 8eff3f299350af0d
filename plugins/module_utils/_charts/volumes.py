"""Sees to it that deleting an object takes no volume with it."""

from __future__ import annotations

from collections.abc import Sequence

from .._model.node import Json
from .._model.planned import PlannedChange
from .leaving import CLAIM, goes_with, owners_of
from .run import ChartRun

# Unlike a merge patch, this adds to a list of owners.
_ADDING = "application/strategic-merge-patch+json"


def keep_volumes(run: ChartRun, doomed: Sequence[Json]) -> None:
    """Kubernetes deletes a claim once all its owners have gone, so it gets one more: its namespace.

    A StatefulSet owns its claims only under `persistentVolumeClaimRetentionPolicy`, and would undo a removal of that.
    """
    goes = goes_with(run.objects, [each["metadata"]["uid"] for each in doomed])
    for namespace in sorted({each["metadata"].get("namespace", "") for each in doomed} - {""}):
        path = f"/api/v1/namespaces/{namespace}/persistentvolumeclaims"
        for claim in run.client.items(path):
            is_kept = any(owner["kind"] == "Namespace" for owner in owners_of(claim))
            # What a pod owns is an ephemeral volume, which is meant to go.
            if not is_kept and any(owner["kind"] != "Pod" and goes(owner, namespace) for owner in owners_of(claim)):
                name = claim["metadata"]["name"]
                run.outcome.changed = True
                run.outcome.lines.append(f"keep {CLAIM} {name} in {namespace}, which would go with it")
                run.outcome.changes.append(
                    PlannedChange(CLAIM, name, "update", "keep", "it would go with its owner", namespace)
                )
                if not run.mode.check:
                    uid = run.client.get(f"/api/v1/namespaces/{namespace}")["metadata"]["uid"]
                    keeper = {"apiVersion": "v1", "kind": "Namespace", "name": namespace, "uid": uid}
                    patch = {"metadata": {"ownerReferences": [keeper]}}
                    run.client.request("PATCH", f"{path}/{name}", patch, content_type=_ADDING)
