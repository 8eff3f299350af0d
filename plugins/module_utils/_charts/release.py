"""What a role asks for: a chart, its values, and where its pods belong."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from .._common.documents import dig
from .._common.errors import InvalidValueError, MetalpoolError
from .._model.node import Json
from .._placement.fit import Subject
from .._placement.manifests import objects_in
from .target import Target
from .values import Path, merged, nested, placed, selector_paths

HOOK = "helm.sh/hook"


@dataclass(frozen=True)
class Source:
    """`location` is an `oci://` prefix, a repository's URL, or a local folder or archive."""

    location: str
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_path: str | None = None
    plain_http: bool = False

    @property
    def is_oci(self) -> bool:
        return self.location.startswith("oci://")

    @property
    def is_repository(self) -> bool:
        return self.location.startswith(("http://", "https://"))


@dataclass(frozen=True)
class Chart:
    """A chart in hand. `files` are keyed by their path within it."""

    path: str
    files: Mapping[str, bytes] = field(repr=False)

    @cached_property
    def metadata(self) -> Json:
        return self.read_yaml("Chart.yaml")

    @property
    def name(self) -> str:
        return str(self.metadata.get("name"))

    @property
    def version(self) -> str:
        return str(self.metadata.get("version"))

    @cached_property
    def defaults(self) -> Json:
        return self.read_yaml("values.yaml")

    @cached_property
    def digest(self) -> str:
        each = (name.encode() + hashlib.sha256(content).digest() for name, content in sorted(self.files.items()))
        return hashlib.sha256(b"".join(each)).hexdigest()

    def read_yaml(self, name: str) -> Json:
        """Empty if the chart has no such file."""
        import yaml

        try:
            content = yaml.load(self.files.get(name, b""), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        except yaml.YAMLError:
            raise MetalpoolError(f"The chart's {name} is not valid YAML. Check it with `helm lint`.") from None
        return content if isinstance(content, Mapping) else {}


@dataclass(frozen=True)
class Slot:
    """A place in the values that takes `nodeSelector`, `affinity` and `tolerations`.

    With no `path`, it is every place where the chart's defaults have a nodeSelector. `workloads` are patterns such as
    `DaemonSet/*`; a workload belongs to the first slot that names it.
    """

    target: Target
    path: Path | None = None
    workloads: tuple[str, ...] = ("*",)


@dataclass(frozen=True)
class Rendered:
    """`objects` include the hooks, but for tests. The text of `crds/` can be megabytes, so it is parsed on demand."""

    objects: tuple[Json, ...]
    crd_text: str = field(default="", repr=False)

    @property
    def lasting(self) -> tuple[Json, ...]:
        """The objects that are no hooks."""
        return tuple(each for each in self.objects if not hook_events(each))

    @cached_property
    def crds(self) -> tuple[Json, ...]:
        return tuple(objects_in([self.crd_text]))

    @property
    def crd_names(self) -> list[str]:
        return re.findall(r"""^metadata:\n(?: .*\n)*?  name: ["']?([\w-]+\.[\w.-]+)""", self.crd_text, re.MULTILINE)

    @classmethod
    def from_text(cls, text: str) -> Rendered:
        """Reads the output of `helm template --include-crds`."""
        crds: list[str] = []
        others: list[str] = []
        for part in re.split(r"^---\n(?=# Source: )", text, flags=re.MULTILINE):
            is_crd = re.match(r"# Source: (?:[^/\n]+/(?:charts/[^/\n]+/)*)?crds/", part)
            (crds if is_crd else others).append(part)
        return cls(tuple(each for each in objects_in(others) if not is_test(each)), "\n---\n".join(crds))


@dataclass(frozen=True)
class Release:
    """Values go from weak to strong: `inherited`, what `derive` makes of the chart in hand, and `values`.

    `inherited` are those that someone set by hand, which stay theirs. `inspect` yields what is wrong with the
    rendered chart. `unplaced` are patterns of workloads that may run anywhere. `crds` says what happens to those in
    `crds/`: create, upgrade or skip. Objects of the `kept` kinds outlive their removal from the chart.
    `advice` ends the refusal of a workload that the placement did not reach.
    """

    name: str
    namespace: str
    chart: str
    source: Source
    version: str | None = None
    slots: tuple[Slot, ...] = ()
    values: Json = field(default_factory=dict, repr=False)
    inherited: Json = field(default_factory=dict, repr=False)
    derive: Callable[[Chart], Json] | None = None
    inspect: Callable[[Rendered], Iterable[str]] | None = None
    unplaced: tuple[str, ...] = ()
    crds: str = "create"
    kept: tuple[str, ...] = ()
    absent: bool = False
    advice: str = "Set its placement in the values."

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    def target_of(self, workload: Subject) -> Target | None:
        return next((slot.target for slot in self.slots if is_named(workload, slot.workloads)), None)

    def paths_of(self, slot: Slot, chart: Chart) -> list[Path]:
        if slot.path is not None:
            return [slot.path]
        taken = {other.path for other in self.slots}
        return [path for path in selector_paths(chart.defaults) or [()] if path not in taken]

    def own_values(self, chart: Chart) -> dict[str, Any]:
        """All but the inherited ones."""
        values = merged(self.derive(chart) if self.derive else {}, self.values)
        for slot in self.slots:
            for path in self.paths_of(slot, chart):
                try:
                    block = placed(dig(values, *path), slot.target.scheduling(), dig(chart.defaults, *path))
                except InvalidValueError as error:
                    raise MetalpoolError(f"In the values at {spelled(path)}: {error}.") from None
                values = merged(values, nested(path, block))
        return values


def spelled(path: Path) -> str:
    return ".".join(path) or "the top level"


def is_named(workload: Subject, patterns: Iterable[str]) -> bool:
    names = (workload.name, f"{workload.kind}/{workload.name}")
    return any(fnmatchcase(name, pattern) for pattern in patterns for name in names)


def hook_events(manifest: Json) -> set[str]:
    return set(str(dig(manifest, "metadata", "annotations", HOOK) or "").replace(",", " ").split())


def is_test(manifest: Json) -> bool:
    """Only `helm test` runs it."""
    events = hook_events(manifest)
    return bool(events) and all(event.startswith("test") for event in events)
