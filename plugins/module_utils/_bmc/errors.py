"""Why a server, or one of its resources, could not be read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .._common.errors import MetalpoolError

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
    "wrong_server",
    "privilege",
    "refused",
]
NOT_IMPLEMENTED = (404, 405, 501)
# These come with a 400 too. The last is Dell's "iDRAC is not ready".
BUSY_MESSAGES = (
    "ResourceNotReadyRetry",
    "SessionLimitExceeded",
    "CreateLimitReachedForResource",
    "ServiceTemporarilyUnavailable",
    "SWC0700",
)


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


class ControlError(MetalpoolError):
    """A server did not do as it was asked. With `changed`, something was sent that it may have acted on."""

    def __init__(self, kind: Kind, message: str, *, changed: bool = False) -> None:
        super().__init__(message)
        self.kind: Kind = kind
        self.changed = changed

    @property
    def may_pass(self) -> bool:
        """A BMC that restarts looks like any of these."""
        return self.kind in ("unreachable", "timeout", "proxy", "jump_host", "busy", "protocol")


class ResourceError(Exception):
    """One resource is unreadable. The facts that rest on it are unknown, and the reading goes on."""

    def __init__(self, path: str, reason: str, *, status: int | None = None, code: str = "") -> None:
        """`code` is the name of the BMC's own message."""
        super().__init__(f"{path.partition('?')[0][:200]} {reason}")
        self.status = status
        self.code = code

    @property
    def busy(self) -> bool:
        """The BMC says "ask again later"."""
        return self.status in (429, 503) or self.code in BUSY_MESSAGES

    @property
    def is_stumble(self) -> bool:
        """The BMC failed without saying why. It may be starting, or this resource may be broken for good."""
        return self.status in (500, 502, 504)

    @property
    def is_not_offered(self) -> bool:
        """This firmware, or its licence, lacks the resource."""
        return self.status in NOT_IMPLEMENTED or "licen" in self.code.lower()


class HollowError(ResourceError):
    """The reply says what kind of resource it is, and nothing else."""

    @property
    def is_not_offered(self) -> bool:
        return True


def setting(option: str) -> str:
    """Names an option for users of the modules and of an inventory alike."""
    return f"{option} (bmc_{option} in an inventory)"
