"""One time limit for everything that is done with a server."""

from __future__ import annotations

import threading
import time

from ..errors import BmcError, setting

# No call blocks for longer than this, so that a cancelled run stops promptly. An iLO answers within one.
_POLL_SECONDS = 0.5


class Deadline:
    """`grace` is how long the work may go on once the run is cancelled."""

    def __init__(self, seconds: float, cancelled: threading.Event | None = None, grace: float = 0.0) -> None:
        self._end = time.monotonic() + seconds
        self._cancelled = cancelled or threading.Event()
        self._grace = grace

    @property
    def remaining(self) -> float:
        return self._end - time.monotonic()

    def with_grace(self, grace: float) -> Deadline:
        return Deadline(self.remaining, self._cancelled, grace)

    def check_cancelled(self) -> None:
        if self._cancelled.is_set():
            self._end = min(self._end, time.monotonic() + self._grace)
            if self.remaining <= 0:
                raise BmcError("cancelled", "The run was cancelled before this BMC was read.")

    def next_wait(self) -> float:
        """How long the next blocking call may take. Raises once the time is up."""
        self.check_cancelled()
        remaining = self.remaining
        if remaining <= 0:
            raise BmcError(
                "timeout",
                f"The BMC did not finish answering in time. Reset it if it hangs, or raise {setting('timeout')}.",
            )
        return min(remaining, _POLL_SECONDS)

    def sleep(self, seconds: float) -> None:
        self._cancelled.wait(seconds)
        self.next_wait()
