"""Has Ansible template the variables of many hosts, without repeating what is the same for them."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from ._template_inputs import may_be_template, names_read
from ._yaml_spelling import SpellingCheck

if TYPE_CHECKING:
    from ansible.template import Templar

_UNDEFINED = object()


class Evaluated(NamedTuple):
    value: Any
    mistakes: list[str]


@dataclass
class _Written:
    """A value as Ansible read it, with its `results` by the variable's name and its templates' inputs."""

    raw: Any
    results: dict[tuple[str, Hashable], object] = field(default_factory=dict)
    # The variables under whose names it has been evaluated as a whole, with no mistake.
    sound_as: set[str] = field(default_factory=set)
    is_constant: bool = False

    @cached_property
    def reads(self) -> frozenset[str] | None:
        return names_read(self.raw)

    @cached_property
    def pieces(self) -> list[Any]:
        """Each item stays in a container, out of which `omit` can drop it."""
        if isinstance(self.raw, dict):
            return [{key: item} for key, item in self.raw.items()]
        return [[item] for item in self.raw] if isinstance(self.raw, list) else []


class Evaluator:
    def __init__(self, templar: Templar, spelling: SpellingCheck) -> None:
        self._templar = templar.copy_with_new_env()
        self._spelling = spelling
        # By identity, since the hosts of a group share one object. Holding it keeps its id taken.
        self._seen: dict[int, _Written] = {}

    def evaluate(self, name: str, available: dict[str, Any]) -> Evaluated:
        """Raises as Ansible does. Hosts share the values, so leave them unchanged."""
        self._templar.available_variables = available
        return self._evaluate(name, self._written(available[name]), available)

    def _evaluate(self, name: str, written: _Written, available: dict[str, Any]) -> Evaluated:
        inputs = () if written.is_constant else self._inputs(written, available, frozenset())
        if (name, inputs) in written.results:
            return Evaluated(written.results[name, inputs], [])
        if name in written.sound_as and len(written.pieces) > 1:
            result = self._piece_by_piece(name, written, available)
        else:
            tagged = self._templar.template(written.raw)
            result = Evaluated(plain(tagged), list(self._spelling.mistakes(name, tagged)))
        if not result.mistakes:
            written.sound_as.add(name)
            if result.value == written.raw:  # As a value from a vault is, or one marked !unsafe.
                written.is_constant, inputs = True, ()
            if inputs is not None:
                written.results[name, inputs] = result.value
        return result

    def _piece_by_piece(self, name: str, written: _Written, available: dict[str, Any]) -> Evaluated:
        pieces = [self._evaluate(name, self._written(piece), available) for piece in written.pieces]
        mistakes = [mistake for piece in pieces for mistake in piece.mistakes]
        if isinstance(written.raw, dict):
            return Evaluated({key: item for piece in pieces for key, item in piece.value.items()}, mistakes)
        return Evaluated([item for piece in pieces for item in piece.value], mistakes)

    def _inputs(self, written: _Written, available: dict[str, Any], within: frozenset[str]) -> Hashable | None:
        """Equal for two hosts only if the value is. None if only Ansible can tell, as with a lookup or a loop."""
        if written.reads is None or written.reads & within:
            return None
        inputs: list[Hashable] = []
        for name in written.reads:
            given = available.get(name, _UNDEFINED)
            if given is _UNDEFINED or (isinstance(given, str) and not may_be_template(given)):
                inputs.append(given)
            elif (inner := self._inputs(self._written(given), available, within | {name})) is not None:
                inputs.append((id(given), inner))
            else:
                return None
        return tuple(inputs)

    def _written(self, raw: object) -> _Written:
        if id(raw) not in self._seen:
            self._seen[id(raw)] = _Written(raw)
        return self._seen[id(raw)]


def plain(value: object) -> object:
    """Ansible's subclasses of the builtins carry template trust and source positions, which must go no further."""
    if isinstance(value, Mapping):
        return {plain(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, str):
        return str.__str__(value)
    return next((kind(value) for kind in (bool, int, float) if isinstance(value, kind)), value)
