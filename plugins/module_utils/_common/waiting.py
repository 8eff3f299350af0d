"""Trying again, and saying now and then how far a long job is."""

from __future__ import annotations

import time
from collections.abc import Callable

Progress = Callable[[str], None]
_PROGRESS_EVERY = 5.0


class Backoff:
    """Each pause is longer than the last, up to a limit."""

    def __init__(self, first: float, longest: float, growth: float = 2) -> None:
        self.pause = first
        self._longest, self._growth = longest, growth

    def wait(self, sleep: Callable[[float], object] | None = None) -> None:
        (sleep or time.sleep)(min(self.pause, self._longest))
        self.pause = min(self.pause * self._growth, self._longest)


def throttled(progress: Progress, every: float | None = None) -> Progress:
    """Drops the messages that come too soon after the start, or after the last one shown."""
    shown = time.monotonic()

    def show(message: str) -> None:
        nonlocal shown
        if time.monotonic() - shown >= (every or _PROGRESS_EVERY):
            shown = time.monotonic()
            progress(message)

    return show
