"""What people have edited in an installed object, as told by its fields and by who wrote each of them."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from typing import Any

from .._common.documents import dig
from .._model.node import Json
from .changes import contains

# They run once, or cannot be changed back.
_LEFT_ALONE = ("Job", "Pod", "PersistentVolumeClaim")
_SCALED = ("Deployment", "StatefulSet")
_POD_SPEC = ("spec", "template", "spec")
REPLICAS = ("spec", "replicas")
_BUILT_IN_GROUPS = ("", "apps", "autoscaling", "batch", "networking.k8s.io", "policy")
# Programs of any name fill these in, as Vault's injector and kube-vip do.
_FILLED_IN = ("caBundle", "loadBalancerIP", "externalIPs")
_TOOLS = re.compile(r"kubectl|^oc$|k9s|dashboard|terraform|ansible", re.IGNORECASE)
_CONTROLLERS = re.compile(
    r"controller|operator|manager|scaler|\bhpa\b|keda|inject|certgen|reloader|flagger|pilot-discovery", re.IGNORECASE
)


class Named(str):
    """A step of a path: the item of a list that has this name."""

    __slots__ = ()


Steps = tuple[str, ...]


@dataclass(frozen=True)
class HandEdit:
    """`installed` and `actual` are None where there is no such field. An item of a list `follows` those so named."""

    path: Steps
    installed: Any = field(repr=False)
    actual: Any = field(repr=False)
    editor: str | None = None
    follows: tuple[str, ...] = ()

    def __str__(self) -> str:
        """Only these two fields are sure to hold no secret."""
        where = "".join(f"[{step}]" if isinstance(step, Named) else f".{step}" for step in self.path)[1:]
        where = where.removeprefix("spec.template.spec.")
        by = f" by {self.editor}" if self.editor else ""
        is_image = re.fullmatch(r"(.+\.)?(c|initC)ontainers\[[^]]+]\.image", where)
        if self.actual is not None and (self.path == REPLICAS or is_image):
            return f"{where} was set to {self.actual}{by}, from {self.installed}"
        return (
            f"{where} was {'removed' if self.actual is None else 'added' if self.installed is None else 'changed'}{by}"
        )


def edits(stored: Json, live: Json) -> list[HandEdit]:
    """A field that Helm still owns was changed as it wrote it, by the API server or a webhook, and so is no edit."""
    if stored["kind"] in _LEFT_ALONE:
        return []
    wanted = {key: value for key, value in stored.items() if key not in ("apiVersion", "kind", "status")}
    wanted["metadata"] = {key: dig(stored, "metadata", key) for key in ("labels", "annotations")}
    differences = list(_differences(wanted, live, (), partial(_counts_if_added, stored)))
    if stored["kind"] in _SCALED and dig(stored, *REPLICAS) is None and dig(live, *REPLICAS) == 0:
        differences.append((REPLICAS, 1, 0))
    found = []
    for path, installed, actual in differences:
        writers = [entry for entry in live["metadata"].get("managedFields") or () if _writes(entry, path)]
        others = [entry for entry in writers if "helm" not in entry.get("manager", "")]
        has_shrunk = isinstance(installed, list) and isinstance(actual, list) and len(actual) < len(installed)
        is_edit = others or has_shrunk or actual is None or (installed is not None and not writers)
        is_awaited = path[-1] in _FILLED_IN or (stored["kind"] == "Secret" and not installed)
        if is_edit and not any(_is_controller(entry, is_awaited) for entry in others):
            siblings = _by_name(value_at(stored, path[:-1])) or ()
            follows = tuple(takewhile(path[-1].__ne__, siblings))
            found.append(HandEdit(path, installed, actual, others[0].get("manager") if others else None, follows))
    return found


def put_back(live: Json, undone: Iterable[HandEdit]) -> dict[str, Any]:
    result = copy.deepcopy(dict(live))
    for edit in undone:
        holder, last = value_at(result, edit.path[:-1]), edit.path[-1]
        if isinstance(last, Named):
            holder[:] = [item for item in holder if item["name"] != last]
            # Init containers run in their order, and a variable can use only those before it.
            place = max((index + 1 for index, item in enumerate(holder) if item["name"] in edit.follows), default=0)
            holder[place:place] = filter(None, [edit.installed])
        elif edit.installed is None:
            del holder[last]
        else:
            holder[last] = edit.installed
    return result


def value_at(tree: Any, path: Steps) -> Any:
    for step in path:
        tree = (_by_name(tree) or {}).get(step) if isinstance(step, Named) else dig(tree, step)
    return tree


def runs_no_pods(live: Json, found: Iterable[HandEdit]) -> bool:
    """Whether the edits have left a workload with no pods to run."""
    paths = [edit.path for edit in found]
    if live["kind"] == "DaemonSet":
        is_moved = any(path[:3] == _POD_SPEC and path[3] in ("nodeSelector", "affinity", "nodeName") for path in paths)
        return is_moved and not dig(live, "status", "desiredNumberScheduled")
    return live["kind"] in _SCALED and REPLICAS in paths and dig(live, *REPLICAS) == 0


def _counts_if_added(stored: Json, path: Steps) -> bool:
    """In a pod's spec, and in that of a built-in kind. Elsewhere, programs keep their own data in a chart's objects."""
    if str(stored.get("apiVersion")).rpartition("/")[0] in _BUILT_IN_GROUPS:
        return path[0] == "spec" and path != REPLICAS and "metadata" not in path
    return path[:3] == _POD_SPEC


def _differences(
    installed: Any, actual: Any, path: Steps, counts_if_added: Callable[[Steps], bool]
) -> Iterator[tuple[Steps, Any, Any]]:
    old, new = _by_name(installed), _by_name(actual)
    if isinstance(installed, Mapping) and isinstance(actual, Mapping):
        old, new = installed, actual
    if old is not None and new is not None:
        for key in dict.fromkeys([*old, *new]):
            yield from _differences(old.get(key), new.get(key), (*path, key), counts_if_added)
    elif installed is None:
        if actual and counts_if_added(path):
            yield path, None, actual
    elif (installed or actual) and not contains(actual, installed):  # The API server drops what is empty or false.
        yield path, installed, actual


def _by_name(items: object) -> Mapping[str, Any] | None:
    """None for a list that is compared whole."""
    if not isinstance(items, list) or not all(isinstance(dig(item, "name"), str) for item in items):
        return None
    named: dict[str, Any] = {Named(item["name"]): item for item in items}
    return named if len(named) == len(items) else None


def _writes(entry: Json, path: Steps) -> bool:
    """Whether an entry of managedFields has the field, a part of it, or a whole that holds it."""
    trees = [entry.get("fieldsV1") or {}]
    for depth, step in enumerate(path):
        if depth and {} in trees:
            return True
        if isinstance(step, Named):
            # Ports and mounts are keyed by another field than their name, so any of their items may be this one.
            items = ((json.loads(key[2:]), item) for tree in trees for key, item in tree.items() if key[:2] == "k:")
            trees = [item for key, item in items if key.get("name", step) == step]
        else:
            trees = [tree[f"f:{step}"] for tree in trees if f"f:{step}" in tree]
    return bool(trees)


def _is_controller(entry: Json, is_awaited: bool) -> bool:
    """Kubernetes records only a program's name. One that applies on the server means to keep its fields.

    `is_awaited` says that the field is there for a program to fill in.
    """
    name = entry.get("manager", "")
    return not _TOOLS.search(name) and bool(
        is_awaited or entry.get("operation") == "Apply" or _CONTROLLERS.search(name)
    )
