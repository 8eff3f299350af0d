"""Places each role of a product, such as a NifiCluster's `nodes`, on a workload pool."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from ..._charts.target import Target
from ..._charts.values import merged, nested, placed
from ..._common import values
from ..._common.documents import dig
from ..._common.errors import InvalidValueError, MetalpoolError
from ..._model.node import Json
from ..._placement.fit import Subject
from ..._placement.manifests import POD_SPECS, workloads_in
from .catalogue import DRIVERS, operator_of
from .groups import AFFINITY, OVERRIDES, OVERRIDES_ONLY, RoleGroup, block, items, overridden, role_groups, roles_of

POOLS = "metalpool.k8s/pools"
_PLACEMENT = (
    *((*AFFINITY, name) for name in ("nodeSelector", "nodeAffinity")),
    *((*OVERRIDES, name) for name in ("nodeName", "nodeSelector", "tolerations")),
    (*OVERRIDES, "affinity", "nodeAffinity"),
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
    for role in roles_of(given):
        groups = [group for group in role_groups(given) if group.role == role]
        whole = RoleGroup(role, "", groups[0].levels[:1])
        # What is new goes where its role says, or joins the rest of its role, or else of its product.
        usual = (None if _annotated(given) else _named_pools(whole, workloads)) or next(
            (home for (other, _), home in homes.items() if other == role), next(iter(homes.values()), default)
        )
        targets = [homes.get((role, group.name), usual) for group in groups]
        manifest = merged(manifest, {"spec": {role: _placed_role(whole, groups, targets, workloads)}})
    return Product(manifest, given, pods_of(manifest))


def pods_of(manifest: Json) -> tuple[Subject, ...]:
    """One for each role group, placed as the manifest has it."""
    kind, name = manifest["kind"], manifest["metadata"]["name"]
    pods = (group.pod for group in role_groups(manifest))
    return tuple(replace(pod, kind=kind, name=f"{name} ({pod.name})") for pod in pods)


def leftovers(manifest: Json, applied: Json) -> Iterator[str]:
    """The role groups and the fields of placement that the `applied` object has beyond its manifest."""
    for role in roles_of(applied):
        groups = ("spec", role, "roleGroups")
        for level in (("spec", role), *((*groups, name) for name in block(applied, groups))):
            fields = [(*level, *path) for path in _PLACEMENT]
            if extra := [path for path in fields if dig(applied, *path) not in (None, dig(manifest, *path))]:
                yield from map(".".join, extra)
            elif level[:-1] == groups and level[-1] not in block(manifest, groups):
                yield ".".join(level)


def mounted_drivers(workload: Json, find_claim: Callable[[str], Json | None]) -> list[str]:
    """Stackable's CSI drivers that a plain workload needs. Each has a StorageClass of its own name."""
    volumes = [volume for path in dict.fromkeys(POD_SPECS.values()) for volume in items(workload, (*path, "volumes"))]
    names = (dig(volume, "persistentVolumeClaim", "claimName") for volume in volumes)
    claims = [
        *items(workload, ("spec", "volumeClaimTemplates")),
        *(dig(volume, "ephemeral", "volumeClaimTemplate") for volume in volumes),
        *(find_claim(str(name)) for name in names if name),
    ]
    used = [
        *(dig(volume, "csi", "driver") for volume in volumes),
        *(dig(claim, "spec", "storageClassName") for claim in claims),
    ]
    return [driver for driver in DRIVERS.values() if driver in used]


def _current_pools(given: Json, live: Json, workloads: Target) -> dict[tuple[str, str], Target]:
    """The workload pools that the role groups are on, for those whose pools the manifest leaves open."""
    if _annotated(given) or given["kind"] == "OpaCluster":
        return {}
    chosen = {(group.role, group.name) for group in role_groups(given) if _named_pools(group, workloads)}
    # Pools may overlap, and the narrowest that holds a group is the one that it was put on.
    singles = [Target((pool,)) for pool in sorted(workloads.pools, key=lambda pool: (-len(pool.selector), pool.name))]
    homes = {}
    with suppress(InvalidValueError):  # A placement that cannot be read names no pool.
        for group in role_groups(live):
            key, pod = (group.role, group.name), group.pod_with(group.pod_spec)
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


def _annotated(manifest: Json) -> bool:
    return dig(manifest, "metadata", "annotations", POOLS) is not None


def _named_pools(group: RoleGroup, workloads: Target) -> Target | None:
    """The pools that its settings name last, even if a later podOverrides, such as `disk: ssd`, replaces that."""
    overrides = group.overrides
    earlier = (overridden(group.configured, *overrides[:count]) for count in reversed(range(len(overrides) + 1)))
    for spec in (group.pod_spec, *earlier):
        constraints = group.pod_with(spec).constraints
        if workloads.confines(constraints) and (named := workloads.reached_by(constraints)).pools:
            return named
    return None


def _placed_role(role: RoleGroup, groups: Sequence[RoleGroup], targets: Sequence[Target], workloads: Target) -> Json:
    """Once a group has a placement of its own, each group is placed by itself, so that the role's cannot clash."""
    if any("tolerations" in block(level, ("config",)) for group in groups for level in group.levels):
        raise InvalidValueError(f"{role} has config.tolerations, which is ignored; use podOverrides.spec.tolerations")
    if all(each == targets[0] for each in targets) and not any(map(_overrides_placement, groups)):
        return merged(*role.levels, _additions(role, targets[0], workloads))
    added = {group.name: _additions(group, target, workloads) for group, target in zip(groups, targets, strict=True)}
    return merged(*role.levels, {"roleGroups": added})


def _overrides_placement(group: RoleGroup) -> bool:
    """Even an empty value replaces the role's."""
    fields = {name for level in group.levels[1:] for path in (AFFINITY, OVERRIDES) for name in block(level, path)}
    return not fields.isdisjoint(("nodeSelector", "nodeAffinity", "affinity", "tolerations"))


def _additions(group: RoleGroup, default: Target, workloads: Target) -> Json:
    """What to merge into the last of its levels. One that keeps to its own pools lacks only their tolerations."""
    target = _named_pools(group, workloads) or default
    is_confined = workloads.confines(group.pod_with(group.pod_spec).constraints)
    scheduling = target.tolerations() if is_confined else target.scheduling()
    spec, overrides = placed(group.pod_spec, scheduling), merged(*group.overrides)
    config_is_lost = group.role in OVERRIDES_ONLY or "nodeSelector" in overrides
    config_is_lost |= bool(dig(overrides, "affinity", "nodeAffinity"))

    def addition(key: str) -> Json:
        if key == "tolerations" or config_is_lost:
            return dict(nested((*OVERRIDES, key), spec[key]))
        name, value = ("nodeAffinity", spec[key]["nodeAffinity"]) if key == "affinity" else (key, spec[key])
        return dict(nested((*AFFINITY, name), value))

    return merged(*map(addition, scheduling))
