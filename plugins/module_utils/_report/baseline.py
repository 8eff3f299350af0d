"""The firmware that each server model should have."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from .._common import values
from .._common.errors import InvalidValueError
from .._common.text import some, suggestion
from .._model.node import Json

BASELINE = "report_firmware_baseline"
_EXAMPLE = '{ProLiant DL380 Gen10: {bios: "U30 v2.80", bmc: "2.72"}}'
_COMPONENTS = {"bios": "bios", "bios_version": "bios", **dict.fromkeys(("bmc", "bmc_firmware", "ilo", "idrac"), "bmc")}
# A model is the same with these or without. BMCs themselves disagree: only Gen12 has HPE in its name.
_BRANDS = {"hp", "hpe", "proliant", "compute", "dell", "inc", "emc", "poweredge", "thinksystem"}


@dataclass(frozen=True)
class WantedFirmware:
    """`model` is as the user wrote it, and `versions` are by component."""

    model: str = field(compare=False)
    versions: Mapping[str, str]


# By the model's key.
FirmwareBaseline = Mapping[str, WantedFirmware]


@values.kind("dict")
def read_baseline(value: object) -> FirmwareBaseline:
    baseline: dict[str, WantedFirmware] = {}
    mistakes = []
    for model, versions in _entries(value):
        try:
            wanted = WantedFirmware(model, _versions(versions))
        except InvalidValueError as error:
            mistakes.append(f"{model}: {error}")
            continue
        if (twin := baseline.setdefault(_key(model), wanted)) is not wanted:
            mistakes.append(f"{twin.model} and {model} are one model; merge them")
    if mistakes:
        raise InvalidValueError(". ".join(each.rstrip(".") for each in mistakes).replace("?.", "?"))
    return baseline


def wanted_for(baseline: FirmwareBaseline, facts: Json) -> Mapping[str, str]:
    return next((baseline[key].versions for key in _keys_of(facts) if key in baseline), {})


def unmatched_models(baseline: FirmwareBaseline, read: Sequence[Json], labelled: Iterable[str]) -> list[str]:
    """Warnings of the models that are neither among the facts that were `read`, nor `labelled` on a Node."""
    known = {key for facts in read for key in _keys_of(facts)} | set(map(_key, labelled))
    models = sorted({facts["model"] for facts in read if facts["model"]})
    otherwise = f"the servers that were read are: {some(models)}." if models else "check its spelling."

    def remedy(key: str, model: str) -> str:
        # By spelling alone, a DL360 is nearer to a DL380 than to its own longer name.
        longer = [each for each in models if key in _key(each)]
        return f"did you mean {some(longer, 3, ' or ')}?" if longer else suggestion(model, models, otherwise)

    return [
        f"{BASELINE} names {wanted.model}, which is no server's model; {remedy(key, wanted.model)}"
        for key, wanted in baseline.items()
        if key not in known
    ]


def _key(model: str) -> str:
    words = re.findall(r"[^\W_]+", model.lower().replace("+", " plus "))
    return "".join(word for word in words if word not in _BRANDS)


def _keys_of(facts: Json) -> list[str]:
    return [_key(f"{vendor or ''} {facts['model']}") for vendor in (facts["vendor"], None)] if facts["model"] else []


def _entries(value: object) -> list[tuple[str, object]]:
    """A mapping by model, or a list in which each entry names its model, as metalpool_pools does."""
    if not isinstance(value := values.parsed_if_json(value), list):
        return list(values.tree(value).items())
    if not all(isinstance(entry, Mapping) and not values.is_unset(entry.get("model")) for entry in value):
        raise InvalidValueError(f"an entry has no model; write it as in {_EXAMPLE}")
    return [(values.text(entry["model"]), {key: entry[key] for key in entry if key != "model"}) for entry in value]


def _versions(given: object) -> dict[str, str]:
    if not isinstance(given, Mapping) or not given:
        raise InvalidValueError(f"expected a model with its bios or bmc version, as in {_EXAMPLE}")
    versions = {}
    for name, value in given.items():
        component = _COMPONENTS.get(str(name).strip().lower())
        if component is None:
            raise InvalidValueError(f"{name} is not a field; {suggestion(str(name), ('bios', 'bmc'))}")
        if component in versions:
            raise InvalidValueError(f"its {component} version is given twice; keep one")
        versions[component] = _version(name, value)
    return versions


def _version(name: str, value: object) -> str:
    if values.is_unset(value):
        raise InvalidValueError(f"{name} has no version; give it one, or drop it to leave it to the vote")
    if isinstance(value, float) and re.fullmatch(r"[0-9]+\.[0-9]{2}", str(value)):
        return str(value)  # YAML has lost nothing of 2.72.
    if isinstance(value, float):
        raise InvalidValueError(
            f"YAML read {name} as the number {value}, which may have been {value}0; put it in quotes"
        )
    if isinstance(value, bool) or not isinstance(value, str | int) or not _is_one_version(str(value)):
        raise InvalidValueError(f'expected one version for {name}, such as "2.80", not {value!r}')
    return str(value).strip()


def _is_one_version(text: str) -> bool:
    """Neither a word such as latest, nor a range, a pattern or a list."""
    return bool(re.search(r"[0-9]", text)) and not re.search(r"[<>=~^*|]|,(?! [0-9]{4}\b)", text)
