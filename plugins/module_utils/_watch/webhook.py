"""Tells the webhook of each change, in order and on a thread of its own, so that no receiver delays a fence."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count

from .._common.errors import MetalpoolError
from .._common.text import counted
from .._common.variables import Variable
from .._model.node import Json, Node
from .._model.pod import Pod
from .._nodes.hosts import Host
from .._nodes.news import News
from .webhook_document import as_body, describe_change
from .webhook_receiver import Rebuff, Receiver, parse_url

WEBHOOK = Variable("watch_webhook", parse_url, None, "The URL that gets one JSON POST for each change.", secret=True)

QUEUE_LENGTH = 5000  # A status and a fence for each of 2,000 servers fit.
POST_SECONDS = 10.0
PODS_SECONDS = 5.0
FIRST_PAUSE, LONGEST_PAUSE = 1.0, 60.0
_PODS_SECONDS_WHEN_CLOSING = 0.5


class Webhook:
    """`delivered` and `lost` count changes, and `failures` the POSTs that did not arrive."""

    def __init__(self, url: str, pods_on: Callable[[str], Sequence[Pod]], say: Callable[[str], None]) -> None:
        self.delivered = self.lost = self.failures = 0
        self._receiver, self._pods_on, self._say = Receiver(url, os.environ), pods_on, say
        self._changed = threading.Condition()
        self._queue: deque[Json] = deque()
        self._is_sending = self._is_closing = self._is_closed = self._is_listing = False
        self._is_failing = False
        self._losses_told = 0
        self._sender = threading.Thread(target=self._send_all, name="webhook", daemon=True)
        self._sender.start()

    @property
    def waiting(self) -> int:
        with self._changed:
            return len(self._queue) + self._is_sending

    def tell(self, news: News, node: Node, host: Host | None, at: float) -> None:
        change = describe_change(news, node, host, at)
        with self._changed:
            self._queue.append(change)
            if len(self._queue) > QUEUE_LENGTH:  # The newest says how things stand.
                self._queue.popleft()
                self.lost += 1
            self._changed.notify_all()

    def close(self, seconds: float) -> None:
        """Gives what still waits a last try."""
        with self._changed:
            self._is_closing = True
            self._changed.notify_all()
        self._sender.join(seconds)
        with self._changed:
            self.lost += self.waiting
            self._queue.clear()
            self._is_sending, self._is_closed = False, True
            losses = self._new_losses()
        if losses:
            self._say(f"The webhook never got {losses}.")

    def _send_all(self) -> None:
        while change := self._next():
            body = as_body(change, self._pods(change["node"]))
            for tries in count(1):
                is_last = self._is_closing
                rebuff = self._receiver.post(body, POST_SECONDS)
                is_over = rebuff is None or is_last or tries >= (rebuff.tries or tries + 1)
                if line := self._book(rebuff, is_over):
                    self._say(line)
                if rebuff is None or is_over:
                    break
                pause = max(FIRST_PAUSE * 2 ** min(tries - 1, 16), rebuff.retry_after)
                with self._changed:
                    self._changed.wait_for(lambda: self._is_closing, min(pause, LONGEST_PAUSE))

    def _next(self) -> Json | None:
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._is_closing)
            self._is_sending = bool(self._queue)
            return self._queue.popleft() if self._queue else None

    def _pods(self, node: str) -> Sequence[Pod] | None:
        """None if the API server does not list them in time. While one listing hangs, no other begins."""
        found: list[Sequence[Pod]] = []

        def list_pods() -> None:
            try:
                with suppress(MetalpoolError):
                    found.append(self._pods_on(node))
            finally:
                with self._changed:
                    self._is_listing = False
                    self._changed.notify_all()

        with self._changed:
            if not self._is_listing:
                self._is_listing = True
                threading.Thread(target=list_pods, name="webhook pods", daemon=True).start()
                self._changed.wait_for(lambda: not self._is_listing or self._is_closing, PODS_SECONDS)
                self._changed.wait_for(lambda: not self._is_listing, _PODS_SECONDS_WHEN_CLOSING * self._is_closing)
        return found[0] if found else None

    def _book(self, rebuff: Rebuff | None, is_over: bool) -> str | None:
        """Counts a try. Returns a line if the webhook has begun to fail, or has recovered."""
        with self._changed:
            if self._is_closed:
                return None
            self._is_sending = not is_over
            # A receiver that limits its rate fails every other try, so it has recovered only once it has caught up.
            was_failing = self._is_failing
            self._is_failing = rebuff is not None or (was_failing and bool(self._queue))
            if rebuff:
                self.failures += 1
                self.lost += is_over
                fate = "Check watch_webhook: what it refuses is lost" if rebuff.tries == 1 else "Changes wait for it"
                return None if was_failing else f"The webhook fails: {rebuff.cause}. {fate}."
            self.delivered += 1
            if self._is_failing or not was_failing:
                return None
            losses = self._new_losses()
            return f"The webhook works again. It never got {losses}." if losses else "The webhook works again."

    def _new_losses(self) -> str | None:
        losses, self._losses_told = self.lost - self._losses_told, self.lost
        return counted(losses, "change") if losses else None
