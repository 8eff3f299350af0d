"""The addresses of API servers and proxies. No message repeats one whole, since it may hold a password."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import SplitResult, urlsplit

from .._common.errors import MetalpoolError


def checked_url(text: str, title: str, schemes: Sequence[str]) -> SplitResult:
    """As for kubectl, an address without a scheme is plain HTTP."""
    with suppress(ValueError):
        url = urlsplit(text if "://" in text else f"http://{text}")
        _port = url.port  # It raises for one that is no number.
        # With a bare / or # in a password, the rest of the login would pass for the host and the path.
        if url.scheme in schemes and url.hostname and "@" not in url.path + url.query + url.fragment:
            return url
    raise MetalpoolError(
        f"{title} is not valid. Write it as {schemes[0]}://host:port, with one of the schemes {', '.join(schemes)}, "
        "and percent-encode any punctuation in a login."
    )


def without_login(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
