"""Runs visits to BMCs side by side. One that has stalled gives up its place, so it delays no other."""

from __future__ import annotations

import queue
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .._bmc.errors import BmcError, ReadError
from .._bmc.fleet import as_read_error
from .._bmc.kept import KeptBmc

# One that an odd BMC sets off must not end the watch over the others.
_BUGS = (ArithmeticError, AttributeError, LookupError, OSError, RuntimeError, TypeError, ValueError)
_NO_OUTCOME = ReadError("internal", "Its reading broke off. This is a bug in metalpool.k8s: please report it.")


@dataclass(eq=False)
class Visit:
    """It has stalled once its BMC has been silent for `patience` seconds. `outcome` may be a ReadError."""

    bmc: KeptBmc
    purpose: str
    work: Callable[[], object]
    patience: float
    started_at: float = 0.0
    ended_at: float = 0.0
    outcome: object = _NO_OUTCOME

    @property
    def was_answered(self) -> bool:
        return 0 < self.started_at < self.bmc.heard_at

    def has_stalled(self, now: float) -> bool:
        return bool(self.started_at) and now - max(self.started_at, self.bmc.heard_at) > self.patience


class Visits:
    """At most `workers` are under way that have not stalled, and `most` in all. No thread is kept while idle."""

    def __init__(self, workers: int, most: int, ended: Callable[[], None]) -> None:
        self.counts: Counter[str] = Counter()  # By purpose.
        self._workers, self._most, self._ended = workers, most, ended
        self._waiting: deque[Visit] = deque()
        self._open: set[Visit] = set()
        self._done: queue.SimpleQueue[Visit] = queue.SimpleQueue()

    def __iter__(self) -> Iterator[Visit]:
        """Those that wait, are under way, or have yet to be collected."""
        return iter(self._open)

    def add(self, visit: Visit, first: bool = False) -> None:
        self._open.add(visit)
        self.counts[visit.purpose] += 1
        (self._waiting.appendleft if first else self._waiting.append)(visit)

    def start(self) -> None:
        now = time.monotonic()
        running = [visit for visit in self._open if visit.started_at and not visit.ended_at]
        lively = sum(not visit.has_stalled(now) for visit in running)
        for _place in range(min(self._workers - lively, self._most - len(running))):
            if (visit := self._next()) is None:
                return
            threading.Thread(target=self._work, args=(visit,), daemon=True).start()

    def collect(self) -> Iterator[Visit]:
        while not self._done.empty():
            visit = self._done.get()
            self._open.discard(visit)
            self.counts[visit.purpose] -= 1
            yield visit

    def _next(self) -> Visit | None:
        try:
            visit = self._waiting.popleft()
        except IndexError:
            return None
        visit.started_at = time.monotonic()
        return visit

    def _work(self, visit: Visit | None) -> None:
        while visit:
            following = None
            try:
                visit.outcome = visit.work()
                following = self._next() if time.monotonic() - visit.started_at < visit.patience else None
            except (BmcError, *_BUGS) as error:
                visit.outcome = as_read_error(error)
            finally:
                visit.ended_at = time.monotonic()
                self._done.put(visit)
                self._ended()
            visit = following
