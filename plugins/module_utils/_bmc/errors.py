"""Why a server, or one of its resources, could not be read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "unreachable",
    "timeout",
    "tls",
    "proxy",
    "jump_host",
    "auth",
    "auth_skipped",
    "busy",
    "protocol",
    "system",
    "dependency",
    "cancelled",
    "internal",
]


@dataclass(frozen=True)
class ReadError:
    """The cause and the remedy. It never holds a secret."""

    kind: Kind
    message: str


class BmcError(Exception):
    """Ends the reading of a server."""

    def __init__(self, kind: Kind, message: str) -> None:
        super().__init__(message)
        self.kind: Kind = kind


class ResourceError(Exception):
    """One resource is unreadable. The facts that rest on it are unknown, and the reading goes on."""

    def __init__(self, path: str, reason: str, *, status: int | None = None, busy: bool = False) -> None:
        super().__init__(f"{path.partition('?')[0][:200]} {reason}")
        self.status = status
        self.busy = busy


def setting(option: str) -> str:
    """Names an option for users of the modules and of an inventory alike."""
    return f"{option} (bmc_{option} in an inventory)"
