"""Compares firmware versions, as BMCs report them and as people write them."""

from __future__ import annotations

import re
from typing import NamedTuple

CURRENT, BEHIND, AHEAD, DIFFERENT = "current", "behind", "ahead", "different"
# HPE's form, as in its BIOS, its release notes and the names of its files.
_DATE = re.compile(r"[(_]?(?<![0-9.])([0-9]{2})[/_-]([0-9]{2})[/_-]([0-9]{4})\b\)?")
# How iLO names itself and dates its firmware. The fact has neither, but the BMC's own page has.
_ILO_WORDS = re.compile(r"^(ilo|idrac) ?[0-9]{1,2} |\(?\b[a-z]{3} [0-9]{1,2},? [0-9]{4}\)?$")
_NUMBER = re.compile(r"v?([0-9]{1,9}(?:\.[0-9]{1,9})+|^v?[0-9]{1,9}$)")


class _Version(NamedTuple):
    """In `U30 v2.80 (01/25/2024)`, the `family` is u30. In `1.4a`, the `suffix` is a."""

    family: str
    number: tuple[int, ...] | None
    suffix: str
    date: tuple[str, ...] | None


def compare(version: str, wanted: str, vendor: str | None) -> str:
    """What `wanted` leaves out, such as the date, does not count. Versions that have no order are DIFFERENT."""
    is_hpe = (vendor or "").lower().startswith(("hp", "hewlett"))
    has, wants = _parsed(version, is_hpe), _parsed(wanted, is_hpe)
    if has == wants:
        return CURRENT
    if has.family and wants.family and has.family != wants.family:
        return DIFFERENT
    if wants.number is not None:
        if has.number is None:
            return DIFFERENT
        if has.number != wants.number:
            return BEHIND if has.number < wants.number else AHEAD
        if has.suffix != wants.suffix:
            are_letters = re.fullmatch(r"[a-z]? [a-z]?", f"{has.suffix} {wants.suffix}")
            return (BEHIND if has.suffix < wants.suffix else AHEAD) if are_letters else DIFFERENT
    elif not (has.date and wants.date):
        return DIFFERENT
    if has.date and wants.date and has.date != wants.date:
        return BEHIND if has.date < wants.date else AHEAD
    return CURRENT


def _parsed(text: str, is_hpe: bool) -> _Version:
    text = " ".join(text.lower().split())
    dated = _DATE.search(text)
    date = dated.group(3, 1, 2) if dated else None
    text = _ILO_WORDS.sub("", _DATE.sub("", text)).strip()
    if not (found := _NUMBER.search(text)):
        return _Version(_word(text), None, "", date)
    parts = found[1].removeprefix("v").split(".")
    if is_hpe and parts[1:]:  # HPE's are decimals: 2.8 is 2.80, and comes after 2.72.
        parts[1] = parts[1].ljust(2, "0")
    number = list(map(int, parts))
    while number and not number[-1]:
        number.pop()
    return _Version(_word(text[: found.start()]), tuple(number), text[found.end() :].strip(), date)


def _word(text: str) -> str:
    return re.sub(r"[\W_]", "", text)
