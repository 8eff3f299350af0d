"""Places each role of a product, such as a NifiCluster's `nodes`, on a workload pool."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .._charts.target import Target
from .._charts.values import Path, at, merged, nested, placed
from .._errors import InvalidValueError, MetalpoolError
from .._model.node import Json
from .._placement.fit import Subject
from .._placement.manifests import workloads_in
from .._policy import values
from .catalogue import operator_of

POOLS = "metalpool.k8s/pools"
# A role is whatever has roleGroups, and these. Spark's have pods even where the manifest leaves them out.
_GROUPLESS = {"AirflowCluster": ("kubernetesExecutors",)}
_IMPLIED = {"SparkApplication": ("job", "driver", "executor"), "SparkConnectServer": ("server", "executor")}
# These read no config.affinity.
_OVERRIDES_ONLY = ("job", "server")
_AFFINITY, _OVERRIDES = ("config", "affinity"), ("podOverrides", "spec")


@dataclass(frozen=True)
class Product:
    """A manifest as it is to be applied. `pods` stand for those of each role group, and are empty for other kinds."""

    manifest: Json = field(repr=False)
    pods: tuple[Subject, ...] = ()


def read_product(manifest: Json, workloads: Target) -> Product:
    if operator_of(manifest["apiVersion"]) is None:
        return Product(manifest)
    default = _default_target(manifest, workloads)
    pods = []
    for name in _roles(manifest):
        role = _placed_role(name, _block(manifest, ("spec", name)), default, workloads)
        manifest = merged(manifest, {"spec": {name: role}})
        for group, levels in _groups(role):
            subject = _subject(f"{name}.{group}" if group else name, levels)
            pods.append(
                replace(subject, kind=manifest["kind"], name=f"{manifest['metadata']['name']} ({subject.name})")
            )
    return Product(manifest, tuple(pods))


def _default_target(manifest: Json, workloads: Target) -> Target:
    """Products ask the OPA on their own Node, so that one belongs on all the pools."""
    named = at(manifest, ("metadata", "annotations", POOLS))
    if named is None:
        return workloads if manifest["kind"] == "OpaCluster" else Target(workloads.pools[:1])
    known = {pool.name: pool for pool in workloads.pools}
    names = values.names(named)
    if not names or not known.keys() >= set(names):
        raise InvalidValueError(
            f"{POOLS} is {named!r}, but the CSI drivers run only on stackable_workload_pools; "
            f"name some of {', '.join(known)}, or add the pool there"
        )
    return Target(tuple(known[name] for name in dict.fromkeys(names)))


def _roles(manifest: Json) -> list[str]:
    spec, kind = _block(manifest, ("spec",)), manifest["kind"]
    grouped = [name for name, value in spec.items() if isinstance(value, Mapping) and "roleGroups" in value]
    return [*grouped, *(name for name in _GROUPLESS.get(kind, ()) if name in spec), *_IMPLIED.get(kind, ())]


def _groups(role: Json) -> Iterator[tuple[str, tuple[Json, ...]]]:
    """Each group's name, and the levels that make up its settings."""
    groups = _block(role, ("roleGroups",))
    for name in groups:
        yield name, (role, _block(groups, (name,)))
    if not groups:
        yield "", (role,)


def _placed_role(name: str, role: Json, default: Target, workloads: Target) -> Json:
    """Once a group has a placement of its own, each group is placed by itself, so that the role's cannot clash."""
    groups = {group: levels for group, levels in _groups(role) if group}
    for levels in (*groups.values(), (role,)):
        if "tolerations" in _block(levels[-1], ("config",)):
            raise InvalidValueError(
                f"{name} has config.tolerations, which is ignored; use podOverrides.spec.tolerations"
            )
    if not any(_overrides_placement(levels[-1]) for levels in groups.values()):
        return merged(role, _additions(name, [role], default, workloads))
    added = {group: _additions(name, levels, default, workloads) for group, levels in groups.items()}
    return merged(role, {"roleGroups": added})


def _overrides_placement(group: Json) -> bool:
    """Even an empty value replaces the role's."""
    fields = {*_block(group, _AFFINITY), *_block(group, _OVERRIDES)}
    return not fields.isdisjoint(("nodeSelector", "nodeAffinity", "affinity", "tolerations"))


def _additions(role: str, levels: Sequence[Json], default: Target, workloads: Target) -> Json:
    """What to merge into the last of the levels. One that has chosen its own pools lacks only their tolerations."""
    own = _subject(role, levels).constraints
    scheduling = workloads.reached_by(own).tolerations() if workloads.confines(own) else default.scheduling()
    overrides = merged(*(_block(level, _OVERRIDES) for level in levels))
    overridden = overrides.get("nodeSelector") or at(overrides, ("affinity", "nodeAffinity"))
    spec = placed(_pod_spec(levels), scheduling)

    def addition(key: str) -> Json:
        if key == "tolerations" or overridden or role in _OVERRIDES_ONLY:
            return dict(nested((*_OVERRIDES, key), spec[key]))
        name, value = ("nodeAffinity", spec[key]["nodeAffinity"]) if key == "affinity" else (key, spec[key])
        return dict(nested((*_AFFINITY, name), value))

    return merged(*map(addition, scheduling))


def _configured(levels: Sequence[Json]) -> Json:
    """A group's nodeSelector or nodeAffinity replaces the role's whole."""
    affinity = {key: value for level in levels for key, value in _block(level, _AFFINITY).items() if value is not None}
    node_affinity = _without_empty({"nodeAffinity": affinity.get("nodeAffinity")})
    return _without_empty({"nodeSelector": affinity.get("nodeSelector"), "affinity": node_affinity})


def _pod_spec(levels: Sequence[Json]) -> Json:
    """The placement that the operator would give the pods: podOverrides are merged over the config."""
    spec = merged(_configured(levels), *(_block(level, _OVERRIDES) for level in levels))
    return _without_empty({key: spec.get(key) for key in ("nodeName", "nodeSelector", "affinity", "tolerations")})


def _subject(name: str, levels: Sequence[Json]) -> Subject:
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": _pod_spec(levels)}
    try:
        return workloads_in([pod])[0]
    except MetalpoolError as error:
        raise InvalidValueError(f"in the placement of {name}, {str(error).partition(': spec.')[2] or error}") from None


def _block(tree: Json, path: Path) -> Json:
    found = at(tree, path)
    if not isinstance(found or {}, Mapping):
        raise InvalidValueError(f"{'.'.join(path)} must be a mapping")
    return dict(found or {})


def _without_empty(fields: Json) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}
