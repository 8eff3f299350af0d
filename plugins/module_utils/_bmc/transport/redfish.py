"""Redfish requests through sushy, carried by a `Channel`.

sushy's own connections have no overall deadline, no size limit and no fingerprint check, follow
redirects to any host, and obey the environment's proxy, CA and .netrc settings.
"""

from __future__ import annotations

import io
import json
import re
import sys
from collections.abc import Mapping
from typing import Any

from ..errors import BmcError, ResourceError
from ..libraries import require
from .channel import Channel, Reply

# BMCs say "ask again later" with a 400 too.
_BUSY_MESSAGES = ("ResourceNotReadyRetry", "SessionLimitExceeded", "CreateLimitReachedForResource")
_BUSY_STATUSES = (429, 503)
_MESSAGE_ID = re.compile(rb'"MessageI[dD]"\s*:\s*"[\w.:]{0,80}?([A-Za-z]\w{0,60})"')


class RedfishClient:
    def __init__(self, channel: Channel, address: str) -> None:
        self._channel = channel
        self._http_error = require("sushy.exceptions", "sushy", "Reading a BMC").HTTPError
        self._connector = require("sushy.connector", "sushy", "Reading a BMC").Connector(f"https://{address}")
        # sushy has no public way to choose the transport, or to keep a connection open.
        session = getattr(self._connector, "_session", None)
        if not isinstance(session, require("requests", "requests", "Reading a BMC").Session):
            remedy = f"Install one that can: {sys.executable} -m pip install sushy==5.14.0"
            raise BmcError("dependency", f"This sushy cannot use our connection to the BMC. {remedy}")
        session.trust_env = False
        session.headers.clear()
        session.headers.update({"Accept": "application/json", "User-Agent": "metalpool.k8s"})
        session.mount("https://", _Adapter(channel))

    def request(self, method: str, link: str, headers: Mapping[str, str | None], data: object = None) -> Reply:
        path = self._channel.local_path(link)
        try:
            response = getattr(self._connector, method.lower())(path, data, dict(headers), allow_redirects=False)
        except self._http_error as error:
            busy = error.status_code in _BUSY_STATUSES or error.code in _BUSY_MESSAGES
            reason = f"answered HTTP {error.status_code} {error.code}".strip()
            raise ResourceError(path, reason, status=error.status_code, busy=busy) from None
        return Reply(response.status_code, dict(response.headers), response.content)


class _Adapter:
    """A transport adapter for `requests`, which sushy is built on."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._new_response = require("requests", "requests", "Reading a BMC").Response

    def send(self, request: Any, **options: object) -> object:
        reply = self._channel.request(request.method, request.path_url, request.headers, request.body)
        response = self._new_response()
        response.request, response.url, response.status_code = request, request.url, reply.status
        response.headers.update(reply.headers)
        response.raw = io.BytesIO(reply.body if reply.status < 400 else _standard_error(reply.body))
        return response

    def close(self) -> None:
        self._channel.close()


def _standard_error(body: bytes) -> bytes:
    """sushy breaks on errors of any other shape. Only the message's name is kept: its text may quote a password."""
    names = [name.decode() for name in _MESSAGE_ID.findall(body[:65536])]
    code = next((name for name in _BUSY_MESSAGES if name.encode() in body), names[0] if names else "")
    return json.dumps({"error": {"code": code}}).encode()
