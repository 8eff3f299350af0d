"""The watcher's lines: one for each change, with the time, and none twice for what lasts."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

from .._common.text import counted, printable
from .._common.waiting import Progress
from .._model.marks import HARDWARE
from .._model.node import Node
from .._model.ownership import timestamp
from .._nodes.hosts import Host
from .._nodes.news import News, news_between
from .._nodes.planning.plan import Step
from .._nodes.run import NodesResult
from .._nodes.settings import Policy
from .._nodes.warnings import overwritten

Deliver = Callable[[News, Node, Host | None, float], None]
# Were more troubles to last at once, each plan would say them all again.
_REMEMBERED = 50_000


class Teller:
    """Safe to share between threads. `deliver` hands each change on, as to the webhook."""

    def __init__(self, show: Progress) -> None:
        self.deliver: Deliver = lambda news, node, host, at: None
        self.say_once: Progress = lru_cache(maxsize=_REMEMBERED)(self.say)
        self._show = show
        self._lock = threading.Lock()
        self._trouble: str | None = None

    def say(self, text: str) -> None:
        with self._lock:
            self._show(f"{timestamp(int(time.time()))} {printable(' '.join(text.split()))}")

    def trouble(self, kind: str | None, text: str = "") -> None:
        """Says what keeps the Nodes from being written when its `kind` begins, and that it is over."""
        if kind != self._trouble:
            self.say(text if kind else "The Nodes are in line again")
        self._trouble = kind

    def change(self, before: Node, after: Node, policy: Policy, host: Host | None, step: Step | None = None) -> None:
        """Without a `step`, it was someone else's."""
        news = news_between(before, after, policy, step)
        for each in news:
            self.say(f"{each.node} {each.text}")
            # Only the version before the change is the same for the watcher that made it and for one that saw it.
            self.deliver(each, replace(after, resource_version=before.resource_version), host, time.time())
        if step and not news and (edits := [edit for edit in step.edits if edit.alters]):
            named = [edit.summary for edit in edits if edit.source != HARDWARE]
            rest = len(edits) - len(named)
            self.say(f"{after.name}: {', '.join(named + [counted(rest, 'hardware label')] * bool(rest))}")


def lasting_troubles(outcome: NodesResult) -> Iterator[str]:
    """What `nodes` would warn of or fail for. Of the BMCs that cannot be read, the polls have told."""
    survey = outcome.plan.survey
    yield from (*survey.warnings, *survey.failures, *outcome.warnings, *overwritten(outcome.applied))
    yield from (f"{host}: {why}" for host, why in survey.unexcused.items() if host not in survey.error_kinds)
    for name, draft in survey.drafts.items():
        if draft.outcome().is_unplaced:
            yield from (f"{name}: {note}" for note in draft.declaration.notes)
