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

from ..errors import BUSY_MESSAGES, BmcError, ResourceError, setting
from ..libraries import require
from .channel import Channel, Reply

_HEADERS = {"Accept": "application/json", "User-Agent": "metalpool.k8s"}
_PASSWORD_EXPIRED = "PasswordChangeRequired"
_MESSAGE_ID = re.compile(rb'"MessageI[dD]"\s*:\s*"[\w.:]{0,80}?([A-Za-z]\w{0,60})"')


class RedfishClient:
    def __init__(self, channel: Channel, address: str) -> None:
        self._channel = channel
        self._address = address
        self._http_error = require("sushy.exceptions", "sushy", "Reading a BMC").HTTPError
        origin = f"https://{address}"
        self._connector = require("sushy.connector", "sushy", "Reading a BMC").Connector(origin)
        # sushy has no public way to choose the transport, or to keep a connection open.
        if not hasattr(self._connector, "_session"):
            remedy = f"Install one that can: {sys.executable} -m pip install sushy==5.14.0"
            raise BmcError("dependency", f"This sushy cannot use our connection to the BMC. {remedy}")
        self._connector._session = _Transport(channel, origin)

    def request(self, method: str, link: str, headers: Mapping[str, str | None], data: object = None) -> Reply:
        response = self.respond(method, link, headers, data)
        return Reply(response.status_code, dict(response.headers), response.content)

    def respond(self, method: str, link: str, headers: Mapping[str, str | None], data: object, **more: object) -> Any:
        """The reply as `requests` has it, which is what sushy's resources read."""
        path = self._channel.local_path(link)
        try:
            return getattr(self._connector, method.lower())(path, data, dict(headers), **more)
        except self._http_error as error:
            if error.code == _PASSWORD_EXPIRED:
                raise BmcError(
                    "auth",
                    f"{self._address} wants this account's password changed before it shows anything. Log in to it "
                    f"and change the password, then put the new one in {setting('password')}.",
                ) from None
            reason = f"answered HTTP {error.status_code} {error.code}".strip()
            raise ResourceError(path, reason, status=error.status_code, code=error.code) from None


class _Transport:
    """In place of sushy's `requests.Session`, which spends about as much CPU on preparing a request as on sending."""

    def __init__(self, channel: Channel, origin: str) -> None:
        self._channel = channel
        self._origin = origin
        self._new_response = require("requests", "requests", "Reading a BMC").Response

    def request(self, method: str, url: str, *, headers: Mapping[str, str], **options: object) -> object:
        path = self._channel.local_path(url.removeprefix(self._origin))
        body = None if options["json"] is None else json.dumps(options["json"]).encode()
        reply = self._channel.request(method, path, {**_HEADERS, **headers}, body if method == "GET" else body or b"")
        response = self._new_response()
        response.url, response.status_code = url, reply.status
        response.headers.update(reply.headers)
        response.raw = io.BytesIO(reply.body if reply.status < 400 else _standard_error(reply.body))
        return response


def _standard_error(body: bytes) -> bytes:
    """sushy breaks on errors of any other shape. Only the message's name is kept: its text may quote a password."""
    names = [name.decode() for name in _MESSAGE_ID.findall(body[:65536])]
    telling = (name for name in (_PASSWORD_EXPIRED, *BUSY_MESSAGES) if name.encode() in body)
    code = next(telling, names[0] if names else "")
    return json.dumps({"error": {"code": code}}).encode()
