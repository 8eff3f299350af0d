"""Places each role of a product, such as a NifiCluster's `nodes`, on a workload pool."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ..._charts.target import Target
from ..._charts.values import Path, merged, nested, placed
from ..._common import values
from ..._common.documents import dig
from ..._common.errors import InvalidValueError, MetalpoolError
from ..._model.node import Json
from ..._placement.fit import Subject
from ..._placement.manifests import POD_SPECS, pod_with, workloads_in
from .catalogue import DRIVERS, operator_of

POOLS = "metalpool.k8s/pools"
# A role is whatever has roleGroups, and these. Spark's have pods even where the manifest leaves them out.
_GROUPLESS = {"AirflowCluster": ("kubernetesExecutors",)}
_IMPLIED = {"SparkApplication": ("job", "driver", "executor"), "SparkConnectServer": ("server", "executor")}
# These read no config.affinity.
_OVERRIDES_ONLY = ("job", "server")
_AFFINITY, _OVERRIDES = ("config", "affinity"), ("podOverrides", "spec")
_PLACEMENT = (
    *((*_AFFINITY, name) for name in ("nodeSelector", "nodeAffinity")),
    *((*_OVERRIDES, name) for name in ("nodeName", "nodeSelector", "tolerations")),
    (*_OVERRIDES, "affinity", "nodeAffinity"),
)


@dataclass(frozen=True)
class Product:
    """A manifest as it is to be applied. `pods` stand for those of each role group, and are empty for other kinds.

    `given` is the inventory's manifest, and `plain` the workload that it is, if no operator stands behind it.
    """

    manifest: Json = field(repr=False)
    given: Json = field(repr=False)
    pods: tuple[Subject, ...] = ()
    plain: Subject | None = None


def read_product(given: Json, workloads: Target, live: Json | None = None) -> Product:
    """`live` is the product as the cluster has it. Its role groups stay on their pools unless `given` names others."""
    if operator_of(given["apiVersion"]) is None:
        try:
            return Product(given, given, plain=next(iter(workloads_in([given])), None))
        except MetalpoolError as error:
            raise InvalidValueError(str(error)) from None
    default = _default_target(given, workloads)
    homes = _current_pools(given, live, workloads) if live else {}
    manifest = given
    for name in _roles(given):
        role = _block(given, ("spec", name))
        # What is new joins the rest of its role, or else of its product.
        usual = next((home for (other, _), home in homes.items() if other == name), next(iter(homes.values()), default))
        targets = {group: homes.get((name, group), usual) for group, _ in _groups(role)}
        manifest = merged(manifest, {"spec": {name: _placed_role(name, role, targets, workloads)}})
    return Product(manifest, given, pods_of(manifest))


def pods_of(manifest: Json) -> tuple[Subject, ...]:
    """One for each role group, placed as the manifest has it."""
    kind, name = manifest["kind"], manifest["metadata"]["name"]
    return tuple(replace(pod, kind=kind, name=f"{name} ({pod.name})") for pod in _subjects(manifest).values())


def leftovers(manifest: Json, applied: Json) -> Iterator[str]:
    """The role groups and the fields of placement that the `applied` object has beyond its manifest."""
    for role in _roles(applied):
        groups = ("spec", role, "roleGroups")
        for level in (("spec", role), *((*groups, name) for name in _block(applied, groups))):
            fields = [(*level, *path) for path in _PLACEMENT]
            if extra := [path for path in fields if dig(applied, *path) not in (None, dig(manifest, *path))]:
                yield from map(".".join, extra)
            elif level[:-1] == groups and level[-1] not in _block(manifest, groups):
                yield ".".join(level)


def mounted_drivers(workload: Json, find_claim: Callable[[str], Json | None]) -> list[str]:
    """Stackable's CSI drivers that a plain workload needs. Each has a StorageClass of its own name."""
    volumes = [volume for path in dict.fromkeys(POD_SPECS.values()) for volume in _items(workload, (*path, "volumes"))]
    names = (dig(volume, "persistentVolumeClaim", "claimName") for volume in volumes)
    claims = [
        *_items(workload, ("spec", "volumeClaimTemplates")),
        *(dig(volume, "ephemeral", "volumeClaimTemplate") for volume in volumes),
        *(find_claim(str(name)) for name in names if name),
    ]
    used = [
        *(dig(volume, "csi", "driver") for volume in volumes),
        *(dig(claim, "spec", "storageClassName") for claim in claims),
    ]
    return [driver for driver in DRIVERS.values() if driver in used]


def _subjects(manifest: Json) -> dict[tuple[str, str], Subject]:
    """By role and group."""
    return {
        (role, group): _subject(f"{role}.{group}" if group else role, levels)
        for role in _roles(manifest)
        for group, levels in _groups(_block(manifest, ("spec", role)))
    }


def _current_pools(given: Json, live: Json, workloads: Target) -> dict[tuple[str, str], Target]:
    """The workload pools that the role groups are on, for those whose pools the manifest leaves open."""
    if dig(given, "metadata", "annotations", POOLS) is not None or given["kind"] == "OpaCluster":
        return {}
    chosen = {key for key, pod in _subjects(given).items() if workloads.confines(pod.constraints)}
    # Pools may overlap, and the narrowest that holds a group is the one that it was put on.
    singles = [Target((pool,)) for pool in sorted(workloads.pools, key=lambda pool: (-len(pool.selector), pool.name))]
    homes = {}
    with suppress(InvalidValueError):  # A placement that cannot be read names no pool.
        for key, pod in _subjects(live).items():
            reached = workloads.reached_by(pod.constraints)
            if reached.pools and key not in chosen:
                homes[key] = next((each for each in singles if each.confines(pod.constraints)), reached)
    return homes


def _default_target(manifest: Json, workloads: Target) -> Target:
    """Products ask the OPA on their own Node, so that one belongs on all the pools."""
    named = dig(manifest, "metadata", "annotations", POOLS)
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


def _placed_role(name: str, role: Json, targets: Mapping[str, Target], workloads: Target) -> Json:
    """Once a group has a placement of its own, each group is placed by itself, so that the role's cannot clash."""
    groups = {group: levels for group, levels in _groups(role) if group}
    for levels in (*groups.values(), (role,)):
        if "tolerations" in _block(levels[-1], ("config",)):
            raise InvalidValueError(
                f"{name} has config.tolerations, which is ignored; use podOverrides.spec.tolerations"
            )
    first, *others = targets.values()
    if all(each == first for each in others) and not any(_overrides_placement(each[-1]) for each in groups.values()):
        return merged(role, _additions(name, [role], first, workloads))
    added = {group: _additions(name, levels, targets[group], workloads) for group, levels in groups.items()}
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
    overridden = overrides.get("nodeSelector") or dig(overrides, "affinity", "nodeAffinity")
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
    spec = _pod_spec(levels)
    try:
        return pod_with(name, spec)
    except InvalidValueError as error:
        raise InvalidValueError(f"in the placement of {name}, {str(error).removeprefix('spec.')}") from None


def _block(tree: Json, path: Path) -> Json:
    found = dig(tree, *path)
    if not isinstance(found or {}, Mapping):
        raise InvalidValueError(f"{'.'.join(path)} must be a mapping")
    return dict(found or {})


def _items(tree: Json, path: Path) -> list[object]:
    found = dig(tree, *path)
    return found if isinstance(found, list) else []


def _without_empty(fields: Json) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}
