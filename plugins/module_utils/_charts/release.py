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
from .text_form import placed_as
from .values import Path, merged, nested, selector_paths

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
    """A chart in hand. `files` are keyed by their path within it, and `bundled` are the charts in its charts/."""

    path: str
    files: Mapping[str, bytes] = field(repr=False)
    bundled: tuple[Chart, ...] = ()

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
    def subcharts(self) -> dict[str, Chart]:
        """By their key in this chart's values, which is their alias if they have one."""
        charts = {chart.name: chart for chart in self.bundled}
        listed = [each for each in self.metadata.get("dependencies") or () if dig(each, "name") in charts]
        return charts | {each["alias"]: charts[each["name"]] for each in listed if each.get("alias")}

    def defaults_at(self, path: Path) -> Any:
        """The default values there, which within a subchart are its own under those that this chart gives it."""
        ours = dig(self.defaults, *path)
        theirs = self.subcharts[path[0]].defaults_at(path[1:]) if path and path[0] in self.subcharts else None
        return merged(theirs, ours) if isinstance(theirs, Mapping) and isinstance(ours, Mapping) else ours or theirs

    @cached_property
    def templates(self) -> str:
        own = (text.decode(errors="replace") for name, text in self.files.items() if name.startswith("templates/"))
        return "\n".join(own)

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
    `DaemonSet/*`; a workload belongs to the first slot that names it. Without `adds`, they are only checked.
    """

    target: Target
    path: Path | None = None
    workloads: tuple[str, ...] = ("*",)
    adds: bool = True


@dataclass(frozen=True)
class Rendered:
    """`objects` include the hooks, but for tests. The text of `crds/` can be megabytes, so it is parsed on demand."""

    objects: tuple[Json, ...]
    crd_text: str = field(default="", repr=False)
    by_subchart: Mapping[Path, tuple[Json, ...]] = field(default_factory=dict, repr=False)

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
        others: dict[Path, list[str]] = {}
        for part in re.split(r"^---\n(?=# Source: )", text, flags=re.MULTILINE):
            source = re.match(r"# Source: (?:[^/\n]+/((?:charts/[^/\n]+/)*))??(crds|templates)/", part)
            subchart = tuple(((source and source[1]) or "").split("/")[1::2])
            (crds if source and source[2] == "crds" else others.setdefault(subchart, [])).append(part)
        objects = {key: tuple(each for each in objects_in(parts) if not is_test(each)) for key, parts in others.items()}
        return cls(tuple(each for group in objects.values() for each in group), "\n---\n".join(crds), objects)


@dataclass(frozen=True)
class Release:
    """Values go from weak to strong: `inherited`, what `derive` makes of the chart in hand, and `values`.

    `inherited` are those that someone set by hand, which stay theirs. `inspect` yields what is wrong with the
    rendered chart. `unplaced` are patterns of workloads that may run anywhere. `crds` says what happens to those in
    `crds/`: create, upgrade or skip. Objects of the `kept` kinds outlive their removal from the chart.
    `leaves` are patterns for the names of the CRDs and generated Secrets that an uninstall leaves behind.
    `advice` ends the refusal of a workload that the placement did not reach. `subcharts` are those that
    need placing too, and `as_text` the fields that the chart takes as text; rendering finds both.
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
    leaves: tuple[str, ...] = ()
    absent: bool = False
    advice: str = "Set its placement in the values."
    subcharts: tuple[Path, ...] = ()
    as_text: frozenset[Path] = frozenset()

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    def slot_of(self, workload: Subject) -> Slot | None:
        return next((slot for slot in self.slots if is_named(workload, slot.workloads)), None)

    def target_of(self, workload: Subject) -> Target | None:
        slot = self.slot_of(workload)
        return slot.target if slot else None

    def paths_of(self, slot: Slot, chart: Chart) -> list[Path]:
        if not slot.adds or slot.path is not None:
            return [] if slot.path is None else [slot.path]
        offered = selector_paths(chart.defaults) or [()]
        for subchart in self.subcharts:
            offered += selector_paths(chart.defaults_at(subchart) or {}, subchart) or [subchart]
        taken = {other.path for other in self.slots}
        return [path for path in dict.fromkeys(offered) if path not in taken]

    def own_values(self, chart: Chart) -> dict[str, Any]:
        """All but the inherited ones."""
        values = merged(self.derive(chart) if self.derive else {}, self.values)
        for slot in self.slots:
            for path in self.paths_of(slot, chart):
                as_text = {each[-1] for each in self.as_text if each[:-1] == path}
                try:
                    block = placed_as(as_text, dig(values, *path), slot.target.scheduling(), chart.defaults_at(path))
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
