"""Wording that messages share."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """Completes a message about an unknown name with the nearest known one, or else with `otherwise` or all."""
    names = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(word.lower(), names, n=1)
    return f"did you mean {names[nearest[0]]}?" if nearest else otherwise or f"use one of: {', '.join(names.values())}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def some(names: Iterable[str], limit: int = 10, separator: str = ", ") -> str:
    listed = list(names)
    rest = f" and {len(listed) - limit} more" if len(listed) > limit else ""
    return separator.join(listed[:limit]) + rest


def printable(text: str) -> str:
    """Text from a BMC or a Node must not steer the terminal."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else " " for character in text)


def clipped(text: str, limit: int) -> str:
    """One printable line of at most `limit` bytes."""
    encoded = printable(text[: limit + 1]).encode()
    return encoded.decode() if len(encoded) <= limit else encoded[: limit - 3].decode(errors="ignore") + "..."


def for_inventory(message: str) -> str:
    """A BMC's error names a setting both as a module's option and as a variable, of which a role knows only one."""
    return re.sub(r"\b(\w+) \((bmc_\1) in an inventory\)", r"\2", message)


def by_cause(causes: Mapping[str, str]) -> list[str]:
    """A list, in which names with the same cause share a line."""
    names: dict[str, list[str]] = {}
    for name, cause in causes.items():
        names.setdefault(cause, []).append(name)
    return [printable(f"- {some(each)}: {cause}") for cause, each in names.items()]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(len(line[column]) for line in lines) for column in range(len(header))]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
