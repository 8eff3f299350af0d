"""iLO 4's health, which only its XML interface reports: proliantutils speaks it, over a `Channel`."""

from __future__ import annotations

import re
import sys
from xml.etree.ElementTree import Element, ParseError, tostring

from ..errors import BmcError, ResourceError, setting
from ..libraries import require
from ..resources import Resource, mapping, within_nesting_limit
from ..settings import Server
from .channel import Channel

_PATH = "/ribcl"
# What iLO copies into its XML from a faulty part, unescaped: control characters, a bare &, a quote or < in a value.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#0*(?:[0-8]|1[124-9]|2[0-9]|3[01]);")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")
_QUOTE = re.compile(r'''(?P<delimiter>=\s{0,8}"|"(?=\s{0,80}(?:[/?]?>|[\w:-]{1,80}\s{0,8}=)))|"''')


class RibclClient:
    def __init__(self, channel: Channel, server: Server) -> None:
        self._channel = channel
        self._password = server.password
        ribcl = require("proliantutils.ilo.ribcl", "proliantutils", "Reading an iLO 4")
        self._ilo_error, self._login_error = ribcl.exception.IloError, ribcl.exception.IloLoginFailError
        # Without a `cacert`, it turns off urllib3's warnings for the whole process.
        # It gets no password, which it would escape, and no host, so that it can send nothing by itself.
        self._operations = ribcl.RIBCLOperations("", server.username, "", cacert=True)
        # Its own requests know no deadline, proxy or fingerprint, and it has no public way to replace them.
        if not hasattr(self._operations, "_request_ilo"):
            remedy = f"Install one that can: {sys.executable} -m pip install proliantutils==2.16.3"
            raise BmcError("dependency", f"This proliantutils cannot use our connection to the iLO. {remedy}")
        self._operations._request_ilo = self._post

    def embedded_health(self) -> Resource:
        try:
            health = mapping(self._operations.get_host_health_data(), "GET_EMBEDDED_HEALTH_DATA")
        except self._ilo_error as error:
            status = 401 if isinstance(error, self._login_error) else None
            raise ResourceError(_PATH, f"refused to report health ({type(error).__name__})", status=status) from None
        except (ParseError, RecursionError, TypeError, ValueError):
            health = {}
        if not health:
            raise ResourceError(_PATH, "did not answer with health data")
        return within_nesting_limit(_PATH, health)

    def _post(self, script: Element) -> str:
        body = tostring(script).replace(b'PASSWORD=""', b"PASSWORD=" + _quoted(self._password).encode(), 1)
        reply = self._channel.request("POST", _PATH, {}, body + b"\r\n")
        if reply.status != 200:
            raise ResourceError(_PATH, f"answered HTTP {reply.status}", status=reply.status)
        answer = _well_formed(reply.body.decode(errors="replace"))
        if "<!DOCTYPE" in answer:  # Its entities could expand without bound.
            raise ResourceError(_PATH, "did not answer with RIBCL")
        return answer


def _quoted(password: str) -> str:
    """iLO takes a password as it stands between the quotes, and does not unescape it."""
    for quote in "\"'":
        if quote not in password:
            return f"{quote}{password}{quote}"
    remedy = f"choose one with a single kind, and put it in {setting('password')}"
    raise ResourceError(_PATH, f"cannot take a password with both kinds of quote; {remedy}")


def _well_formed(reply: str) -> str:
    reply = _BARE_AMPERSAND.sub("&amp;", _CONTROL.sub("", reply))
    reply = _QUOTE.sub(lambda match: match["delimiter"] or "&quot;", reply)
    return re.sub(r'"[^"]*"', lambda value: value[0].replace("<", "&lt;"), reply)
