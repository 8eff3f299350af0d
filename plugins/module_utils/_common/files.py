"""Replaces a file in one step."""

from __future__ import annotations

import os
import secrets
import shutil
from pathlib import Path

from .errors import MetalpoolError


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
