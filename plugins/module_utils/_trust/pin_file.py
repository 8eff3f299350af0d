"""Finds, reads and replaces the file of recorded fingerprints."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from .._common import values
from .._common.errors import InvalidValueError, MetalpoolError
from .._common.files import write_whole
from .._common.variables import Variable, Variables
from .pins import Pin, format_pins, parse_pins

TRUST_FILE = Variable(
    "bmc_trust_file",
    values.path,
    None,
    "The fingerprints that the role C(metalpool.k8s.trust) records. By default, C(bmc_fingerprints.txt) in or beside "
    "the first inventory, if it is there.",
)
_REMEDY = f"Name another file in {TRUST_FILE}."
# Ansible passes over a .txt file in an inventory directory. It would parse a .yml or .json one as an inventory.
_DEFAULT_NAME = "bmc_fingerprints.txt"


def pin_path(settings: Variables, inventory_sources: Sequence[str]) -> Path:
    """By default, in or beside the first inventory that is a path."""
    if named := settings.get(TRUST_FILE):
        return Path(named).resolve()
    source = next((Path(each) for each in inventory_sources if "," not in each), Path.cwd())
    return ((source if source.is_dir() else source.parent) / _DEFAULT_NAME).resolve()


def recorded_pins(settings: Variables, inventory_sources: Sequence[str]) -> dict[str, Pin]:
    """For a run that reads BMCs. A file that the user has named must be there."""
    path = pin_path(settings, inventory_sources)
    with settings.checking(TRUST_FILE):
        if settings.raw(TRUST_FILE) is not None and not path.exists():
            raise InvalidValueError(f"{path} does not exist; correct the path, or run metalpool.k8s.trust")
        return load_pins(path)
    return {}


def load_pins(path: Path) -> dict[str, Pin]:
    try:
        return parse_pins(path.read_text(encoding="utf-8-sig", errors="replace"))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise InvalidValueError(f"cannot read {path}: {error.strerror}; check the path and its permissions") from None
    except InvalidValueError as error:
        raise InvalidValueError(f"{path}: {error}") from None


@contextmanager
def editing(path: Path) -> Iterator[None]:
    """Makes runs on disjoint hosts take turns. The lock is on the directory, because the file gets replaced."""
    try:
        directory = os.open(path.parent, os.O_RDONLY)
        try:
            with suppress(OSError):  # NFS locks no directories.
                fcntl.flock(directory, fcntl.LOCK_EX)
            yield
        finally:
            os.close(directory)
    except OSError as error:
        raise MetalpoolError(f"Cannot write {path}: {error.strerror}. {_REMEDY}") from None


def save_pins(path: Path, pins: Mapping[str, Pin]) -> None:
    write_whole(path, format_pins(pins), _REMEDY)
