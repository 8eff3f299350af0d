"""Decides whether a pool's or rule's `match` holds for a Node, where the answer may be "cannot tell"."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .._common import values
from .._common.documents import dig
from .._common.errors import InvalidValueError, MetalpoolError
from .._common.variables import Variables
from .._model.marks import HEALTH, STATUSES, UNKNOWN
from .._model.node import Json
from .fields import ANYTHING, QUOTING, Path, field_at, is_plain_path, paths_in
from .operators import Test, parse_tests

if TYPE_CHECKING:
    from jmespath.parser import ParsedResult

# Most servers have no battery, only iLO reports on the BIOS, and not every BMC monitors the network.
_OFTEN_ABSENT = ("battery", "bios", "network", "power")


@dataclass(frozen=True)
class Candidate:
    """What a match looks at. `hardware` is None both where there is no BMC and where it was not read."""

    node: Json
    hardware: Json | None
    has_bmc: bool

    @property
    def document(self) -> Json:
        return {"node": self.node, "hardware": self.hardware}


@dataclass(frozen=True)
class Verdict:
    """`holds` is None when a missing fact decides. A verdict that is not `firm` may add marks, but removes none."""

    holds: bool | None
    firm: bool


@dataclass(frozen=True)
class Condition:
    expression: ParsedResult
    paths: tuple[Path, ...]
    tests: tuple[Test, ...]

    def reads(self, *prefix: str) -> bool:
        return any(path[: len(prefix)] == prefix for path in self.paths)

    def judge(self, candidate: Candidate) -> Verdict:
        if self.reads("hardware") and candidate.hardware is None and candidate.has_bmc:
            return Verdict(None, firm=False)
        if any(_is_absent(candidate, path) for path in self.paths):
            return Verdict(self.tests == (Test("exists", False),), firm=True)
        value = self.value(candidate)
        passes = all(test.passes(value) for test in self.tests)
        if not any(_is_missing(candidate.document, path) for path in self.paths):
            return Verdict(passes, firm=True)
        # Only a test that asks about the gap itself can answer: `{not: OK}` must not match an unknown status.
        if any(test.name == "exists" for test in self.tests):
            return Verdict(passes, firm=False)
        asks_for_unknown = value == UNKNOWN and all(test.name == "in" for test in self.tests)
        return Verdict(True if passes and asks_for_unknown else None, firm=False)

    def value(self, candidate: Candidate) -> Any:
        from jmespath.exceptions import JMESPathTypeError

        try:
            return self.expression.search(candidate.document)
        except (JMESPathTypeError, TypeError):  # A function or comparison was given null.
            return None

    def describe(self, candidate: Candidate) -> str:
        value = self.value(candidate)
        return f"{self.expression.expression} is {value if isinstance(value, str) else json.dumps(value)}"


@dataclass(frozen=True)
class Match:
    """Holds when all the conditions of any alternative do."""

    alternatives: tuple[tuple[Condition, ...], ...]

    @property
    def conditions(self) -> list[Condition]:
        return [condition for alternative in self.alternatives for condition in alternative]

    def judge(self, candidate: Candidate) -> Verdict:
        return _combine((_judge_all(alternative, candidate) for alternative in self.alternatives), decisive=True)

    def about(self, *prefix: str) -> Match:
        """The same match with only its conditions on these fields."""
        return Match(tuple(tuple(each for each in group if each.reads(*prefix)) for group in self.alternatives))

    def evidence(self, candidate: Candidate) -> str:
        """The values that led to the verdict."""
        holds = self.judge(candidate).holds
        groups = [group for group in self.alternatives if _judge_all(group, candidate).holds is holds]
        deciding = [each for group in groups for each in group if each.judge(candidate).holds is holds]
        return ", ".join(dict.fromkeys(each.describe(candidate) for each in deciding)) or "it matches every Node"


def _judge_all(conditions: Iterable[Condition], candidate: Candidate) -> Verdict:
    return _combine((condition.judge(candidate) for condition in conditions), decisive=False)


def _combine(verdicts: Iterable[Verdict], decisive: bool) -> Verdict:
    """Three-valued `or` where one True is decisive, and `and` where one False is."""
    listed = list(verdicts)
    deciding = [verdict for verdict in listed if verdict.holds is decisive]
    if deciding:
        return Verdict(decisive, firm=any(verdict.firm for verdict in deciding))
    undecided = any(verdict.holds is None for verdict in listed)
    return Verdict(None if undecided else not decisive, firm=all(verdict.firm for verdict in listed))


def _is_absent(candidate: Candidate, path: Path) -> bool:
    """Known not to exist: all hardware of a host without a BMC, and a part that a readable server simply lacks."""
    if candidate.hardware is None:
        return path[0] == "hardware"
    if path[:3] != ("hardware", HEALTH, "components") or path[-1] not in _OFTEN_ABSENT:
        return False
    return dig(candidate.document, *path) is None and not _has_gaps(candidate.hardware.get(HEALTH))


def _has_gaps(verdict: Json | None) -> bool:
    """Whether a health or security verdict was reached without some of its evidence."""
    gaps = (each for each in dig(verdict, "findings") or () if isinstance(each, Mapping))
    unread = any(each.get("status") == UNKNOWN or each.get("value", "") is None for each in gaps)
    return unread or dig(verdict, "status") in (None, UNKNOWN)


def _is_missing(document: Json, path: Path) -> bool:
    """A Node's missing label is a fact; missing hardware is not."""
    if path[0] != "hardware" or len(path) == 1:
        return False
    value = dig(document, *path)
    if path[1] in STATUSES and isinstance(value, Mapping | list):
        return _has_gaps(dig(document, *path[:2]))
    return value in (None, UNKNOWN) or (isinstance(value, Mapping) and None in value.values())


