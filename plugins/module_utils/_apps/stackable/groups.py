"""A product's role groups, and the placement that its operator would give their pods."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..._charts.values import Path, merged
from ..._common.documents import dig
from ..._common.errors import InvalidValueError
from ..._model.node import Json
from ..._placement.fit import Subject
from ..._placement.manifests import pod_with

AFFINITY, OVERRIDES = ("config", "affinity"), ("podOverrides", "spec")
# These read no nodeSelector from their config.
OVERRIDES_ONLY = ("job", "server")
# A role is whatever has roleGroups, and these. Spark's have pods even where the manifest leaves them out.
_GROUPLESS = {"AirflowCluster": ("kubernetesExecutors",)}
_IMPLIED = {"SparkApplication": ("job", "driver", "executor"), "SparkConnectServer": ("server", "executor")}
_ALIASES = {"celeryExecutors": "worker", "kubernetesExecutors": "executor"}
_FIELDS = ("nodeName", "nodeSelector", "affinity", "tolerations")


@dataclass(frozen=True)
class RoleGroup:
    """`levels` are the role's settings and then the group's. A role without groups has one, with no `name`.

    `patches` are the pod specs that the product's objectOverrides have for the group's workload.
    """

    role: str
    name: str
    levels: tuple[Json, ...]
    patches: tuple[Json, ...] = ()

    def __str__(self) -> str:
        return f"{self.role}.{self.name}" if self.name else self.role

    @property
    def configured(self) -> Json:
        """A group's nodeSelector or nodeAffinity replaces the role's whole."""
        affinity = {key: value for level in self.levels for key, value in _set(block(level, AFFINITY)).items()}
        node_affinity = _without_empty({"nodeAffinity": affinity.get("nodeAffinity")})
        return _without_empty({"nodeSelector": affinity.get("nodeSelector"), "affinity": node_affinity})

    @property
    def overrides(self) -> list[Json]:
        return [_set(block(level, OVERRIDES)) for level in self.levels]

    @property
    def pod_spec(self) -> Json:
        """Its placement, before any objectOverrides."""
        unread: Json = {"nodeSelector": {}} if self.role in OVERRIDES_ONLY else {}
        return overridden(self.configured, unread, *self.overrides)

    @property
    def pod(self) -> Subject:
        spec = overridden(self.pod_spec, *self.patches)
        return self.pod_with(spec, "" if spec == self.pod_spec else ", with objectOverrides")

    def pod_with(self, spec: Json, note: str = "") -> Subject:
        try:
            return pod_with(f"{self}{note}", spec)
        except InvalidValueError as error:
            raise InvalidValueError(f"in the placement of {self}{note}, {str(error).removeprefix('spec.')}") from None

    def goes_by(self, component: str, group: str) -> bool:
        """In names and labels, operators spell a role such as `nameNodes` as namenode."""
        role = _ALIASES.get(self.role, self.role.lower())
        return component in (role, role.removesuffix("s")) and self.name in ("", group)

    def made(self, workload_or_pod: Json) -> bool:
        labels = workload_or_pod["metadata"].get("labels") or {}
        return self.goes_by(*(labels.get(f"app.kubernetes.io/{key}", "") for key in ("component", "role-group")))


def roles_of(manifest: Json) -> list[str]:
    spec, kind = block(manifest, ("spec",)), manifest["kind"]
    grouped = [name for name, value in spec.items() if isinstance(value, Mapping) and "roleGroups" in value]
    return [*grouped, *(name for name in _GROUPLESS.get(kind, ()) if name in spec), *_IMPLIED.get(kind, ())]


def role_groups(manifest: Json) -> Iterator[RoleGroup]:
    for role in roles_of(manifest):
        settings = block(manifest, ("spec", role))
        groups = block(settings, ("roleGroups",))
        for name in groups or [""]:
            levels = (settings, block(groups, (name,))) if name else (settings,)
            yield RoleGroup(role, name, levels, tuple(_patches(manifest, RoleGroup(role, name, levels))))


def overridden(*specs: Json) -> dict[str, Any]:
    """As k8s-openapi's DeepMerge, which the operators use: a nodeSelector replaces the one before it, like a list."""
    selectors = [spec["nodeSelector"] for spec in specs if "nodeSelector" in spec]
    spec = merged(*specs) | {"nodeSelector": selectors[-1] if selectors else None}
    return _without_empty({key: spec.get(key) for key in _FIELDS})


def block(tree: Json, path: Path) -> Json:
    found = dig(tree, *path)
    if not isinstance(found or {}, Mapping):
        raise InvalidValueError(f"{'.'.join(path)} must be a mapping")
    return dict(found or {})


def items(tree: Json, path: Path) -> list[Any]:
    found = dig(tree, *path)
    return found if isinstance(found, list) else []


def _patches(manifest: Json, group: RoleGroup) -> Iterator[Json]:
    """A workload is named `<product>-<role>-<group>`. The operator skips an override that names no namespace."""
    for each in items(manifest, ("spec", "objectOverrides")):
        name, prefix = str(dig(each, "metadata", "name")), f"{manifest['metadata']['name']}-"
        component, _, rest = name.removeprefix(prefix).partition("-")
        if name.startswith(prefix) and dig(each, "metadata", "namespace") and group.goes_by(component, rest):
            yield _set(block(each, ("spec", "template", "spec")))


def _set(fields: Json) -> dict[str, Any]:
    """To an operator, null is the same as leaving the field out."""
    return {key: _set(each) if isinstance(each, Mapping) else each for key, each in fields.items() if each is not None}


def _without_empty(fields: Json) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}
