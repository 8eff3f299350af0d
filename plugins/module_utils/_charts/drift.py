"""Compares a release's live objects with what was installed, and puts back what people have edited."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus

from .._common.documents import dig
from .._common.errors import MetalpoolError
from .._common.hiding import Secrets
from .._common.text import some
from .._kube.client import ApiError, Client
from .._kube.objects import Objects
from .._model.node import Json
from . import changes
from .edits import REPLICAS, HandEdit, edits, put_back, runs_no_pods, value_at
from .objects import with_encoded_data

# The fields go back to Helm, whose they were.
_MANAGER = "helm"
_TRIES = 5
REPAIR = "Set metalpool_repair_drift: true to put that back, or make the change in the inventory."


@dataclass(frozen=True)
class Drift:
    stored: Json = field(repr=False)
    namespace: str
    live: Json = field(repr=False)
    edits: tuple[HandEdit, ...]

    def __str__(self) -> str:
        return f"{changes.title(self.stored)}: {some(map(str, self.edits), 5, '; ')}"

    @property
    def leaves_no_pods(self) -> bool:
        return runs_no_pods(self.live, self.edits)

    def diffs(self, secrets: Secrets) -> list[changes.Diff]:
        states = (changes.without_server_fields(each) for each in (self.live, put_back(self.live, self.edits)))
        before, after = (changes.indexed([each], self.namespace) for each in states)
        return changes.diffs(before, after, secrets)


class DriftFinder:
    """Safe to share between threads. An object that nobody has edited costs no request."""

    def __init__(self, client: Client, objects: Objects) -> None:
        self._client, self._objects = client, objects

    def find(self, stored: Json, live: Json | None, namespace: str) -> Drift | None:
        found = edits(_as_served(stored), live) if live else []
        if live is None or not found:
            return None
        if dig(live, *REPLICAS) and any(edit.path == REPLICAS for edit in found) and self._is_autoscaled(live):
            found = [edit for edit in found if edit.path != REPLICAS]
        # The API server drops unknown fields and respells quantities, so it judges whether anything would change.
        with suppress(MetalpoolError):  # Then the comparison stands, as for an account that may only read.
            tried = self._objects.replace(put_back(live, found), _MANAGER, dry_run=True) if found else live
            found = [edit for edit in found if value_at(tried, edit.path) != edit.actual]
        return Drift(stored, namespace, live, tuple(found)) if found else None

    def repair(self, drift: Drift) -> None:
        """Not by a Helm upgrade, which would also undo what controllers have set, and leave what was added."""
        for tries_left in reversed(range(_TRIES)):
            fresh = self.find(drift.stored, self._objects.find(drift.stored, drift.namespace), drift.namespace)
            try:
                if fresh:
                    self._objects.replace(put_back(fresh.live, fresh.edits), _MANAGER)
            except ApiError as error:
                if error.status != HTTPStatus.CONFLICT or not tries_left:
                    raise MetalpoolError(f"Cannot put back {drift}. {error}") from None
            else:
                return

    def _is_autoscaled(self, workload: Json) -> bool:
        metadata = workload["metadata"]
        with suppress(ApiError):
            scalers = self._client.items(
                f"/apis/autoscaling/v1/namespaces/{metadata['namespace']}/horizontalpodautoscalers"
            )
            targets = (each["spec"]["scaleTargetRef"] for each in scalers)
            return any((each["kind"], each["name"]) == (workload["kind"], metadata["name"]) for each in targets)
        return False


def _as_served(stored: Json) -> Json:
    served: Json = json.loads(json.dumps(stored))  # YAML's keys may be numbers, as in a table of ports.
    with suppress(MetalpoolError):
        return with_encoded_data(served)
    return served
