"""Where each release's charts read their placement, and how values set by hand follow a change of layout."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any

from ..._charts.installed import Installed
from ..._charts.release import Chart, Release, Slot
from ..._charts.values import Path, leaves, merged, nested, placed, without
from ..._common.documents import dig
from ..._common.errors import InvalidValueError
from ..._model.node import Json
from ..._model.pod import Constraints
from ..._placement.manifests import pod_with
from .catalogue import DRIVERS, Version, chart_of, left_by
from .settings import Platform

_CONTROLLER = {"secret": "controllerService", "listener": "csiProvisioner"}
_NODE_DRIVER = "csiNodeDriver"
_PLACEMENT = (("nodeSelector",), ("tolerations",), ("affinity", "nodeAffinity"))
# Helm deletes these, with the user's edits, in the release whose operator starts to make them itself.
_CLASSES = ("SecretClass", "ListenerClass")
_SIDECARS: dict[Path, str] = {
    **{(home, "image"): "csi-provisioner" for home in ("externalProvisioner", "csiProvisioner")},
    **{(home, "image"): "csi-node-driver-registrar" for home in ("nodeDriverRegistrar", "csiNodeDriverRegistrar")},
}
_PER_POD = ("podAnnotations", "podSecurityContext", "affinity", "priorityClassName")
# Where each value went when 25.11 split the CSI operators.
_MOVED = {
    "secret": {
        **{name: (f"controllerService.{name}", f"csiNodeDriver.{name}") for name in _PER_POD},
        "kubeletDir": ("csiNodeDriver.kubeletDir",),
        "securityContext": ("csiNodeDriver.nodeService.securityContext",),
        "node.driver.resources": ("csiNodeDriver.nodeService.resources",),
        "csiProvisioner": ("csiNodeDriver.externalProvisioner",),
        "csiNodeDriverRegistrar": ("csiNodeDriver.nodeDriverRegistrar",),
    },
    "listener": {
        **{name: (f"csiProvisioner.{name}", f"csiNodeDriver.{name}") for name in _PER_POD},
        "securityContext": (
            "csiProvisioner.controllerService.securityContext",
            "csiNodeDriver.nodeService.securityContext",
        ),
        "controller.resources": ("csiProvisioner.controllerService.resources",),
        "node.driver.resources": ("csiNodeDriver.nodeService.resources",),
        "csiProvisioner.image": ("csiProvisioner.externalProvisioner.image",),
        "csiProvisioner.resources": ("csiProvisioner.externalProvisioner.resources",),
        "csiNodeDriverRegistrar": ("csiNodeDriver.nodeDriverRegistrar",),
    },
}


def release_of(platform: Platform, operator: str, installed: Installed | None, migrate_ca: bool = False) -> Release:
    """One that is installed keeps its name and namespace. `migrate_ca` lets 24.11 run its unplaced hook."""
    namespace = installed.namespace if installed else platform.namespace
    migrate_ca &= namespace != "default"  # There the CA is at home already.
    return Release(
        name=installed.name if installed else chart_of(operator),
        namespace=namespace,
        chart=chart_of(operator),
        source=platform.source,
        version=platform.version.text,
        slots=_slots(platform, operator),
        values=platform.values_of(operator),
        inherited=inherited(operator, installed, platform.version) if installed else {},
        derive=partial(_derived, platform, operator, installed, migrate_ca),
        unplaced=("Job/*-secret-migration",) if migrate_ca else (),
        crds="upgrade",
        kept=_CLASSES,
        leaves=left_by(operator),
        absent=operator in platform.unwanted,
        advice="Set its placement in stackable_values, or upgrade this collection.",
    )


def inherited(operator: str, installed: Installed, version: Version) -> Json:
    """What was set by hand, less the placement, at the paths where `version` reads it."""
    homes = ((), (_NODE_DRIVER,), *((name,) for name in _CONTROLLER.values()))
    values = without(installed.foreign_values, [(*home, *field) for home in homes for field in _PLACEMENT])
    before = Version.find(installed.version) or version
    if version.series > (24, 11):
        values = without(values, [("secretMigrationJob",)])
    if operator in DRIVERS and version.splits_drivers != _is_split(installed, before):
        moves = _MOVED[operator]
        values = _moved(values, moves if version.splits_drivers else {new[-1]: (old,) for old, new in moves.items()})
        if operator == "listener":  # The default differs, and would turn NodePorts into others.
            values = {"preset": "stable-nodes" if version.splits_drivers else "ephemeral-nodes", **values}
    if (before.is_dev and not version.is_dev) or before.series < (26, 7) <= version.series:
        values = _with_repositories(values, operator, named=version.series < (26, 7))
    return values


def _is_split(installed: Installed, version: Version) -> bool:
    """A build from the main branch may be of any age, which only its objects tell."""
    if not version.is_dev:
        return version.splits_drivers
    return any(each["metadata"]["name"].endswith("-csi-node-driver") for each in installed.objects)


def _with_repositories(values: Json, operator: str, named: bool) -> dict[str, Any]:
    """From 26.7 on, the charts add each image's name to its repository themselves."""
    images: dict[Path, str] = {("image",): chart_of(operator), **_SIDECARS}
    spelled = (
        nested(path, str(value).removesuffix(f"/{name}") + (f"/{name}" if named else ""))
        for path, value in leaves(values)
        if value and path[-1] == "repository" and (name := images.get(path[-3:-1]))
    )
    return merged(values, *spelled)


def _moved(values: Json, moves: dict[str, tuple[str, ...]]) -> dict[str, Any]:
    found = {old: value for old in moves if (value := dig(values, *_path(old))) is not None}
    arrivals = (nested(_path(new), value) for old, value in found.items() for new in moves[old])
    return merged(without(values, map(_path, moves)), *arrivals)


def _path(dotted: str) -> Path:
    return tuple(dotted.split("."))


def declared_for_driver(platform: Platform, operator: str) -> Constraints:
    """The tolerations that the inventory gives a node driver. A mistake in them is reported when it is planned."""
    home = (_NODE_DRIVER,) if platform.version.splits_drivers else ()
    tolerations = platform.drivers.tolerations()
    with suppress(InvalidValueError):
        return pod_with(operator, placed(dig(platform.values_of(operator), *home), tolerations)).constraints
    return Constraints.from_api(tolerations)


def _slots(platform: Platform, operator: str) -> tuple[Slot, ...]:
    if operator not in DRIVERS:
        return (Slot(platform.controllers, ()),)
    if not platform.version.splits_drivers:
        return (Slot(platform.drivers, ()),)
    node_driver = Slot(platform.drivers, (_NODE_DRIVER,), ("DaemonSet/*",))
    return node_driver, Slot(platform.controllers, (_CONTROLLER[operator],))


def _derived(platform: Platform, operator: str, installed: Installed | None, migrate_ca: bool, chart: Chart) -> Json:
    layers: list[Json] = []
    by_hand = installed and dig(installed.foreign_values, "image", "repository")
    if not (by_hand or dig(chart.defaults, "image", "repository")):
        layers.append(chart.read_yaml("values/oci.stackable.tech.yaml"))  # Publishing adds it; git has it apart.
    if "secretMigrationJob" in chart.defaults and not migrate_ca:
        layers.append({"secretMigrationJob": {"enabled": False}})
    if operator in DRIVERS and platform.kubelet_dir:
        home = (_NODE_DRIVER,) if "kubeletDir" in (chart.defaults.get(_NODE_DRIVER) or {}) else ()
        layers.append(nested((*home, "kubeletDir"), platform.kubelet_dir))
    return merged(*layers)
