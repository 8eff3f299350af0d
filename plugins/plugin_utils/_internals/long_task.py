"""Fits ansible-playbook's own process for a task that runs for months, which no option of a playbook can."""

from __future__ import annotations

import io
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ansible import constants, context

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_POLL_INTERVAL = 0.05


class StopRequest(BaseException):
    """Like KeyboardInterrupt, it passes every handler of errors."""


def prepare_controller(pid_file: Callable[[], Path]) -> None:
    """Call as the action is imported, which Ansible does in its own process before it forks the task's.

    Should that change, SIGTERM still closes the sessions, and only the exit code is that of the signal.
    """
    is_controller = multiprocessing.parent_process() is None and threading.current_thread() is threading.main_thread()
    if not (is_controller and context.CLIARGS):
        return
    if isinstance(sys.stdout, io.TextIOWrapper):  # Into a pipe or a journal, a line would wait for 8 KiB of others.
        sys.stdout.reconfigure(line_buffering=True)
    settings = vars(constants)  # By default it looks for the task's result a thousand times a second.
    settings["DEFAULT_INTERNAL_POLL_INTERVAL"] = max(settings.get("DEFAULT_INTERNAL_POLL_INTERVAL", 0), _POLL_INTERVAL)
    previous = {number: signal.getsignal(number) for number in _SIGNALS}

    def pass_on(number: int, frame: object) -> None:
        """Ansible's handler would end the run at once. It gets a second signal, or one with no task to tell."""
        signal.signal(number, previous[signal.Signals(number)])
        try:
            os.kill(int(pid_file().read_text()), number)
        except (OSError, ValueError):
            signal.raise_signal(number)

    for number in _SIGNALS:
        signal.signal(number, pass_on)


@contextmanager
def ended_by_signals(pid_file: Path) -> Iterator[None]:
    """In the task's process. A signal ends the block, and the task then succeeds."""

    def stop(number: int, frame: object) -> None:
        for each in _SIGNALS:
            signal.signal(each, signal.SIG_IGN)
        raise StopRequest

    with suppress(StopRequest):
        for number in _SIGNALS:
            signal.signal(number, stop)
        try:
            pid_file.write_text(str(os.getpid()))
            yield
        finally:
            pid_file.unlink(missing_ok=True)
