"""Asks many BMCs for their certificates. Only a TLS handshake takes place, so no request or credential is sent."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from .fleet import Readings, visit_all
from .settings import Endpoint
from .transport.deadline import Deadline
from .transport.tls import TlsContexts, shown_fingerprint


def read_certificates(
    endpoints: Sequence[Endpoint], *, workers: int, progress: Callable[[int, int], None] | None = None
) -> Readings:
    contexts = TlsContexts()

    def read(endpoint: Endpoint, cancelled: threading.Event, leaving: ExitStack) -> dict[str, str]:
        return {"fingerprint": shown_fingerprint(endpoint, contexts, Deadline(endpoint.timeout, cancelled))}

    return visit_all(endpoints, read, workers, progress)
