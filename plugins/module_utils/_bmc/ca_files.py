"""Carries the controller's CA files to the jump host that reads the BMCs."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from .._common.errors import InvalidValueError

_CERTIFICATE = re.compile(r"-----BEGIN ((?:TRUSTED )?CERTIFICATE)-----[\sA-Za-z0-9+/=]+-----END \1-----")
_HASHED_NAME = re.compile(r"[0-9a-f]{8}\.[0-9]+")


def certificates_in(ca_path: str) -> str:
    """Only the certificates, since a PEM file may hold a private key too."""
    path = Path(ca_path)
    try:
        files = [each for each in path.iterdir() if _HASHED_NAME.fullmatch(each.name)] if path.is_dir() else [path]
        found = [match[0] for each in files for match in _CERTIFICATE.finditer(each.read_text(errors="replace"))]
    except OSError as error:
        raise InvalidValueError(f"cannot read {ca_path}: {error.strerror}; check its permissions") from None
    if not found:
        raise InvalidValueError(f"{ca_path} holds no certificate; name a PEM file or a hashed directory")
    return "\n".join([*found, ""])


@contextmanager
def unpacked(ca_files: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """Writes each file to this machine for a while, and yields where."""
    with tempfile.TemporaryDirectory(prefix="metalpool-") as scratch:
        paths = {name: str(Path(scratch, f"ca{number}.pem")) for number, name in enumerate(ca_files)}
        for name, path in paths.items():
            Path(path).write_text(str(ca_files[name]))
        yield paths
