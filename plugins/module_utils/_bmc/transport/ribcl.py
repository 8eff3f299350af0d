"""iLO 4's health, which only its XML interface reports: proliantutils speaks it, over a `Channel`."""

from __future__ import annotations

import sys
from xml.etree.ElementTree import Element, ParseError, tostring

from ..errors import BmcError, ResourceError
from ..libraries import require
from ..resources import Resource, mapping, within_nesting_limit
from ..settings import Server
from .channel import Channel

_PATH = "/ribcl"


class RibclClient:
    def __init__(self, channel: Channel, server: Server) -> None:
        self._channel = channel
        ribcl = require("proliantutils.ilo.ribcl", "proliantutils", "Reading an iLO 4")
        self._ilo_error = ribcl.exception.IloError
        # Without a `cacert`, it turns off urllib3's warnings for the whole process.
        # It gets no host, so that it cannot send the password by itself.
        self._operations = ribcl.RIBCLOperations("", server.username, server.password, cacert=True)
        # Its own requests know no deadline, proxy or fingerprint, and it has no public way to replace them.
        if not hasattr(self._operations, "_request_ilo"):
            remedy = f"Install one that can: {sys.executable} -m pip install proliantutils==2.16.3"
            raise BmcError("dependency", f"This proliantutils cannot use our connection to the iLO. {remedy}")
        self._operations._request_ilo = self._post

    def embedded_health(self) -> Resource:
        try:
            health = mapping(self._operations.get_host_health_data(), "GET_EMBEDDED_HEALTH_DATA")
        except self._ilo_error as error:
            raise ResourceError(_PATH, f"refused to report health ({type(error).__name__})") from None
        except (ParseError, RecursionError, TypeError, ValueError):
            health = {}
        if not health:
            raise ResourceError(_PATH, "did not answer with health data")
        return within_nesting_limit(_PATH, health)

    def _post(self, script: Element) -> str:
        reply = self._channel.request("POST", _PATH, {}, tostring(script) + b"\r\n")
        if reply.status != 200:
            raise ResourceError(_PATH, f"answered HTTP {reply.status}", status=reply.status)
        if b"<!DOCTYPE" in reply.body:  # Its entities could expand without bound.
            raise ResourceError(_PATH, "did not answer with RIBCL")
        return reply.body.decode(errors="replace")
