"""Checks Flink configuration: the operator's own, and that of each deployment."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from ..._charts.values import leaves
from ..._common import values
from ..._common.errors import InvalidValueError
from ..._common.text import suggestion
from ..._common.variables import Variables
from ..._model.node import Json
from .catalogue import (
    BLUE_GREEN,
    JOB,
    NEWEST,
    OPERATOR,
    OPTIONS,
    PREFIX,
    Option,
    Series,
    find_option,
    first_release,
    spelled,
)
from .kinds import parse
from .limits import Limit

OPERATOR_CONFIGURATION = "flink_operator_configuration"
_HOMES = {
    JOB: "it takes effect per job; move it to the flinkConfiguration",
    OPERATOR: f"it holds for the whole operator, which would ignore it here; move it to {OPERATOR_CONFIGURATION}",
    BLUE_GREEN: "it would be ignored here; move it to spec.configuration of a FlinkBlueGreenDeployment",
}
_REFUSED = {
    r"kubernetes\.(namespace|cluster-id)|high-availability\.cluster-id": (
        "the operator takes it from the deployment's metadata, to keep deployments apart; leave it out"
    ),
    r"kubernetes\.(job|task)manager\.node-selector(\..+)?": (
        "it would override the pools; narrow them with a nodeSelector in a podTemplate instead"
    ),
    r"kubernetes\.pod-template-file(\..+)?": (
        "the podTemplate that holds the pools would replace this file; move its content to spec.podTemplate"
    ),
    r"kubernetes\.operator\.watched\.namespaces": "it holds for the whole operator; set flink_watch_namespaces instead",
}
_DEFAULTS = re.compile(
    re.escape(f"{PREFIX}default-configuration.") + r"(?:namespace\.[-a-z0-9]+|flink-version\.v[0-9]+_[0-9]+\+?)\.(.+)"
)


@dataclass
class Checker:
    """Each method returns the configuration as flat text, which every release of the operator takes."""

    series: Series
    limits: Mapping[str, Limit] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def of_operator(self, variables: Variables, tree: Json) -> dict[str, str]:
        """A per-job option, or one of Flink's own, is the default for all deployments here."""
        options = _flattened(variables, OPERATOR_CONFIGURATION, tree)
        for key, text in options.items():
            with variables.checking(OPERATOR_CONFIGURATION, key):
                if not text or re.search(r"[#\n\r]", key + text) or re.search(r"\s", key):
                    raise InvalidValueError("the operator's file cannot hold a '#', a line break or an empty value")
                name = _defaulted(key) if key.startswith(f"{PREFIX}default-configuration.") else key
                self._check(OPERATOR_CONFIGURATION, name, text, (JOB, OPERATOR))
        return options

    def of_deployment(self, variables: Variables, name: str, tree: Json, scope: str = JOB) -> dict[str, str]:
        options = _flattened(variables, name, tree)
        for key, text in options.items():
            with variables.checking(name, key):
                option = self._check(variables.name(name), key, text, (scope,))
                if option and (limit := self.limits.get(option.key)):
                    limit.check(option.kind, text)
        return options

    def _check(self, where: str, key: str, text: str, scopes: tuple[str, ...]) -> Option | None:
        for pattern, refusal in _REFUSED.items():
            if re.fullmatch(pattern, key):
                raise InvalidValueError(refusal)
        option = find_option(key)
        if option is None:
            return self._unknown(where, key)
        if option.scope not in scopes:
            raise InvalidValueError(_HOMES[option.scope])
        if (since := first_release(key, option)) > self.series:
            raise InvalidValueError(
                f"the operator {spelled(self.series)} would ignore it; it needs {spelled(since)} or later"
            )
        parse(option.kind, text)
        return option

    def _unknown(self, where: str, key: str) -> Option | None:
        head = ".".join(key.split(".")[:2])
        if SequenceMatcher(None, f"{head.lower()}.", PREFIX).ratio() < 0.88:
            return None  # It is one of Flink's own options, or of the job's.
        names = (each.removeprefix(PREFIX) for each in OPTIONS)
        hint = suggestion(key[len(head) + 1 :], names, "check its spelling").replace("mean ", f"mean {PREFIX}")
        if self.series <= NEWEST or not key.startswith(PREFIX):
            raise InvalidValueError(f"the operator {spelled(self.series)} has no such option; {hint}")
        self.warnings.append(
            f"{where}: {key} is passed on unchecked, since only the options up to {spelled(NEWEST)} are known. "
            f"Unless it is new, {hint}"
        )
        return Option(key, JOB)


def flat(tree: object) -> dict[str, str]:
    """Configuration that needs no check, as that of a live object."""
    found = leaves(tree) if isinstance(tree, Mapping) else ()
    return {".".join(path): ";".join(map(str, each)) if isinstance(each, list) else str(each) for path, each in found}


def _defaulted(key: str) -> str:
    """The option that a key under `default-configuration` gives a default for."""
    found = _DEFAULTS.fullmatch(key)
    if not found:
        raise InvalidValueError("go on with namespace.<name>.<option> or flink-version.<v1_20 or v1_20+>.<option>")
    if (option := find_option(found[1])) and option.scope == OPERATOR:
        raise InvalidValueError(f"it holds for the whole operator, so it cannot differ by job; set {option.key}")
    return found[1]


def _flattened(variables: Variables, name: str, tree: Json) -> dict[str, str]:
    """As the operator flattens it. A key given both nested and dotted could otherwise hide from its limit."""
    options: dict[str, str] = {}
    for path, value in leaves(tree):
        key = ".".join(path).strip()
        with variables.checking(name, key):
            if key in options:
                raise InvalidValueError("is given twice; keep one")
            options[key] = ";".join(_texts(value if isinstance(value, list) else [value]))
    return options


def _texts(items: list[object]) -> Iterator[str]:
    for item in items:
        yield item if isinstance(item, str) else str(item) if isinstance(item, float) else values.text(item)
