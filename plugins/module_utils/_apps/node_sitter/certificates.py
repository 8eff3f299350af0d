"""The certificates that the Nodes are to trust, checked as X.509."""

from __future__ import annotations

import base64
import re
import ssl
import time
from dataclasses import dataclass
from pathlib import Path

from ..._common import values
from ..._common.errors import InvalidValueError
from ..._common.variables import Variables

_BEGIN = re.compile(r"-----BEGIN ([A-Z0-9 ]+)-----")
_BLOCK = re.compile(r"-----BEGIN CERTIFICATE-----([^-]*)-----END CERTIFICATE-----")
# The chart passes them in one environment variable, and Linux starts no program with a longer one.
_MOST_BYTES = 127 * 1024


@dataclass(frozen=True)
class Certificate:
    pem: str
    subject: str
    expires: float

    @property
    def has_expired(self) -> bool:
        return self.expires < time.time()


def read_certificates(variables: Variables, variable: str, entries: list[object]) -> tuple[Certificate, ...]:
    found: list[Certificate] = []
    for position, entry in enumerate(entries):
        with variables.checking(variable, position):
            text = values.text(entry)
            found += _parse(text if "-----" in text else _file_content(text))
    certificates = tuple(dict.fromkeys(found))
    if sum(len(each.pem) for each in certificates) > _MOST_BYTES:
        variables.reject(variable, f"node-sitter cannot start with over {_MOST_BYTES // 1024} KiB; give only your CAs")
    return certificates


@values.kind("list", elements="str")
def certificate_entries(value: object) -> list[object]:
    if not isinstance(value, str) or value.lstrip().startswith("["):
        return values.sequence(value)
    return [value] if "-----" in value else [line for line in value.splitlines() if line.strip()]


def _file_content(path: str) -> str:
    try:
        return Path(path).expanduser().read_text(errors="replace")
    except (OSError, RuntimeError, ValueError):
        # Text that is no path may be a key without its BEGIN line.
        named = path if re.fullmatch(r"[^\n]{0,200}\.\w+", path) else "this"
        raise InvalidValueError(f"{named} is neither PEM text nor a readable file; correct it") from None


def _parse(text: str) -> list[Certificate]:
    labels, bodies = _BEGIN.findall(text), _BLOCK.findall(text)
    if other := next((label for label in labels if label != "CERTIFICATE"), None):
        raise InvalidValueError(f"it holds a {other}, which anyone who can read pods would see; give certificates only")
    if not labels:
        raise InvalidValueError("it holds no PEM certificate; convert a DER file with `openssl x509 -inform der`")
    if len(bodies) < len(labels):
        raise InvalidValueError("a certificate lacks its END line; copy it again, whole")
    return [_certificate(number, body) for number, body in enumerate(bodies, 1)]


def _certificate(number: int, body: str) -> Certificate:
    """It is written anew, since a web form turns line breaks into spaces."""
    from cryptography import x509  # A dependency of ansible-core.

    try:
        der = base64.b64decode("".join(body.split()), validate=True)
        parsed = x509.load_der_x509_certificate(der)
        subject = parsed.subject.rfc4514_string()
    except (ValueError, x509.InvalidVersion):
        raise InvalidValueError(f"certificate {number} is not valid X.509; copy it again, whole") from None
    return Certificate(ssl.DER_cert_to_PEM_cert(der), subject, parsed.not_valid_after_utc.timestamp())
