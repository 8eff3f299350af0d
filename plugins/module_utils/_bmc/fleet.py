"""Reads many servers at once. No server's trouble reaches another."""

from __future__ import annotations

import hashlib
import queue
import sys
import threading
import traceback
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from .errors import BmcError, ReadError, ResourceError, setting
from .facts import ALL_SECTIONS
from .interrupts import deferred_signals
from .readers.reader import read_facts
from .settings import WORKERS, Endpoint, Server
from .transport.logins import LoginGate
from .transport.session import open_session
from .transport.tls import TlsContexts

_TURN_SECONDS = 0.1
_Reading = dict[str, Any] | ReadError
_Target = TypeVar("_Target", bound=Endpoint)


@dataclass(frozen=True)
class Readings:
    """Each server is in exactly one of the two, in the order given."""

    servers: dict[str, dict[str, Any]]
    errors: dict[str, ReadError]

    @classmethod
    def of(cls, outcomes: Mapping[str, _Reading]) -> Readings:
        return cls(
            servers={name: outcome for name, outcome in outcomes.items() if not isinstance(outcome, ReadError)},
            errors={name: outcome for name, outcome in outcomes.items() if isinstance(outcome, ReadError)},
        )


def read_servers(
    servers: Sequence[Server],
    *,
    workers: int = WORKERS.unset,
    sections: Collection[str] = ALL_SECTIONS,
    progress: Callable[[int, int], None] | None = None,
    logouts: ExitStack | None = None,
) -> Readings:
    """`progress` is called on this thread, with the number of servers done and the number in all.

    Given `logouts`, it returns as soon as the facts are in, and closing that stack waits for the last logout.
    """
    if unknown := set(sections) - set(ALL_SECTIONS):
        raise ValueError(f"unknown sections: {', '.join(sorted(unknown))}")
    contexts = TlsContexts()
    gates = {(server.username, server.password): LoginGate() for server in servers}

    def read(server: Server, cancelled: threading.Event, leaving: ExitStack) -> _Reading:
        gate = gates[server.username, server.password]
        try:
            session = leaving.enter_context(open_session(server, contexts, gate, cancelled))
            return read_facts(session, server, sections).as_json()
        except ResourceError as error:
            return unusable(server, error)

    return visit_all(servers, read, workers, progress, logouts)


def visit_all(
    servers: Sequence[_Target],
    visit: Callable[[_Target, threading.Event, ExitStack], _Reading],
    workers: int,
    progress: Callable[[int, int], None] | None,
    logouts: ExitStack | None = None,
) -> Readings:
    """`visit` also gets the event that tells of a cancelled run, and a stack for what is to follow its result."""
    cancelled, pool = threading.Event(), ThreadPoolExecutor(workers, thread_name_prefix="bmc")
    futures = {server.name: Future[_Reading]() for server in servers}

    def attend(server: _Target) -> None:
        with ExitStack() as leaving:
            try:
                futures[server.name].set_result(visit(server, cancelled, leaving))
            except BaseException as error:
                futures[server.name].set_exception(error)
                raise

    with deferred_signals() as signals, _long_turns(), ExitStack() as unfinished:
        unfinished.callback(_finish, pool)
        try:
            for server in scattered(servers):
                pool.submit(attend, server)
            _wait(futures.values(), signals, progress)
        finally:
            cancelled.set()
            pool.shutdown(wait=False)
        if logouts is not None and not signals:
            logouts.push(unfinished.pop_all())
    return Readings.of({name: _outcome(future) for name, future in futures.items()})


def _finish(pool: ThreadPoolExecutor) -> None:
    with deferred_signals():
        pool.shutdown()


@contextmanager
def _long_turns() -> Iterator[None]:
    """Each thread that waits for the interpreter wakes every 5 ms to ask for it, which for hundreds is costly."""
    if threading.current_thread() is not threading.main_thread():
        yield  # The setting is the whole process's, so visits that overlap would not put it back.
        return
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_TURN_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def scattered(servers: Sequence[_Target]) -> list[_Target]:
    """Neighbours in an inventory share faults. One bad rack must not supply all of a password's first tries."""
    return sorted(servers, key=lambda server: hashlib.sha256(server.name.encode()).digest())


def _wait(
    futures: Collection[Future[_Reading]], signals: list[int], progress: Callable[[int, int], None] | None
) -> None:
    finished: queue.SimpleQueue[object] = queue.SimpleQueue()
    for future in futures:
        future.add_done_callback(finished.put)
    done = 0
    while done < len(futures) and not signals:
        try:
            finished.get(timeout=0.1)
        except queue.Empty:
            continue
        done += 1
        if progress:
            progress(done, len(futures))


def unusable(server: Server, error: ResourceError) -> ReadError:
    cause = f"Cannot read {server.address}: {error}."
    if error.busy:
        return ReadError("busy", f"{cause} It is starting up or out of sessions: try again, or close some sessions.")
    if error.is_stumble:
        return ReadError("busy", f"{cause} It may be starting up: try again, and reset it if this lasts.")
    if error.status in (401, 403):
        return ReadError("auth", f"{cause} Give the account in {setting('username')} the right to read the system.")
    return ReadError("protocol", f"{cause} Check that {setting('address')} names a Redfish BMC, and reset it if so.")


def _outcome(future: Future[_Reading]) -> _Reading:
    error = future.exception()
    return future.result() if error is None else as_read_error(error)


def as_read_error(error: BaseException) -> ReadError:
    if isinstance(error, BmcError):
        return ReadError(error.kind, str(error))
    # The error's own text is left out, because nothing vouches that it is free of secrets.
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    return ReadError(
        "internal", f"{type(error).__name__} at {place}. This is a bug in metalpool.k8s: please report it."
    )
