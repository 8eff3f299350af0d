"""The Lease through which runs that write take turns."""

from __future__ import annotations

import os
import secrets
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from http import HTTPStatus

from .._common.errors import MetalpoolError
from .._common.waiting import Progress
from .._model.node import Json
from .client import ApiError, Client
from .cluster import lacking

NAME = "metalpool"
DURATION = 30
_POLL = 0.5


class LeaseHeldError(MetalpoolError):
    def __init__(self, rival: str, title: str, wait: float) -> None:
        super().__init__(
            f"Nothing was written: another run, {rival}, still holds {title} after {wait:g} s. "
            "Run again when it has ended, or raise metalpool_lease_wait."
        )
        self.rival = rival


@contextmanager
def held_lease(
    client: Client, namespace: str, wait: float, progress: Progress, duration: int = DURATION
) -> Iterator[Lease]:
    lease = Lease(client, namespace, duration)
    lease.acquire(wait, progress)
    renewer = threading.Thread(target=lease.keep_renewing, daemon=True)
    renewer.start()
    try:
        yield lease
    finally:
        lease.stop_renewing()
        renewer.join()
        lease.release()


class Lease:
    def __init__(self, client: Client, namespace: str, duration: int) -> None:
        self._client = client
        self._collection = f"/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases"
        self._path = f"{self._collection}/{NAME}"
        self._title = f"the Lease {namespace}/{NAME}"
        self._identity = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(3)}"
        self._duration = duration
        self._timeout = duration / 3
        self._safe_until = 0.0
        self._stopped = threading.Event()

    def check(self) -> None:
        """Call before each write: raises once another run could be holding the Lease."""
        if time.monotonic() >= self._safe_until:
            raise MetalpoolError(
                f"This run lost {self._title} and stopped writing. Each Node is wholly old or wholly new: run again."
            )

    def acquire(self, wait: float, progress: Progress) -> None:
        deadline = time.monotonic() + wait
        announced = None
        while True:
            current = self._client.find(self._path)
            rival = self._rival(current)
            if rival is None:
                if self._claim(current, patient=True):
                    return
                continue
            if time.monotonic() >= deadline:
                raise LeaseHeldError(rival, self._title, wait)
            if rival != announced:
                progress(f"Waiting for another run, {rival}, to release {self._title}")
                announced = rival
            time.sleep(_POLL)

    def keep_renewing(self) -> None:
        while not self._stopped.wait(self._duration / 10):
            with suppress(MetalpoolError):  # If renewals keep failing, check() notices.
                current = self._read_own()
                if current is None:
                    self._safe_until = 0.0
                    return
                self._claim(current, patient=False)

    def stop_renewing(self) -> None:
        self._stopped.set()

    def release(self) -> None:
        self._safe_until = 0.0
        with suppress(MetalpoolError):  # Left alone, it expires.
            if current := self._read_own():
                self._send("PUT", self._path, {**current, "spec": {}}, patient=False)

    def _read_own(self) -> Json | None:
        current = self._client.find(self._path, patient=False, timeout=self._timeout)
        return current if current and current["spec"].get("holderIdentity") == self._identity else None

    def _rival(self, lease: Json | None) -> str | None:
        spec = lease["spec"] if lease else {}
        holder, renewed = spec.get("holderIdentity"), spec.get("renewTime") or spec.get("acquireTime")
        if not holder or not renewed or holder == self._identity:
            return None
        expiry = datetime.fromisoformat(renewed).timestamp() + spec.get("leaseDurationSeconds", self._duration)
        return str(holder) if self._client.now() < expiry else None

    def _claim(self, current: Json | None, patient: bool) -> bool:
        started = time.monotonic()
        now = datetime.fromtimestamp(self._client.now(), UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        spec = {"holderIdentity": self._identity, "leaseDurationSeconds": self._duration, "renewTime": now}
        try:
            if current is None:
                self._send("POST", self._collection, {"metadata": {"name": NAME}, "spec": spec}, patient)
            else:
                self._send("PUT", self._path, {**current, "spec": spec}, patient)
        except ApiError as error:
            if error.is_unknown_path:
                cause = lacking(self._client, "the Lease API, coordination.k8s.io/v1", "1.14")
                raise MetalpoolError(f"Nothing was written: runs take turns by a Lease, and {cause}") from None
            if error.status != HTTPStatus.CONFLICT:
                raise
            return False
        # We stop a third early, so that a write under way has landed before anyone else's turn.
        self._safe_until = started + self._duration * 2 / 3
        return True

    def _send(self, method: str, path: str, body: Json, patient: bool) -> Json:
        return self._client.request(method, path, body, patient=patient, timeout=self._timeout)
