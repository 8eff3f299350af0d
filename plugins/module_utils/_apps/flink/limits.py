"""What administrators let a deployment ask of the operator, which itself bounds nothing."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ..._common import values
from ..._common.errors import InvalidValueError
from ..._common.text import suggestion
from ..._common.variables import Variable, Variables
from .catalogue import JOB, NEWEST, OPTIONS, PREFIX, Option, Series, find_option
from .kinds import ORDERED, parse

LIMITS = Variable(
    "flink_limits",
    values.tree,
    {},
    "By per-job option, V(forbidden) or a mapping with C(min), C(max) or C(allowed). They cover only the deployments "
    "that are made through this role.",
    on_slip="stop",
)


@dataclass(frozen=True)
class Limit:
    """The bounds are as the administrator wrote them."""

    forbidden: bool = False
    least: str | None = None
    most: str | None = None
    allowed: tuple[str, ...] = ()

    def check(self, kind: str, text: str) -> None:
        if self.forbidden:
            raise InvalidValueError(f"{LIMITS} forbids a deployment to set it; leave it out")
        value = parse(kind, text)
        if self.allowed and value not in (parse(kind, each) for each in self.allowed):
            raise InvalidValueError(f"{LIMITS} allows only {' or '.join(self.allowed)}")
        if self.least is None and self.most is None:
            return
        if isinstance(value, str):
            raise InvalidValueError(f"{LIMITS} bounds it, which a cron expression would get round; give a duration")
        if self.least is not None and value < _size(kind, self.least):
            raise InvalidValueError(f"{text} is too little: {LIMITS} wants at least {self.least}")
        if self.most is not None and value > _size(kind, self.most):
            raise InvalidValueError(f"{text} is too much: {LIMITS} allows at most {self.most}")


def read_limits(variables: Variables, series: Series) -> Mapping[str, Limit]:
    """By each option's current name."""
    limits = {}
    for key, given in variables.get(LIMITS).items():
        with variables.checking(LIMITS, key):
            option = _limited_option(key, series)
            limits[option.key] = _limit(option.kind, given)
    return limits


def _limited_option(key: str, series: Series) -> Option:
    option = find_option(key)
    if option is None and series > NEWEST and key.startswith(PREFIX):
        return Option(key, JOB)
    if option is None:
        per_job = (each.key for each in OPTIONS.values() if each.scope == JOB)
        remedy = suggestion(key, per_job, f"name one that starts with {PREFIX}")
        raise InvalidValueError(f"this is not a per-job option of the operator; {remedy}")
    if option.scope != JOB:
        raise InvalidValueError("no flinkConfiguration may set this option anyway; drop the limit")
    if key.startswith(f"{PREFIX}job.autoscaler."):
        raise InvalidValueError("the autoscaler's options go by several names, so a limit would not hold; drop it")
    return option


def _limit(kind: str, given: object) -> Limit:
    if given == "forbidden":
        return Limit(forbidden=True)
    if not isinstance(given, Mapping) or not given:
        raise InvalidValueError("expected `forbidden`, or a mapping with min, max or allowed")
    fields = values.mapping(given, ("min", "max", "allowed"))
    least, most = (values.text(fields[name]) if name in fields else None for name in ("min", "max"))
    allowed = tuple(map(values.text, values.sequence(fields.get("allowed", []))))
    if "allowed" in fields and not allowed:
        raise InvalidValueError("`allowed` is empty; list some values, or write `forbidden`")
    for each in allowed:
        parse(kind, each)
    bounds = [_size(kind, each) for each in (least, most) if each is not None]
    if bounds != sorted(bounds):
        raise InvalidValueError(f"min ({least}) is above max ({most}); swap them")
    return Limit(least=least, most=most, allowed=allowed)


def _size(kind: str, bound: str) -> float:
    value = parse(kind, bound) if kind in ORDERED else bound
    if isinstance(value, str):
        raise InvalidValueError("only a number or a duration has a min or max; use `allowed` or `forbidden`")
    return value
