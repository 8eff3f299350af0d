"""Checks where a file is to go, and replaces it in one step."""

from __future__ import annotations

import os
import secrets
import shutil
from pathlib import Path

from . import values
from .errors import InvalidValueError, MetalpoolError


@values.kind("path")
def destination(value: object) -> Path:
    if not isinstance(value, str) or values.as_switch(value) is not None:
        raise InvalidValueError(f"expected the path of the file to write, not {value!r}")
    try:
        path = values.path(value).resolve()
        if path.exists() and not path.is_file():
            raise InvalidValueError(f"{value} is a folder or a device; name a file")
        if not path.parent.is_dir():
            raise InvalidValueError(f"the folder {path.parent} does not exist on the controller; create it first")
    except InvalidValueError:
        raise
    except (OSError, RuntimeError, ValueError) as error:
        raise InvalidValueError(f"cannot be used as a path ({error}); choose another") from None
    if not os.access(path.parent, os.W_OK):
        raise InvalidValueError(f"this user may not write to the folder {path.parent}; choose another")
    return path


def write_whole(path: Path, text: str, remedy: str = "Mend that, or choose another path.") -> None:
    """A reader sees the old file or the new one, wherever this is stopped. An existing file keeps its mode."""
    draft = path.with_name(f".metalpool-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(text.encode())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise MetalpoolError(f"Cannot write {path}: {error.strerror}. {remedy}") from None
    finally:
        draft.unlink(missing_ok=True)
