"""Keeps secrets out of diffs, and out of what other programs say."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import quote, quote_plus

from .._model.node import Json

HIDDEN = "(hidden)"
_KEY = r"(api|access|private|secret|account|[-_.])key"
_WORD = rf"pass(word|wd|phrase)?|token|secret|credential|auth(orization)?|license|dsn|{_KEY}"
_SENSITIVE = re.compile(rf"({_WORD})s?$|password|passwd", re.IGNORECASE)
_REFERENCE = re.compile(r"(name|namespace|ref|class|path|file|enabled|type|mode)s?$|^existing", re.IGNORECASE)
# Flink's options that hold a credential, and end in the name of an account or a header.
_OPTION = r"(fs\.azure\.(account\.(key|oauth2\.client\.secret)|sas)|user\.artifacts\.http\.header)(\.[\w.-]+)?"
_SENSITIVE_OPTION = re.compile(rf"{_OPTION}$", re.IGNORECASE)
_FLAG = re.compile(r"--?[\w.-]+")
_IN_TEXT = re.compile(
    rf"(?P<lead>(?:(?:{_WORD})s?|{_OPTION})[\"']?[ \t]*[:=][ \t]*)\S.*|(?P<scheme>://)[\w.~%-]*:[^/\s@]+(?=@)"
    rf"|(?P<flag>(?<!\S)--[\w.-]{{0,80}}?(?:{_WORD})[ \t]+)(?!-)\S+"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*",
    re.IGNORECASE,
)
# Anything shorter would blank parts of ordinary words, so it is hidden only where it is a word of its own.
_SHORTEST = 5
_SHORTEST_WORD = 3


class Secrets:
    """A secret is whatever a Secret holds, or a value holds under a name such as `password`, wherever it turns up."""

    def __init__(self, trees: Iterable[object], values: Iterable[Json] = ()) -> None:
        """Of a chart's `values`, those that are anywhere within one of the Secrets among `trees` count too."""
        trees, values = list(trees), list(values)
        found = {text for tree in (*trees, *values) for text in _secrets_in(tree, False) if text.strip()}
        held = " ".join(word for tree in trees for text in _secrets_in(tree, False) for word in text.split())
        found |= {text for tree in values for text in _scalars_in(tree) if _is_within(text, held)}
        self._whole = found - {"true", "false"}
        spellings = {form for text in found if len(text) >= _SHORTEST for form in _spellings(text)} - {"false"}
        self._parts = sorted(spellings, key=len, reverse=True)
        self._words = [_as_word(text) for text in self._whole if _SHORTEST_WORD <= len(text) < _SHORTEST]

    def scrub(self, text: str) -> str:
        for part in self._parts:
            text = text.replace(part, HIDDEN)
        for word in self._words:
            text = word.sub(HIDDEN, text)
        return text

    def hide(self, tree: Any, earlier: Any = ..., sensitive: bool = False) -> Any:
        """A copy to show. A hidden text says so if it differs from the one in `earlier`."""
        if isinstance(tree, Mapping):
            return {
                key: self.hide(value, _part_of(earlier, key), _is_sensitive(tree, key, sensitive))
                for key, value in tree.items()
            }
        if isinstance(tree, list):
            return [
                self.hide(item, _part_of(earlier, index), sensitive or _is_sensitive_argument(tree, index))
                for index, item in enumerate(tree)
            ]
        sensitive |= isinstance(tree, int | float) and len(str(tree)) >= _SHORTEST_WORD and str(tree) in self._whole
        if tree is None or isinstance(tree, bool) or not (sensitive or isinstance(tree, str)):
            return tree
        shown = HIDDEN if sensitive or tree in self._whole else _IN_TEXT.sub(_blank, self.scrub(tree))
        return shown if shown == tree or earlier in (..., tree) else f"{shown} (changed)"


def _blank(found: re.Match[str]) -> str:
    return f"{found['lead'] or found['flag'] or found['scheme'] or ''}{HIDDEN}"


def _part_of(tree: Any, key: Any) -> Any:
    with suppress(LookupError, TypeError):
        return tree[key]
    return ...


def _is_sensitive(parent: Json, key: object, inherited: bool) -> bool:
    if parent.get("kind") == "Secret" and key in ("data", "stringData"):
        return True
    name = str(parent.get("name") if key == "value" and "name" in parent else key)  # As in a container's env.
    return inherited or _names_a_secret(name)


def _is_sensitive_argument(items: list[Any], index: int) -> bool:
    """As the second of `[--password, x]`."""
    flag, item = str(items[index - 1]) if index else "", items[index]
    return bool(_FLAG.fullmatch(flag)) and _names_a_secret(flag) and not str(item).startswith("--")


def _names_a_secret(name: str) -> bool:
    return bool(_SENSITIVE_OPTION.search(name) or (_SENSITIVE.search(name) and not _REFERENCE.search(name)))


def _secrets_in(tree: object, sensitive: bool) -> Iterator[str]:
    if isinstance(tree, Mapping):
        if tree.get("kind") == "Secret" and isinstance(tree.get("data"), Mapping):
            for encoded in tree["data"].values():
                with suppress(TypeError, ValueError):
                    yield base64.b64decode(encoded).decode(errors="replace")
        if tree.get("kind") == "Secret":
            yield from _scalars_in(tree.get("stringData"))
        for key, value in tree.items():
            if not (sensitive and _REFERENCE.search(str(key))):
                yield from _secrets_in(value, _is_sensitive(tree, key, sensitive))
    elif isinstance(tree, list):
        for index, item in enumerate(tree):
            yield from _secrets_in(item, sensitive or _is_sensitive_argument(tree, index))
    elif sensitive and isinstance(tree, str | int) and not isinstance(tree, bool):
        yield str(tree)


def _scalars_in(tree: object) -> Iterator[str]:
    if isinstance(tree, Mapping | list):
        for item in tree.values() if isinstance(tree, Mapping) else tree:
            yield from _scalars_in(item)
    elif isinstance(tree, str | int | float) and not isinstance(tree, bool):
        yield str(tree)


def _is_within(value: str, held: str) -> bool:
    """A template may quote, encode, indent or fold it. `held` has single spaces for all white space."""
    if len(value.strip()) >= _SHORTEST:
        return any(" ".join(form.split()) in held for form in _spellings(value))
    return len(value.strip()) >= _SHORTEST_WORD and _as_word(value).search(held) is not None


def _as_word(text: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.-]){re.escape(text)}(?![\w.-])")


def _spellings(text: str) -> Iterator[str]:
    escaped = json.dumps(text, ensure_ascii=False)[1:-1]
    yield from (
        text,
        text.strip(),
        quote(text, safe=""),
        quote_plus(text),
        json.dumps(text)[1:-1],
        escaped,
        re.sub("[&<>]", lambda found: f"\\u{ord(found[0]):04x}", escaped),  # As Go writes JSON.
        text.replace("'", "''"),
        base64.b64encode(text.encode()).decode(),
    )
    yield from (line.strip() for line in text.splitlines() if len(line.strip()) >= 4 * _SHORTEST)
