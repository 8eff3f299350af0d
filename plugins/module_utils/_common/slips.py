"""Tells a misspelt name from another one."""

from __future__ import annotations

from collections.abc import Collection


def meant_by(name: str, ours: Collection[str]) -> str | None:
    """The one of `ours` that `name` misses by its case, or by a letter that is wrong, lost, added or swapped."""
    return None if name in ours else next((each for each in ours if _is_slip(name.lower(), each)), None)


def _is_slip(first: str, second: str) -> bool:
    if abs(len(first) - len(second)) > 1:
        return False
    start = next(
        (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), min(len(first), len(second))
    )
    a, b = first[start:], second[start:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
