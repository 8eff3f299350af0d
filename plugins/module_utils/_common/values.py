"""Reads plain values as users write them: in YAML, with `-e`, or as the text of an AWX survey."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from .documents import yaml_documents
from .errors import InvalidValueError
from .text import suggestion

_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "1", "enabled", "enable"), True),
    **dict.fromkeys(("false", "no", "off", "0", "disabled", "disable"), False),
}
_SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}

_Parse = TypeVar("_Parse", bound=Callable[..., Any])


def kind(ansible_type: str, **more: object) -> Callable[[_Parse], _Parse]:
    """Notes on a parser what it takes, in the words of an argument spec. One without this takes text."""

    def note(parse: _Parse) -> _Parse:
        vars(parse)["kind"] = {"type": ansible_type, **more}
        return parse

    return note


def kind_of(parse: Callable[..., Any]) -> dict[str, Any]:
    return dict(getattr(parse, "kind", {"type": "str"}))


def is_unset(value: object) -> bool:
    """An unanswered survey question arrives as empty text."""
    return value is None or (isinstance(value, str) and not value.strip())


def is_empty(value: object) -> bool:
    """Unset, or a list or a mapping with nothing in it, however that is spelt."""
    return is_unset(value) or parsed_if_json(value) in ([], {})


def text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | int):
        return str(value).strip()
    if isinstance(value, float):
        raise InvalidValueError(
            f"YAML read this as the number {value}, which loses digits such as the 0 of 1.10; put it in quotes"
        )
    if value is None:
        raise InvalidValueError('it has no value; write "" for an empty one')
    raise InvalidValueError(f"expected text, not a {_noun(value)}; put it in quotes")


@kind("raw")  # So that one that YAML has turned into 1.1 or true is refused, and not tried.
def password(value: object) -> str:
    """As it is, but for the newline that ends a file. No message repeats it."""
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InvalidValueError(f"expected text, but YAML has read a {_noun(value)}; put it in quotes")
    return str(value).rstrip("\n")


def strict_text(value: object) -> str:
    """Stricter than other text: a user name that YAML has turned into `true` must not be tried."""
    return password(value).strip()


def as_switch(word: str | None) -> bool | None:
    """People, YAML and the makers of BIOSes have many words for on and off."""
    return _BOOLEANS.get((word or "").strip().lower())


@kind("bool")
def boolean(value: object) -> bool:
    switch = as_switch(str(value))
    if switch is None:
        raise InvalidValueError(f"expected true or false, not {value!r}")
    return switch


def count(value: object, least: int = 0) -> int:
    if not re.fullmatch(r"[0-9]+", str(value).strip()) or int(str(value)) < least:
        raise InvalidValueError(f"expected a whole number from {least} up, not {value!r}")
    return int(str(value))


@kind("int")
def positive(value: object) -> int:
    return count(value, least=1)


def seconds(value: object) -> int:
    return math.ceil(duration(value))


def duration(value: object) -> float:
    found = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?([a-z]*)", str(value).strip())
    if not found or found[2] not in _SECONDS:
        raise InvalidValueError(f"expected seconds, or a time such as 30m or 24h, not {value!r}")
    return float(found[1]) * _SECONDS[found[2]]


@kind("path")
def path(value: object) -> Path:
    try:
        return Path(text(value)).expanduser()
    except RuntimeError:
        raise InvalidValueError(f"the home directory in {value} is unknown; write the full path") from None


def one_of(*choices: str) -> Callable[[object], str]:
    @kind("str", choices=list(choices))
    def choose(value: object) -> str:
        word = str(value).strip()
        if word not in choices:
            raise InvalidValueError(f"{word!r} is not a choice; {suggestion(word, choices)}")
        return word

    return choose


@kind("str", choices=["present", "absent"])
def is_absent(value: object) -> bool:
    return one_of("present", "absent")(value) == "absent"


@kind("list", elements="dict")
def sequence(value: object) -> list[Any]:
    value = _from_json(value)
    if not isinstance(value, list | tuple):
        raise InvalidValueError(f"expected a list, not a {_noun(value)}")
    return list(value)


@kind("list", elements="str")
def names(value: object) -> list[str]:
    """A list, or text that separates its items with commas, spaces or lines."""
    value = _from_json(value)
    if isinstance(value, str | int) and not isinstance(value, bool):
        return str(value).replace(",", " ").split()
    return [text(item) for item in sequence(value)]


@kind("dict")
def mapping(value: object, fields: Collection[str] | None = None) -> dict[Any, Any]:
    value = _from_json(value)
    if not isinstance(value, Mapping):
        raise InvalidValueError(f"expected a mapping, not a {_noun(value)}")
    unknown = [str(key) for key in value if fields is not None and key not in fields]
    if unknown:
        raise InvalidValueError(" ".join(f"{key} is not a field; {suggestion(key, fields or ())}" for key in unknown))
    return dict(value)


@kind("dict")
def pairs(value: object) -> dict[Any, Any]:
    """A flat mapping, or its `key=value` or `key: value` items as a list or as text."""
    items = _from_json(value)
    if isinstance(items, str):
        items = [each for each in re.split(r"[,\n]|(?<![\s:=])\s+(?=[^\s=]+=)", items) if each.strip()]
    if not isinstance(items, list):
        return mapping(items)
    found: dict[str, str] = {}
    for item in items:
        pair = re.fullmatch(r"([^=:]+)[=:](.*)", item.strip()) if isinstance(item, str) else None
        if not pair:
            raise InvalidValueError(f"expected a mapping, or items such as key=value, not {item!r}")
        if found.setdefault(key := pair[1].strip(), pair[2].strip()) != pair[2].strip():
            raise InvalidValueError(f"{key} is given twice, with different values; keep one")
    return found


@kind("dict")
def tree(value: object) -> dict[str, Any]:
    """A mapping of any depth, or its YAML or JSON text. It comes back as JSON can hold it."""
    if isinstance(value := parsed_if_json(value), str):
        try:
            [value] = yaml_documents(value)
        except ValueError:
            raise InvalidValueError("this text is neither YAML nor JSON; check its indentation and quotes") from None
    return dict(json.loads(json.dumps(mapping(value), default=str)))


def looks_like_json(value: object) -> bool:
    return isinstance(value, str) and value.lstrip().startswith(("[", "{"))


def parsed_if_json(value: object) -> object:
    """To be tried before YAML, which reads JSON's 1e-05 as text and refuses its escapes for an emoji."""
    if looks_like_json(value):
        with suppress(ValueError):
            return json.loads(str(value))
    return value


def _from_json(value: object) -> object:
    if looks_like_json(value := parsed_if_json(value)):
        raise InvalidValueError("this text looks like JSON, but does not parse; check its quotes")
    return value


def _noun(value: object) -> str:
    kinds = ((Mapping, "mapping"), (list, "list"), (str, "string"), (bool, "boolean"), ((int, float), "number"))
    return next((noun for types, noun in kinds if isinstance(value, types)), "null" if value is None else "date")
