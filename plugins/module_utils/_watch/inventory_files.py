"""Notices that the files from which this run has its variables are no longer the same."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

_VARIABLES = ("group_vars", "host_vars")
# Python has not even loaded Ansible by then.
_READ_NO_SOONER = 0.05


class InventoryFiles:
    """A folder counts with all that Ansible would read in it. One written since `loaded_after` has changed already."""

    def __init__(self, sources: Iterable[str], others: Iterable[Path], loaded_after: float) -> None:
        paths = [Path(source) for source in sources if "," not in source and Path(source).exists()]
        beside = [path.parent / name for path in paths if not path.is_dir() for name in _VARIABLES]
        self._roots = [*paths, *beside, *others]
        self._states = dict(self._look())
        self._digests = {path: _digest(path) for path in self._states}
        self._early = [path for path, state in self._states.items() if loaded_after < state[-1] <= time.time()]

    def changed(self) -> list[str]:
        """One that is written anew with the same content is not among them."""
        states = dict(self._look())
        touched = sorted({path for path, _state in states.items() ^ self._states.items()})
        changed = self._early or [path for path in touched if _digest(path) != self._digests.get(path)]
        self._states = self._states if changed else states
        return changed

    def _look(self) -> Iterator[tuple[str, tuple[int, int, float]]]:
        for path in (file for root in self._roots for file in _files(root)):
            with suppress(OSError):  # It follows links, which a ConfigMap swaps.
                found = path.stat()
                yield str(path), (found.st_ino, found.st_size, found.st_ctime)  # rsync sets the other time back.


def _digest(path: str) -> bytes | None:
    try:
        return hashlib.sha256(Path(path).read_bytes()).digest()
    except OSError:
        return None


def _files(root: Path) -> Iterator[Path]:
    if root.is_file():  # Not a pipe, which can be read only once.
        yield root
    for folder, folders, files in os.walk(root, followlinks=True):
        folders[:] = filter(_is_read, folders)
        yield from (Path(folder, name) for name in filter(_is_read, files))


def _is_read(name: str) -> bool:
    return not (name.startswith(".") or name.endswith(("~", ".pyc", ".swp", ".bak", ".orig", ".retry", ".log")))


def first_read_by(process: int) -> float:
    """When that process can first have read a file. Where the system does not say, now."""
    try:
        ticks = int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[19])
        age = time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK")
    except (AttributeError, OSError):
        return time.time()
    return time.time() - age + _READ_NO_SOONER
