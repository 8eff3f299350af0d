"""Parses the files of HPE's labelling script as editors save them. No message quotes a file: it holds passwords."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping

from ...module_utils._common.errors import InvalidValueError

MAX_FILE_MIB = 16
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+[}\]])')
_GROUP_SECTIONS = {"hosts", "children", "vars"}


class JsonObject(dict[str, object]):
    """`repeated` lists the keys that had several values, of which JSON would silently keep the last."""

    def __init__(self, pairs: list[tuple[str, object]]) -> None:
        super().__init__()
        self.repeated = [key.strip() for key, value in pairs if self.setdefault(key.strip(), value) != value]


def decode(data: bytes) -> str:
    """UTF-8 or UTF-16, with or without a byte order mark. Bytes of any other encoding become lone surrogates."""
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding, "surrogateescape")
    except UnicodeDecodeError:
        raise InvalidValueError(f"starts as {encoding} but does not go on so; save it as UTF-8") from None


def parse_json(text: str) -> JsonObject:
    """Numbers stay as they were typed, so that 1.10 is not 1.1."""
    if not text.strip():
        raise InvalidValueError("is empty; restore it")
    without_trailing_commas = _STRING_OR_TRAILING_COMMA.sub(lambda found: found[1] or " ", text)
    try:
        document = json.loads(
            without_trailing_commas, object_pairs_hook=JsonObject, parse_int=str, parse_float=str, parse_constant=str
        )
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        raise InvalidValueError(
            f"is not valid JSON at line {error.lineno}, column {error.colno} ({cause}); "
            "check its commas and quotes, and double each backslash"
        ) from None
    except RecursionError:
        raise InvalidValueError("is nested too deeply; restore it") from None
    if not isinstance(document, JsonObject):
        raise InvalidValueError("must hold one JSON object, in { and }")
    return document


def is_ansible_inventory(document: Mapping[str, object]) -> bool:
    groups = [entry for entry in document.values() if entry]
    return bool(groups) and all(isinstance(entry, Mapping) and entry.keys() <= _GROUP_SECTIONS for entry in groups)
