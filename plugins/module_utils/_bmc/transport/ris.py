"""Writes to an iLO 4: proliantutils speaks its REST interface, inside our session."""

from __future__ import annotations

import sys
from typing import Any

from ..errors import BmcError
from ..libraries import require
from ..resources import Resource, parse_resource
from .session import Session


def ris_operations(session: Session) -> Any:
    ris = require("proliantutils.ilo.ris", "proliantutils", "Changing an iLO 4")
    # As in ribcl.py: no host and no login, so that it can send nothing by itself.
    operations = ris.RISOperations("", None, None, cacert=True)
    if not (hasattr(operations, "_rest_op") and hasattr(operations, "set_bios_settings")):  # The second is from 2.6.
        remedy = f"Install one that can: {sys.executable} -m pip install proliantutils==2.16.3"
        raise BmcError("dependency", f"This proliantutils cannot change an iLO over our connection. {remedy}")

    def exchange(method: str, path: str, headers: object, body: object) -> tuple[int, object, Resource]:
        response = session.exchange(method, path, body)
        return response.status_code, response.headers, parse_resource(path, response.content) if method == "GET" else {}

    operations._rest_op = exchange
    return operations
