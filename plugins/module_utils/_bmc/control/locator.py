"""The locator LED, which each vendor keeps elsewhere."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ..._common.documents import dig
from ..readers.machine import Machine
from ..resources import Resource

_SWITCH = ("LocationIndicatorActive",)
_WORD = ("IndicatorLED",)


@dataclass(frozen=True)
class Locator:
    holder: Resource
    keys: tuple[str, ...]
    on: object
    off: object

    @property
    def is_lit(self) -> bool:
        return dig(self.holder, *self.keys) in (self.on, "Blinking")


def find_locator(machine: Machine) -> Locator | None:
    # A Dell's is Lit whenever the server is well, and blinks to be found.
    words = ("Blinking", "Lit") if machine.is_dell else ("Lit", "Off")
    for holder, keys in _places(machine):
        value = dig(holder, *keys)
        if isinstance(value, bool):
            return Locator(holder, keys, True, False)
        if value in ("Lit", "Blinking", "Off"):
            return Locator(holder, keys, *words)
    return None


def _places(machine: Machine) -> Iterator[tuple[Resource, tuple[str, ...]]]:
    order = (_WORD, _SWITCH) if machine.is_ilo else (_SWITCH, _WORD)
    yield from ((machine.system, keys) for keys in order)
    if machine.is_only_host:  # Otherwise the chassis is other servers' too.
        yield from ((chassis, keys) for chassis in machine.chassis().members[:1] for keys in order)
    yield machine.system, ("Oem", "Hpe", *_WORD)
