"""Checks the labels and taints that users write, and makes label values out of hardware text."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from .._model.marks import MAX_LENGTH, NAME_RULE, Mark, is_name, key_fault
from .._model.node import EFFECTS
from . import values
from .errors import InvalidValueError
from .text import suggestion
from .variables import Variable, Variables


def qualified_name(value: object) -> str:
    key = values.text(value)
    if fault := key_fault(key):
        raise InvalidValueError(f"{key!r} is not a valid key; {fault}")
    return key


def own_mark(key: object, effect: str = "") -> Mark:
    """A mark that the collection may write."""
    mark = Mark(qualified_name(key), effect)
    if mark.belongs_to_kubernetes:
        raise InvalidValueError(f"the {mark.kind} {mark.key} belongs to Kubernetes; use a prefix of your own")
    return mark


def label_key(value: object) -> str:
    return own_mark(value).key


def label_value(value: object) -> str:
    text = values.text(value)
    if text and not is_name(text):
        raise InvalidValueError(f"{text!r} is not a valid value; {NAME_RULE}")
    return text


def dns_label(value: object, longest: int = 63) -> str:
    name = values.text(value)
    if not re.fullmatch(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?", name) or len(name) > longest:
        raise InvalidValueError(f"{name!r} is not a valid name; use up to {longest} lower-case letters, digits or '-'")
    return name


@lru_cache(maxsize=1024)
def slug(text: str) -> str:
    """A valid label value that depends on `text` alone. One that must be cut ends in a hash, to stay distinct."""
    plain = unicodedata.normalize("NFKD", re.sub(r"\((R|TM)\)|[®™]", "", text)).encode("ascii", "ignore").decode()
    value = re.sub(r"[^A-Za-z0-9_.]+", "-", plain).strip("-_.")
    if value and len(value) <= MAX_LENGTH:
        return value
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
    return f"{value[: MAX_LENGTH - len(digest) - 1].rstrip('-_.')}-{digest}".lstrip("-")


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


def read_marks(variables: Variables, labels: Variable, taints: Variable) -> dict[Mark, str]:
    """The marks in two variables: a mapping of labels and a list of taints."""
    marks: dict[Mark, str] = {}

    def add(mark: Mark, value: str) -> None:
        if marks.setdefault(mark, value) != value:
            raise InvalidValueError(f"the {mark.kind} {mark} is given twice, with different values; keep one")

    for key, value in variables.get(labels).items():
        mark = Mark(str(key))
        with variables.checking(labels, key):
            mark = own_mark(key)
        with variables.checking(labels, key):
            add(mark, label_value(value))
    for taint in variables.get(taints):
        with variables.checking(taints):
            add(*parse_taint(taint))
    return marks


@values.kind("list", elements="raw")
def list_or_words(value: object) -> list[object]:
    is_words = isinstance(value, str) and not values.looks_like_json(value)
    return list(values.names(value)) if is_words else values.sequence(value)
