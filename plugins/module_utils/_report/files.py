"""Where the report's files go, and how they get there whole."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from .._common import values
from .._common.errors import InvalidValueError, MetalpoolError
from .._common.variables import Variables


def read_destinations(variables: Variables, names: Iterable[str]) -> dict[str, Path]:
    """The path in each of the variables `names` that is set. A bad one is found before any BMC is read."""
    destinations: dict[str, Path] = {}
    for name in names:
        if path := variables.read(name, _destination, None):
            if twin := next((other for other, taken in destinations.items() if taken == path), None):
                variables.reject(name, f"{path} is also {twin}; give each format its own file")
            destinations[name] = path
    return destinations


def _destination(value: object) -> Path:
    if not isinstance(value, str) or value.strip().lower() in ("true", "false", "yes", "no"):
        raise InvalidValueError(f"expected the path of the file to write, not {value!r}")
    try:
        path = Path(values.text(value)).expanduser().resolve()
        if path.exists() and not path.is_file():
            raise InvalidValueError(f"{value} is a folder or a device; name a file")
        if not path.parent.is_dir():
            raise InvalidValueError(f"the folder {path.parent} does not exist on the controller; create it first")
    except (OSError, RuntimeError, ValueError) as error:
        raise InvalidValueError(f"cannot be used as a path ({error}); choose another") from None
    if not os.access(path.parent, os.W_OK):
        raise InvalidValueError(f"this user may not write to the folder {path.parent}; choose another")
    return path


def write_whole(path: Path, text: str) -> None:
    """A reader sees the old file or the new one. An existing file keeps its mode."""
    draft = path.with_name(f".report-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise MetalpoolError(f"Cannot write {path}: {error.strerror}. Mend that, or choose another path.") from None
    finally:
        draft.unlink(missing_ok=True)
