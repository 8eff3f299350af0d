"""The plan of each part of a run, as plain data, and the digest that stands for them all."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from .._common import values
from .._common.errors import InvalidValueError
from .._model.planned import PlannedChange

_VERSION = "p1"
_SEAL_BYTES = 8
# A digest is shown to all who see a pull request, and covers passwords, so guessing at those must be slow.
_ROUNDS = 100_000


@dataclass(frozen=True)
class HeldChange:
    """One that is `planned` is among the changes too, and goes through if the plan is approved."""

    node: str
    change: str
    guard: str
    reason: str
    planned: bool = False


@dataclass(frozen=True)
class Kept:
    kind: str
    namespace: str | None
    name: str
    reason: str


@dataclass(frozen=True)
class PartPlan:
    """`essence` is all that an approval of this part stands for. One that is left out has none."""

    name: str
    title: str
    essence: str = ""
    changes: Sequence[PlannedChange] = ()
    holds: Sequence[HeldChange] = ()
    stays: Sequence[Kept] = ()

    @property
    def approve(self) -> list[str]:
        """The Nodes that an approval of this plan lets past the guards."""
        return sorted({hold.node for hold in self.holds if hold.planned})

    @cached_property
    def seal(self) -> str:
        rounds = _ROUNDS if self.essence else 1
        return hashlib.pbkdf2_hmac("sha256", self.essence.encode(), self.name.encode(), rounds, _SEAL_BYTES).hex()


def digest_of(seals: Iterable[str]) -> str:
    """It lists the parts, so that each can find itself in it, and a refusal can name those that have changed."""
    return f"{_VERSION}-{'.'.join(dict.fromkeys(seals))}"


@values.kind("str")
def parse_digest(value: object) -> frozenset[str]:
    version, _, seals = values.text(value).partition("-")
    if version == _VERSION and all(re.fullmatch(f"[0-9a-f]{{{2 * _SEAL_BYTES}}}", each) for each in seals.split(".")):
        return frozenset(seals.split("."))
    if version == "v1":
        raise InvalidValueError("this digest covers only the Nodes; give it as nodes_apply_digest")
    raise InvalidValueError(
        f"{value!r} is no digest of this release; plan again with --check, and copy all of {_VERSION}-..."
    )
