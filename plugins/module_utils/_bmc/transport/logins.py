"""Keeps a wrong password that many servers share from locking a directory account."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import BmcError, setting
from .deadline import Deadline

MAX_REFUSALS = 3


class LoginGate:
    """Guards one username and password. Until a BMC accepts them, only `MAX_REFUSALS` logins are risked."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._proven = False
        self._refusals = 0
        self._pending: dict[object, float] = {}

    @contextmanager
    def turn(self, deadline: Deadline, patience: float) -> Iterator[None]:
        """Holds one login. After `patience` seconds it gives up its place, so that hung BMCs don't block the rest."""
        ticket = object()
        with self._changed:
            self._wait(deadline)
            self._pending[ticket] = time.monotonic() + patience
        accepted = refused = False
        try:
            yield
            accepted = True
        except BmcError as error:
            refused = error.kind == "auth"
            raise
        finally:
            with self._changed:
                del self._pending[ticket]
                self._proven |= accepted
                self._refusals += refused
                self._changed.notify_all()

    def _wait(self, deadline: Deadline) -> None:
        while not self._proven:
            if self._refusals >= MAX_REFUSALS:
                raise BmcError(
                    "auth_skipped",
                    f"Not tried: {self._refusals} other BMCs refused this username and password and none accepted "
                    f"them, so more tries could lock the account. Correct {setting('password')}.",
                )
            now = time.monotonic()
            if self._refusals + sum(expiry > now for expiry in self._pending.values()) < MAX_REFUSALS:
                return
            self._changed.wait(0.1)
            deadline.postpone(time.monotonic() - now)  # Queueing is not this BMC's slowness.
            deadline.check_cancelled()
