"""What differs between a release as it is and as it should be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from .._common.documents import dig
from .._common.hiding import Secrets
from .._common.text import printable, some
from .._model.node import Json
from .._placement.manifests import workloads_in
from .installed import Installed
from .release import Chart, Rendered, is_test
from .values import differing, merged, nested, without

Diff = dict[str, str]
Identity = tuple[str, str, str]
# kubectl's copy of the whole object, a Secret's data included.
_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
# Fields that Kubernetes lets nobody change, on kinds that hold no state and so can be made anew.
_IMMUTABLE = {"CSIDriver": (("spec", "volumeLifecycleModes"), ("spec", "attachRequired"))}


def identity(manifest: Json, namespace: str) -> Identity:
    metadata = manifest.get("metadata") or {}
    return manifest["kind"], metadata.get("namespace") or namespace, str(metadata.get("name"))


def title(manifest: Json) -> str:
    return f"{manifest['kind']} {dig(manifest, 'metadata', 'name')}"


def with_versions(manifests: Iterable[Json]) -> str:
    return some((f"{title(each)} ({each['apiVersion']})" for each in manifests), 5)


def indexed(objects: Iterable[Json], namespace: str) -> dict[Identity, Json]:
    return {identity(each, namespace): each for each in objects if not is_test(each)}


def repeats(manifests: Iterable[Json], namespace: str) -> Iterator[str]:
    """Says which objects are given more than once. Each run would apply them in turn, and so never settle."""
    given = Counter((each["apiVersion"].rpartition("/")[0], *identity(each, namespace)) for each in manifests)
    for (_group, kind, home, name), count in given.items():
        if count > 1:
            yield f"{kind} {name} in {home} is given {count} times; keep one"


def reasons_to_upgrade(installed: Installed, chart: Chart, values: Json, rendered: Rendered | None) -> Iterator[str]:
    """Without `rendered`, the chart's files are taken to be the same."""
    if installed.status != "deployed":
        yield f"revision {installed.revision} is {installed.status}"
    if installed.version != chart.version:
        yield f"{installed.version} → {chart.version}"
    if paths := differing(installed.values, values):
        yield f"values: {some(paths, 5)}"
    # A chart that makes up a password never renders the same twice, so its files must differ too.
    elif rendered and installed.version == chart.version and installed.record.digest != chart.digest:
        before, after = (indexed(each, installed.namespace) for each in (installed.objects_and_hooks, rendered.objects))
        if before != after:
            yield "the chart's files changed"


def damage(stored: Json, live: Json | None) -> str | None:
    """How an object was deleted or moved by hand, which an upgrade mends unasked. A Job may be cleared away."""
    if live is None:
        return None if stored["kind"] == "Job" else f"{title(stored)} is missing"
    for wanted, actual in zip(workloads_in([stored]), workloads_in([live]), strict=False):
        ours, theirs = wanted.constraints, actual.constraints
        if not (
            set(ours.selector) <= set(theirs.selector)
            and set(ours.tolerations) <= set(theirs.tolerations)
            and ours.affinity in (None, theirs.affinity)
        ):
            return f"the placement of {title(stored)} was edited"
    return None


def with_placement_of(live: Json, stored: Json) -> Json:
    """The stored workload, placed as the live one is. A diff of the two then shows the edit, and no defaults."""
    spec = ("spec", "template", "spec")
    paths = [(*spec, name) for name in ("nodeSelector", "affinity", "tolerations")]
    return merged(without(stored, paths), *(nested(path, dig(live, *path)) for path in paths if dig(live, *path)))


def needs_replacing(wanted: Json, live: Json) -> bool:
    return any(dig(wanted, *path) not in (None, dig(live, *path)) for path in _IMMUTABLE.get(wanted["kind"], ()))


def kinds_defined_by(crds: Iterable[Json]) -> Iterator[Json]:
    for spec in (crd["spec"] for crd in crds if crd["kind"] == "CustomResourceDefinition"):
        for version in spec["versions"]:
            if version.get("served"):
                yield {"apiVersion": f"{spec['group']}/{version['name']}", "kind": spec["names"]["kind"]}


def contains(live: object, wanted: object) -> bool:
    """Whether `live` has all that `wanted` has, besides its defaults."""
    if isinstance(wanted, Mapping) and isinstance(live, Mapping):
        return all(contains(live.get(key), value) for key, value in wanted.items())
    if isinstance(wanted, list) and isinstance(live, list):
        return len(live) == len(wanted) and all(map(contains, live, wanted))
    return live == wanted


def without_server_fields(live: Json) -> dict[str, Any]:
    """An object without what the API server keeps about it."""
    metadata = {key: live["metadata"].get(key) for key in ("name", "namespace", "labels", "annotations")}
    metadata["annotations"] = without(metadata["annotations"] or {}, [(_LAST_APPLIED,)])
    rest = {key: value for key, value in live.items() if key != "status"}
    return rest | {"metadata": {key: value for key, value in metadata.items() if value}}


def diffs(before: Mapping[Identity, Json], after: Mapping[Identity, Json], secrets: Secrets) -> list[Diff]:
    found = []
    for key in sorted(before.keys() | after.keys()):
        old, new = before.get(key), after.get(key)
        if old != new:
            header = printable(title(new or old or {}))
            texts = {"before": _text(secrets.hide(old)), "after": _text(secrets.hide(new, old or ...))}
            found.append({"before_header": header, "after_header": header, **texts})
    return found


def _text(manifest: Json | None) -> str:
    import yaml

    return "" if manifest is None else str(yaml.dump(manifest, Dumper=getattr(yaml, "CSafeDumper", yaml.SafeDumper)))
