"""Finds values that YAML has changed: 010 into 8, 12:30 into 750, NO into false.

Ansible notes where in a file each number and each key came from, so the original spelling can be looked up.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import yaml
from ansible.errors import AnsibleError

from ._internals.variables import origin_of

# Chart values and manifests are left alone: there, 0644 and `yes` mean what YAML takes them for.
_CHECKED = ("bmc_", "node_", "nodes_", "metalpool_pools", "metalpool_rules")
# Under these, a boolean is about to become text.
_TEXT_FIELDS = ("node_labels", "node_taints", "labels", "taints", "selector", "name")
_BOOLEAN_WORDS = ("yes", "no", "on", "off")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

_Position = tuple[int, int]
_Origin = tuple[str, int, int]


class _Scalar(NamedTuple):
    """`following` is the scalar right after this one: for a key, its value."""

    typed: str
    following: str | None


class SpellingCheck:
    def __init__(self, read_file: Callable[[str], str]) -> None:
        self._read_file = read_file
        self._files: dict[str, dict[_Position, _Scalar]] = {}

    def mistakes(self, variable: str, value: object) -> Iterator[str]:
        if not (variable.startswith(_CHECKED) or variable.endswith("_password")):
            return
        for (path, line, _column), typed, read in self._misread(value, variable in _TEXT_FIELDS):
            place = f"{path}, line {line}"
            if variable.endswith("_password"):
                yield f"YAML reads this as another number than was typed ({place}); put it in quotes"
            else:
                yield f"YAML reads {typed} as {read} ({place}); put it in quotes, or write {read} if you mean that"

    def _misread(self, value: object, as_text: bool) -> Iterator[tuple[_Origin, str, str]]:
        if isinstance(value, Mapping):
            for key, item in value.items():
                yield from self._misread(key, as_text)
                yield from self._misread(item, as_text or key in _TEXT_FIELDS)
                if as_text or key in _TEXT_FIELDS:
                    yield from self._misread_booleans(value, key, item)
        elif isinstance(value, list):
            for item in value:
                yield from self._misread(item, as_text)
        elif isinstance(value, int) and (found := self._source(value)) and found[1].typed != str(value):
            yield found[0], found[1].typed, str(value)

    def _misread_booleans(self, mapping: object, key: object, item: object) -> Iterator[tuple[_Origin, str, str]]:
        """A boolean has no origin of its own, so it is found by what holds it."""
        if isinstance(key, bool) and (origin := origin_of(mapping)):
            yield origin, "a key such as on or no", f'"{str(key).lower()}"'
        if isinstance(item, bool) and (found := self._source(key)):
            origin, (_key, typed) = found
            if typed and typed.lower() in _BOOLEAN_WORDS:
                yield origin, typed, str(item).lower()

    def _source(self, tagged: object) -> tuple[_Origin, _Scalar] | None:
        if not (origin := origin_of(tagged)):
            return None
        path, line, column = origin
        if path not in self._files:
            self._files[path] = self._scalars_in(path)
        scalar = self._files[path].get((line - 1, column - 1))
        return (origin, scalar) if scalar else None

    def _scalars_in(self, path: str) -> dict[_Position, _Scalar]:
        if not Path(path).is_file():  # A pipe can be read only once.
            return {}
        try:
            return {
                (event.start_mark.line, event.start_mark.column): _Scalar(event.value, getattr(after, "value", None))
                for event, after in pairwise(yaml.parse(str.__str__(self._read_file(path)), _LOADER))
                if isinstance(event, yaml.ScalarEvent) and event.start_mark
            }
        except (AnsibleError, yaml.YAMLError):
            return {}
