"""Answers a misspelt variable or tag: with a warning, or by stopping the run where it would do harm."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from ansible.utils.display import Display

from ..module_utils._common.errors import Problems
from ..module_utils._common.slips import meant_by
from ..module_utils._common.text import printable, some
from ..module_utils._common.variables import Variable, Variables

# A value that cannot be evaluated here, and so may be anything.
UNKNOWN = object()


@dataclass
class Slip:
    """A name that is a slip away from one of ours, and its value on each host where ours is not set."""

    name: str
    meant: Variable
    given: dict[str, Any] = field(default_factory=dict)

    @property
    def has_our_prefix(self) -> bool:
        """Then it is no other tool's, whatever it holds."""
        return self.meant.name.startswith("metalpool_")

    @property
    def is_ours_in_kind(self) -> bool:
        """Whether it holds what ours could, other than the default. Another tool's variable seldom does."""

        def counts(value: object) -> bool:
            if value is UNKNOWN:
                return True
            problems = Problems()
            parsed = Variables({self.meant.name: value}, problems).get(self.meant)
            return self.has_our_prefix if problems.found else bool(parsed != self.meant.unset)

        return any(map(counts, self.given.values()))

    def warn(self) -> None:
        _warn(f"{self.name} ({some(self.given, 3)}) is no variable of metalpool.k8s; did you mean {self.meant}?")

    def stop(self, problems: Problems, why: str) -> None:
        remedy = f"Rename it, or if it is another tool's, set {self.meant} too, if only to null"
        for host in list(self.given)[:3]:
            problems.add(host, self.name, f"did you mean {self.meant}? {why}. {remedy}")


def judge_slips(slips: Iterable[Slip], problems: Problems, matters: Callable[[Slip], bool]) -> None:
    """`matters` says whether the run would do anything else with the name put right."""
    for slip in slips:
        if slip.meant.on_slip == "stop":
            slip.stop(problems, "That is a safety setting")
        elif slip.meant.on_slip == "weigh" and slip.is_ours_in_kind and matters(slip):
            slip.stop(problems, "Without it, the run would remove or skip what that decides")
        else:
            slip.warn()


def misspelt_tags(given: Collection[str], ours: Collection[str]) -> dict[str, str]:
    """Each with the tag that was meant. It warns of them."""
    found = {str(tag): meant for tag in given if (meant := meant_by(str(tag), ours)) and meant not in given}
    for tag, meant in found.items():
        _warn(f"{tag} is no tag of metalpool.k8s; did you mean {meant}?")
    return found


def _warn(message: str) -> None:
    Display().warning(printable(message))
