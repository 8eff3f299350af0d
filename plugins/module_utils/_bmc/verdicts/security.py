"""Judges a server's BIOS settings against a baseline."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ..._common.values import as_switch

# Pairs of a setting and its wanted value.
Baseline = tuple[tuple[str, str], ...]

DEFAULT_BASELINE: Baseline = (
    ("SecureBootStatus", "Enabled"),
    ("AssetTagProtection", "Locked"),
    ("UefiShellScriptVerification", "Enabled"),
    ("UefiShellStartup", "Disabled"),
    ("ProcAes", "Enabled"),
)


@dataclass(frozen=True)
class SecurityFinding:
    setting: str | None
    value: str | None
    wanted: str | None
    message: str


@dataclass(frozen=True)
class SecurityVerdict:
    status: str
    findings: tuple[SecurityFinding, ...]
    skipped: tuple[str, ...] = ()


def unknown_security(reason: str, skipped: tuple[str, ...] = ()) -> SecurityVerdict:
    return SecurityVerdict("Unknown", (SecurityFinding(None, None, None, reason),), skipped)


def judge_security(
    settings: Mapping[str, str],
    baseline: Baseline = DEFAULT_BASELINE,
    *,
    skip: Collection[str] = (),
    problem: str | None = None,
) -> SecurityVerdict:
    """`skip` names the settings that do not apply to this server; `problem` says why others may be missing."""
    skipped = tuple(name for name, wanted in baseline if name in skip)
    reason = problem or "this BMC has no such setting"
    differences = [
        SecurityFinding(name, settings[name], wanted, f"{name} is {settings[name]}, wanted {wanted}")
        for name, wanted in baseline
        if name in settings and name not in skipped and not agree(settings[name], wanted)
    ]
    gaps = [
        SecurityFinding(name, None, wanted, f"{name} could not be read ({reason}), wanted {wanted}")
        for name, wanted in baseline
        if name not in settings and name not in skipped
    ]
    if differences or gaps:
        return SecurityVerdict("Degraded" if differences else "Unknown", (*differences, *gaps), skipped)
    if len(skipped) == len(baseline):
        return unknown_security("this BMC has none of the baseline's settings", skipped)
    return SecurityVerdict("OK", (), skipped)


def agree(value: str, wanted: str) -> bool:
    switch = as_switch(wanted)
    return value.lower() == wanted.lower() if switch is None else as_switch(value) is switch
