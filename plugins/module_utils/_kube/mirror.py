"""A copy of the cluster's Nodes, which the API server keeps up to date."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping
from http import HTTPStatus

from .._common.errors import MetalpoolError
from .._common.waiting import Backoff
from .._model.node import Json, Node
from .client import ApiError, Client
from .nodes import NODES

# A connection that has died in silence is noticed within this time.
_WATCH_SECONDS = 50
_LONGEST_PAUSE = 5.0
# For an account that may not watch.
LIST_EVERY = 60.0


class NodeMirror:
    """`changed` is called, from any thread, when `nodes` has something new. A kubelet's heartbeat is nothing new."""

    def __init__(self, client: Client, changed: Callable[[], None]) -> None:
        self.is_forbidden = False
        self._client, self._changed = client, changed
        self._lock = threading.Lock()
        self._nodes: dict[str, Node] = {}
        self._version = ""
        self._listings = 0
        self._listed_at = 0.0
        self._is_behind = True

    def nodes(self) -> Mapping[str, Node]:
        """Raises while the API server is away."""
        if self._is_behind or (self.is_forbidden and time.monotonic() - self._listed_at > LIST_EVERY):
            return self.listed()
        with self._lock:
            return dict(self._nodes)

    def listed(self) -> Mapping[str, Node]:
        """As they are right now, which a watch never vouches for. A Node that is unchanged stays the same object."""
        with self._lock:
            self._is_behind = True
            nodes: dict[str, Node] = {}
            version = ""
            for page in self._client.pages(NODES):
                version = page["metadata"]["resourceVersion"]
                nodes |= {node.name: node for node in map(self._node, page.get("items") or ())}
            self._nodes, self._version, self._is_behind = nodes, version, False
            self._listings, self._listed_at = self._listings + 1, time.monotonic()
            return dict(nodes)

    def expire(self) -> None:
        """After writing, or else the next reader might see a Node as it was before. Until then it is not followed."""
        self._is_behind = True
        self._changed()

    def follow(self, stopped: threading.Event) -> None:
        """For a thread of its own."""
        backoff = Backoff(0.1, _LONGEST_PAUSE)
        while not stopped.is_set():
            if self._is_behind:
                stopped.wait(0.1)
                continue
            try:
                self._watch()
                self.is_forbidden, backoff = False, Backoff(0.1, _LONGEST_PAUSE)
            except MetalpoolError as error:
                self.is_forbidden = isinstance(error, ApiError) and error.status == HTTPStatus.FORBIDDEN
                if not self.is_forbidden:
                    self.expire()
            backoff.wait(stopped.wait)
            if self.is_forbidden and backoff.pause >= _LONGEST_PAUSE:  # Each refusal is an entry in the audit log.
                stopped.wait(LIST_EVERY)

    def _watch(self) -> None:
        with self._lock:
            version, listings = self._version, self._listings
        for event in self._client.changes(NODES, version, _WATCH_SECONDS):
            with self._lock:
                if listings != self._listings:  # This may be older than that list. The next watch starts from there.
                    return
                is_news = self._apply(event["type"], event["object"])
            if is_news:
                self._changed()

    def _apply(self, kind: str, found: Json) -> bool:
        self._version = found["metadata"]["resourceVersion"]
        if kind == "BOOKMARK":
            return False
        name = found["metadata"]["name"]
        if kind == "DELETED":
            return self._nodes.pop(name, None) is not None
        old, self._nodes[name] = self._nodes.get(name), Node.from_api(found)
        return old != self._nodes[name]

    def _node(self, found: Json) -> Node:
        old = self._nodes.get(found["metadata"]["name"])
        return old if old and old.resource_version == found["metadata"]["resourceVersion"] else Node.from_api(found)
