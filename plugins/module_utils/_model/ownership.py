"""The annotation in which each Node records what the collection owns on it. docs/ownership.md has the format."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import lru_cache

from .marks import CUSTOM, SOURCES, Mark, key_fault, value_on
from .node import CORDON, EFFECTS, Json, Node
from .stored import DAMAGE, compact, seconds_at, typed

ANNOTATION = "metalpool.k8s/ownership"
VERSION = 2
DISRUPTION_WINDOW = 24 * 3600


class UnreadableOwnershipError(Exception):
    """Its message reads on from the Node's name."""


@dataclass(frozen=True)
class Disruption:
    """When a mark changed for the worse, and the value that would undo that."""

    at: int
    was: str | None

    def lasts(self, node: Node, mark: Mark) -> bool:
        value = value_on(node, mark)
        return value != self.was and not (mark.effect and value is None)


@dataclass(frozen=True)
class RecordedHold:
    change: str
    guards: tuple[str, ...]
    since: int


@dataclass(frozen=True)
class Ownership:
    """`marks` gives each mark's source. Times are seconds since the epoch, by the API server's clock."""

    owner: str
    host: str
    marks: Mapping[Mark, str] = field(default_factory=dict)
    bmc_read: bool = False
    unknown_since: Mapping[str, int] = field(default_factory=dict)
    clean_since: Mapping[Mark, int] = field(default_factory=dict)
    disruptions: Mapping[Mark, Disruption] = field(default_factory=dict)
    held: Mapping[str, RecordedHold] = field(default_factory=dict)
    cordoned: bool = False
    found: Mapping[Mark, str] = field(default_factory=dict)
    old_keys: frozenset[Mark] = frozenset()

    @property
    def is_empty(self) -> bool:
        return self == Ownership(self.owner, self.host)

    def owned_by(self, source: str) -> list[Mark]:
        return [mark for mark, owner in self.marks.items() if owner == source]

    @property
    def owned(self) -> dict[str, list[str]]:
        return {source: sorted(map(str, self.owned_by(source))) for source in sorted(set(self.marks.values()))}

    def disrupting(self, node: Node, now: int) -> list[Mark]:
        recent = ((mark, each) for mark, each in self.disruptions.items() if now - each.at < DISRUPTION_WINDOW)
        return [mark for mark, each in recent if each.lasts(node, mark)]


def read_ownership(node: Node) -> Ownership | None:
    """None for a Node that we have never written. Raises rather than guess what a strange annotation owns."""
    if ANNOTATION not in node.annotations:
        return None
    try:
        stored = json.loads(node.annotations[ANNOTATION])
        version = typed(stored["version"], int)
        if version > VERSION:
            raise UnreadableOwnershipError(
                f"its annotation {ANNOTATION} has format {version}, and this release reads up to {VERSION}. "
                "Upgrade metalpool.k8s."
            )
        record = _decode(stored)
        # Someone has lifted our cordon since, and put up one of their own.
        return replace(record, cordoned=False) if CORDON in node.edited_by_others else record
    except DAMAGE:
        raise UnreadableOwnershipError(
            f"its annotation {ANNOTATION} is damaged. Remove it, and the next run adopts what the inventory declares: "
            f"kubectl annotate node {node.name} {ANNOTATION}-"
        ) from None


def read_records(nodes: Mapping[str, Node]) -> tuple[dict[str, Ownership], dict[str, str]]:
    """The records of the Nodes that have one, and what is wrong with those that cannot be read."""
    records, damaged = {}, {}
    for name, node in nodes.items():
        try:
            if record := read_ownership(node):
                records[name] = record
        except UnreadableOwnershipError as error:
            damaged[name] = str(error)
    return records, damaged


def with_ownership(node: Node, ownership: Ownership) -> Node:
    annotations = {key: value for key, value in node.annotations.items() if key != ANNOTATION}
    if not ownership.is_empty:
        annotations[ANNOTATION] = compact(_encode(ownership))
    return replace(node, annotations=annotations)


def timestamp(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _encode(ownership: Ownership) -> Json:
    optional = {
        "owns": ownership.owned,
        "bmc_read": ownership.bmc_read,
        "unknown_since": {status: timestamp(at) for status, at in ownership.unknown_since.items()},
        "clean_since": {str(mark): timestamp(at) for mark, at in ownership.clean_since.items()},
        "disruptions": {
            str(mark): {"at": timestamp(each.at), "was": each.was} for mark, each in ownership.disruptions.items()
        },
        "held": {
            kind: {"change": hold.change, "guards": hold.guards, "since": timestamp(hold.since)}
            for kind, hold in ownership.held.items()
        },
        "cordoned": ownership.cordoned,
        "found": {str(mark): value for mark, value in ownership.found.items()},
        "old_keys": sorted(map(str, ownership.old_keys)),
    }
    # What format 1 can say is written in that, so that a run of an older release can still read it.
    is_simple = ownership.host and not (ownership.found or ownership.old_keys) and ownership.owned.keys() <= {*SOURCES}
    required = {"version": 1 if is_simple else VERSION, "owner": ownership.owner, "host": ownership.host}
    return required | {name: value for name, value in optional.items() if value}


def _decode(stored: Json) -> Ownership:
    owns = stored.get("owns", {})
    if stored["version"] < 1 or not all(source in SOURCES or source.startswith(f"{CUSTOM}:") for source in owns):
        raise ValueError(stored)
    return Ownership(
        owner=typed(stored["owner"], str),
        host=typed(stored["host"], str),
        marks={_mark(text): source for source, marks in owns.items() for text in typed(marks, list)},
        bmc_read=typed(stored.get("bmc_read", False), bool),
        unknown_since={status: seconds_at(at) for status, at in stored.get("unknown_since", {}).items()},
        clean_since={_mark(text): seconds_at(at) for text, at in stored.get("clean_since", {}).items()},
        disruptions={
            _mark(text): Disruption(seconds_at(each["at"]), each["was"])
            for text, each in stored.get("disruptions", {}).items()
        },
        held={
            kind: RecordedHold(typed(hold["change"], str), tuple(hold["guards"]), seconds_at(hold["since"]))
            for kind, hold in stored.get("held", {}).items()
        },
        cordoned=typed(stored.get("cordoned", False), bool),
        found={_mark(text): typed(value, str) for text, value in stored.get("found", {}).items()},
        old_keys=frozenset(map(_mark, typed(stored.get("old_keys", []), list))),
    )


@lru_cache(maxsize=1024)  # Every Node has much the same keys.
def _mark(text: str) -> Mark:
    key, colon, effect = text.partition(":")
    mark = Mark(key.strip(), effect)
    if (colon and effect not in EFFECTS) or key_fault(mark.key) or mark.belongs_to_kubernetes:
        raise ValueError(text)
    return mark
