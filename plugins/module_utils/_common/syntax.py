"""Checks the labels and taints that users write, and makes label values out of hardware text."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections.abc import Mapping

from .._model.marks import Mark
from .._model.node import EFFECTS
from . import values
from .errors import InvalidValueError
from .text import suggestion
from .variables import Variables

_MAX_LENGTH = 63
_MAX_PREFIX_LENGTH = 253
_NAME = re.compile(r"[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?")
_DNS_PART = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_PREFIX = re.compile(rf"{_DNS_PART}(\.{_DNS_PART})*")
_NAME_RULE = f"use up to {_MAX_LENGTH} letters, digits, '-', '_' or '.', with a letter or digit at each end"

_KUBERNETES_PREFIXES = {
    "label": ("kubernetes.io", "beta.kubernetes.io", "node.kubernetes.io", "kubelet.kubernetes.io"),
    "taint": ("node.kubernetes.io", "node.cloudprovider.kubernetes.io"),
}


def belongs_to_kubernetes(mark: Mark) -> bool:
    return mark.key.rpartition("/")[0] in _KUBERNETES_PREFIXES[mark.kind]


def qualified_name(value: object) -> str:
    key = values.text(value)
    prefix, slash, name = key.rpartition("/")
    if slash and not (_PREFIX.fullmatch(prefix) and len(prefix) <= _MAX_PREFIX_LENGTH):
        raise InvalidValueError(f"{key!r} is not a valid key; before the '/', use a lower-case DNS name")
    if not (_NAME.fullmatch(name) and len(name) <= _MAX_LENGTH):
        raise InvalidValueError(f"{key!r} is not a valid key; {_NAME_RULE}")
    return key


def own_mark(key: object, effect: str = "") -> Mark:
    """A mark that the collection may write."""
    mark = Mark(qualified_name(key), effect)
    if belongs_to_kubernetes(mark):
        raise InvalidValueError(f"the {mark.kind} {mark.key} belongs to Kubernetes; use a prefix of your own")
    return mark


def label_value(value: object) -> str:
    text = values.text(value)
    if text and not (_NAME.fullmatch(text) and len(text) <= _MAX_LENGTH):
        raise InvalidValueError(f"{text!r} is not a valid value; {_NAME_RULE}")
    return text


def slug(text: str) -> str:
    """A valid label value that depends on `text` alone. One that must be cut ends in a hash, to stay distinct."""
    plain = unicodedata.normalize("NFKD", re.sub(r"\((R|TM)\)|[®™]", "", text)).encode("ascii", "ignore").decode()
    value = re.sub(r"[^A-Za-z0-9_.]+", "-", plain).strip("-_.")
    if value and len(value) <= _MAX_LENGTH:
        return value
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
    return f"{value[: _MAX_LENGTH - len(digest) - 1].rstrip('-_.')}-{digest}".lstrip("-")


def parse_taint(value: object) -> tuple[Mark, str]:
    if (
        isinstance(value, Mapping)
        and len(value) == 1
        and next(iter(value.values())) in EFFECTS
        and "effect" not in value
    ):
        [(pair, effect)] = value.items()
        raise InvalidValueError(f"a space after the colon makes YAML read a mapping; write {pair}:{effect}")
    if isinstance(value, Mapping):
        fields = values.mapping(value, ("key", "value", "effect"))
        if "key" not in fields:
            raise InvalidValueError("a taint needs a key, as in {key: dedicated, value: db, effect: NoSchedule}")
        key, text = values.text(fields["key"]), "" if fields.get("value") is None else values.text(fields["value"])
        effect = values.text(fields.get("effect") or "")
    else:
        pair, effect = _split(values.text(value), ":")
        key, text = _split(pair, "=")
    if not effect:
        form = Mark(key, "NoSchedule").spelled(text)
        raise InvalidValueError(f"the taint {key} has no effect; write it as {form} (or PreferNoSchedule, NoExecute)")
    if effect.endswith("-"):
        raise InvalidValueError(f"to remove the taint {key}, leave it out instead of ending it in '-'")
    if effect not in EFFECTS:
        raise InvalidValueError(f"{effect!r} is not a taint effect; {suggestion(effect, EFFECTS)}")
    return own_mark(key, effect), label_value(text)


def _split(text: str, separator: str) -> tuple[str, str]:
    head, _separator, tail = text.partition(separator)
    return head.strip(), tail.strip()


def read_marks(variables: Variables, labels: str, taints: str) -> dict[Mark, str]:
    """The marks in two variables: a mapping of labels and a list of taints."""
    marks: dict[Mark, str] = {}

    def add(mark: Mark, value: str) -> None:
        if marks.setdefault(mark, value) != value:
            raise InvalidValueError(f"the {mark.kind} {mark} is given twice, with different values; keep one")

    for key, value in variables.read(labels, values.mapping, {}).items():
        mark = Mark(str(key))
        with variables.checking(labels, key):
            mark = own_mark(key)
        with variables.checking(labels, key):
            add(mark, label_value(value))
    for taint in variables.read(taints, _taint_list, []):
        with variables.checking(taints):
            add(*parse_taint(taint))
    return marks


def _taint_list(value: object) -> list[object]:
    return list(values.names(value)) if isinstance(value, str) and "[" not in value else values.sequence(value)
