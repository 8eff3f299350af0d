"""Keeps a wrong password that many servers share from locking a directory account."""

from __future__ import annotations

import random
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
        self._queue: list[object] = []

    @contextmanager
    def turn(self, deadline: Deadline, patience: float) -> Iterator[None]:
        """Holds one login. After `patience` seconds it gives up its place, so that hung BMCs don't block the rest."""
        ticket = object()
        with self._changed:
            # BMCs that arrive together tend to share a fault, so the next to try is drawn by lot.
            self._queue.insert(random.randint(0, len(self._queue)), ticket)
            try:
                self._wait(ticket, deadline, patience)
            finally:
                self._queue.remove(ticket)
                self._changed.notify_all()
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

    def _wait(self, ticket: object, deadline: Deadline, patience: float) -> None:
        while not self._proven:
            if self._refusals >= MAX_REFUSALS:
                raise BmcError(
                    "auth_skipped",
                    f"Not tried: {self._refusals} other BMCs refused this username and password and none accepted "
                    f"them, so more tries could lock the account. Correct {setting('password')}.",
                )
            now = time.monotonic()
            places = MAX_REFUSALS - self._refusals - sum(expiry > now for expiry in self._pending.values())
            if places > 0 and ticket in self._queue[:places]:
                return
            self._changed.wait(0.1)
            deadline.check_cancelled()
            # A login that the deadline cuts off would leave a session behind.
            if not self._proven and deadline.remaining < patience / 2:
                raise BmcError(
                    "timeout",
                    "Not tried: no other BMC answered a login with this username and password in time, and more tries "
                    f"could lock the account. Check the BMCs' directory server, or raise {setting('timeout')}.",
                )
