"""Wording that messages share."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Sequence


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
    return "".join(character if character.isprintable() else " " for character in text)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(len(line[column]) for line in lines) for column in range(len(header))]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
