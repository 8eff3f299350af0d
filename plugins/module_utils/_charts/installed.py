"""A Helm release as the cluster has it."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from functools import cached_property

from .._model.node import Json
from .._placement.manifests import objects_in
from .values import Path, without

RECORD = "metalpool.k8s/release"
_RECORD_VERSION = 1


@dataclass(frozen=True)
class Record:
    """What we note on a revision that we made: the chart's digest, and which values came from the inventory."""

    digest: str = ""
    paths: tuple[Path, ...] = ()

    def to_text(self) -> str:
        return json.dumps(
            {"version": _RECORD_VERSION, "digest": self.digest, "paths": self.paths}, separators=(",", ":")
        )

    @classmethod
    def from_text(cls, text: str | None) -> Record:
        """Without a sound record, every value counts as someone else's."""
        try:
            fields = json.loads(text or "")
            if fields["version"] != _RECORD_VERSION:
                return cls()
            return cls(fields["digest"], tuple(map(tuple, fields["paths"])))
        except (KeyError, TypeError, ValueError):
            return cls()


@dataclass(frozen=True)
class Installed:
    """`revision`, `status` and `since` are those of the latest revision; the rest is of the last one that worked."""

    name: str
    namespace: str
    revision: int = 1
    status: str = "deployed"
    since: float = 0
    chart: str = ""
    version: str = ""
    values: Json = field(default_factory=dict, repr=False)
    manifest: str = field(default="", repr=False)
    hooks: tuple[str, ...] = field(default=(), repr=False)
    record: Record = field(default_factory=Record)

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    @property
    def exists(self) -> bool:
        """False for the history that `helm uninstall --keep-history` leaves."""
        return self.status != "uninstalled"

    @property
    def is_locked(self) -> bool:
        return self.status.startswith("pending") or self.status == "uninstalling"

    @property
    def foreign_values(self) -> Json:
        """Those that were set by hand."""
        return without(self.values, self.record.paths)

    @cached_property
    def objects(self) -> tuple[Json, ...]:
        return tuple(objects_in([self.manifest]))

    @cached_property
    def objects_and_hooks(self) -> tuple[Json, ...]:
        return (*self.objects, *objects_in(self.hooks))
