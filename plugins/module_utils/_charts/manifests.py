"""Reads `state` on the entries of a list of manifests. Only that removes an object: leaving one out never does."""

from __future__ import annotations

from collections.abc import Iterable

from .._common import values
from .._common.errors import InvalidValueError
from .._common.variables import Variable, Variables
from .._model.node import Json
from .changes import title

_HOLDING_DATA = {
    "PersistentVolume": "its data",
    "PersistentVolumeClaim": "its volume",
    "Namespace": "everything in it, volumes included",
    "CustomResourceDefinition": "every object of its kind",
}


def by_state(variables: Variables, name: str | Variable, entries: Iterable[Json]) -> tuple[list[Json], list[Json]]:
    """The manifests to apply, without `state`, and those to delete, cut down to what identifies them.

    An entry with a wrong `state` is reported under the variable's `name`, and is in neither.
    """
    present: list[Json] = []
    absent: list[Json] = []
    for entry in entries:
        with variables.checking(name, title(entry)):
            if _is_absent(entry):
                absent.append(_reference(entry))
            else:
                present.append({key: value for key, value in entry.items() if key != "state"})
    return present, absent


def _is_absent(entry: Json) -> bool:
    try:
        return not values.is_unset(entry.get("state")) and values.is_absent(entry["state"])
    except InvalidValueError as error:
        raise InvalidValueError(f"state: {error}") from None


def _reference(entry: Json) -> Json:
    if lost := _HOLDING_DATA.get(entry["kind"]):
        raise InvalidValueError(
            f"state: absent could destroy {lost}; leave the entry out, and use kubectl delete if you mean that"
        )
    metadata = {key: entry["metadata"][key] for key in ("name", "namespace") if entry["metadata"].get(key)}
    return {"apiVersion": entry["apiVersion"], "kind": entry["kind"], "metadata": metadata}