def read_match(variables: Variables) -> Match | None:
    given = variables.raw("match")
    if given is None:
        return None
    alternatives = []
    for alternative in given if isinstance(given, list) else [given]:
        conditions = []
        with variables.checking("match"):
            for key, wanted in values.mapping(alternative).items():
                with variables.checking("match", key):
                    conditions.append(_condition(str(key), wanted))
        alternatives.append(tuple(conditions))
    if not alternatives:
        variables.reject("match", "an empty list matches nothing; drop it, or write {} to match every Node")
    return Match(tuple(alternatives))


def _condition(key: str, wanted: object) -> Condition:
    expression = _compile(key)
    paths = tuple(paths_in(expression.parsed))
    fields = [field_at(path) for path in paths]
    if not fields:
        raise InvalidValueError("this reads no field; start it with hardware. or node.")
    if paths == (("hardware", "power_state"),) and isinstance(wanted, bool):
        wanted = "On" if wanted else "Off"  # YAML reads a bare On as true.
    return Condition(
        expression, paths, parse_tests(wanted, fields[0] if is_plain_path(expression.parsed) else ANYTHING)
    )


def _compile(key: str) -> ParsedResult:
    try:
        import jmespath
        from jmespath import exceptions
    except ImportError as error:
        raise MetalpoolError(
            f"A match needs the Python library jmespath. Install it: {sys.executable} -m pip install jmespath"
        ) from error
    try:
        expression = jmespath.compile(key)
        _check_functions(expression.parsed)
    except (exceptions.ArityError, exceptions.UnknownFunctionError) as error:
        raise InvalidValueError(f"{error}; see the functions that JMESPath has") from None
    except exceptions.JMESPathError:
        raise InvalidValueError(f"this is not a JMESPath expression; {QUOTING}") from None
    return expression


def _check_functions(tree: Json) -> None:
    """JMESPath finds a wrong function only once it is called, which could be on the day that a disk fails."""
    from jmespath import exceptions, functions

    if tree["type"] == "function_expression":
        with suppress(exceptions.JMESPathTypeError):
            functions.Functions().call_function(tree["value"], [None] * len(tree["children"]))
    for child in tree["children"]:
        if isinstance(child, Mapping):
            _check_functions(child)
