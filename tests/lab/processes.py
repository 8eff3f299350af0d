"""Child processes that never outlive the lab."""

import ctypes
import fcntl
import os
import secrets
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from functools import cache

from tests.lab.binaries import CACHE

_SAVINGS = ("GOGC", "GOMAXPROCS", "ETCD_UNSAFE_NO_FSYNC")  # The Makefile sets them for the tests.
_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl
_given_out = set()


def die_with_parent():
    """A `preexec_fn` that has the kernel end the child, even when the parent gets SIGKILL.

    The parent is the calling thread, so start programs from the main one.
    """
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


@contextmanager
def daemon(command, log_path):
    # Its own session keeps the terminal's Ctrl-C away, so that the lab stops things in order.
    with log_path.open("ab") as log:
        process = subprocess.Popen(
            [str(word) for word in command],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env={name: os.environ[name] for name in _SAVINGS if name in os.environ},
            start_new_session=True,
            preexec_fn=die_with_parent,
        )
    try:
        yield process
    finally:
        process.kill()  # Its data is thrown away, so a clean shutdown would only cost time.
        process.wait()


@cache
def _port_locks():
    """A lock on byte N keeps the other labs off port N, also while its program has yet to listen."""
    CACHE.mkdir(exist_ok=True)
    return (CACHE / "ports.lock").open("a")


def free_ports(count):
    """From below the kernel's own range, or else any outgoing connection could take one before its program starts."""
    ports, locks = set(), _port_locks()
    while len(ports) < count:
        port = 10000 + secrets.randbelow(20000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            fcntl.lockf(locks, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
            ports |= {port} - _given_out
    _given_out.update(ports)
    return list(ports)


def wait_for(condition, what, timeout=120, pause=0.1):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(pause)
    return value
