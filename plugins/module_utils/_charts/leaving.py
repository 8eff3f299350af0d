"""What goes with the releases and objects that a run removes, and what stays on purpose."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from http import HTTPStatus

from .._common.documents import dig
from .._kube.client import ApiError, Client
from .._kube.objects import Objects
from .._model.node import Json
from .._model.planned import Gone
from .._model.pod import Pod
from . import changes
from .planner import KEEP, ReleasePlan

CLAIM, CRD = "PersistentVolumeClaim", "CustomResourceDefinition"
_INSTANCE = "app.kubernetes.io/instance"


@dataclass(frozen=True, order=True)
class Leftover:
    kind: str
    namespace: str
    name: str


def goes_with(objects: Objects, uids: Collection[str]) -> Callable[[Json, str], bool]:
    """Tells of an owner reference in a namespace whether it leads up to one of the objects."""
    known = dict.fromkeys(uids, True)

    def goes(owner: Json, namespace: str) -> bool:
        if owner["uid"] not in known:
            known[owner["uid"]] = False  # Owners may form a ring.
            live = objects.find({**owner, "metadata": {"name": owner["name"]}}, namespace)
            known[owner["uid"]] = live is not None and any(goes(each, namespace) for each in owners_of(live))
        return known[owner["uid"]]

    return goes


def owners_of(live: Json) -> Sequence[Json]:
    return live["metadata"].get("ownerReferences") or ()


class Leaving:
    """Is told before each removal, while the owners can still be followed. What an account may not list is left out."""

    def __init__(self, client: Client, objects: Objects) -> None:
        self._client, self._objects = client, objects
        self.gone = Gone()
        self._theirs: set[Leftover] = set()
        self._removed: set[Leftover] = set()

    @property
    def stays(self) -> list[Leftover]:
        emptied = {each.name for each in self._removed if each.kind == "Namespace"}
        return sorted(each for each in self._theirs - self._removed if each.namespace not in emptied)

    def note_release(self, plan: ReleasePlan) -> None:
        release, stored = plan.release, plan.installed.objects if plan.installed else ()
        kept = [each for each in stored if changes.contains(dig(each, "metadata", "annotations"), KEEP)]
        found = [(each, live) for each in stored if (live := self._objects.find(each, release.namespace))]
        going = [live for each, live in found if each not in kept]
        self._theirs |= {_leftover(live) for each, live in found if each in kept}
        self._theirs |= {Leftover("Namespace", "", release.namespace)}
        crds = {f"{each.plural}.{each.group}" for each in self._objects.resources.values()}
        self._theirs |= {Leftover(CRD, "", name) for name in crds if _is_among(name, release.leaves)}
        self.note(going, release.leaves, {release.name})

    def note(self, going: Sequence[Json], leaves: Sequence[str] = (), instances: Collection[str] = ()) -> None:
        """A claim or Secret counts as theirs if they name it, their pods mount it, or it has their instance label."""
        goes = goes_with(self._objects, [each["metadata"]["uid"] for each in going])
        instances = instances or {each["metadata"]["name"] for each in going}
        named = set(re.findall(r'(?i)(?:secret\w*|claimName)": (?:\{[^{}]*?"name": )?"([^"]+)"', json.dumps(going)))
        for namespace in sorted({each["metadata"].get("namespace", "") for each in going} - {""}):
            pods = [
                Pod.from_api(pod)
                for pod in self._listed("pods", namespace)
                if any(goes(owner, namespace) for owner in owners_of(pod))
            ]
            self.gone |= Gone(frozenset(pod.uid for pod in pods))
            used = named.union(*(pod.claims for pod in pods))
            self._theirs.add(Leftover("Namespace", "", namespace))
            for kind, plural in ((CLAIM, "persistentvolumeclaims"), ("Secret", "secrets")):
                for each in self._listed(plural, namespace):
                    name, owners = each["metadata"]["name"], owners_of(each)
                    is_theirs = name in used or dig(each, "metadata", "labels", _INSTANCE) in instances
                    # keep_volumes saves a claim from any owner but a pod.
                    goes_too = any(goes(one, namespace) for one in owners if kind != CLAIM or one["kind"] == "Pod")
                    if (is_theirs or _is_among(name, leaves)) and not goes_too:
                        self._theirs.add(Leftover(kind, namespace, name))
        self._removed |= set(map(_leftover, going))
        daemon_sets = (each["metadata"] for each in going if each["kind"] == "DaemonSet")
        self.gone |= Gone(daemon_sets=frozenset(f"{each['namespace']}/{each['name']}" for each in daemon_sets))

    def _listed(self, plural: str, namespace: str) -> Iterator[Json]:
        try:
            yield from self._client.items(f"/api/v1/namespaces/{namespace}/{plural}")
        except ApiError as error:
            if error.status != HTTPStatus.FORBIDDEN:
                raise


def _leftover(live: Json) -> Leftover:
    return Leftover(live["kind"], live["metadata"].get("namespace", ""), live["metadata"]["name"])


def _is_among(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
