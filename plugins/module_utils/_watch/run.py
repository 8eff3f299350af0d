"""Starts the watcher with those that it tells, and stops all in good time."""

from __future__ import annotations

import math
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from multiprocessing.pool import ThreadPool

from .._bmc.interrupts import deferred_signals
from .._common.waiting import Progress
from .._kube.workloads import list_pods
from .metrics import METRICS_ADDRESS, serving
from .rounds import Rounds, Watch
from .telling import Teller
from .webhook import WEBHOOK, Webhook

# Kubernetes and systemd allow more, and Ansible needs some of the 10 s to end its play.
_STOPPING = 5.0


@dataclass(frozen=True)
class Outlets:
    metrics: tuple[str, int] | None = METRICS_ADDRESS.as_field()
    webhook: str | None = WEBHOOK.as_field()


@dataclass
class WatchResult:
    """It is filled in before a signal is passed on."""

    rounds: int = 0
    writes: int = 0
    ending: str = "it was told to"


def watch_fleet(watch: Watch, outlets: Outlets, show: Progress, result: WatchResult) -> None:
    """Returns after `watch_duration`, or once the inventory has changed. A signal waits for the sessions to close."""
    teller = Teller(show)
    rounds = Rounds(watch, teller)
    with deferred_signals() as signals, ExitStack() as opened:
        webhook = outlets.webhook and Webhook(outlets.webhook, partial(list_pods, watch.client), teller.say)
        if webhook:
            teller.deliver = webhook.tell
        if outlets.metrics:
            opened.enter_context(serving(outlets.metrics, lambda: rounds.status, rounds.is_alive, webhook or None))
        # Unlike an executor's, its threads do not keep the process from ending while a request hangs.
        background = opened.enter_context(ThreadPool(2))
        running, end = background.apply_async(rounds.run), time.monotonic() + (watch.settings.duration or math.inf)
        while not (running.ready() or signals or rounds.ending):
            running.wait(0.2)
            if time.monotonic() >= end and rounds.status.rounds:
                rounds.stop("watch_duration is over")
        rounds.stop(result.ending)
        deadline = time.monotonic() + _STOPPING
        closing = background.apply_async(rounds.poller.close, [_STOPPING])
        running.wait(_STOPPING / 2)  # For a write to land, and the Lease to be released.
        if webhook:
            webhook.close(deadline - time.monotonic())
        for each in (closing, running):
            each.wait(deadline - time.monotonic())
        result.rounds, result.writes, result.ending = rounds.status.rounds, rounds.writes, str(rounds.ending)
        if running.ready():
            running.get()
        teller.say(f"Stopped, since {result.ending}")
