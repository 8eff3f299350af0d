"""What a simulated BMC sends back."""

import json
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)


def json_reply(resource, status=200, headers=None):
    return Reply(status, json.dumps(resource).encode(), headers or {})


def error_reply(status, message_id, registry="Base.1.4"):
    details = [{"MessageId": f"{registry}.{message_id}"}]
    return json_reply({"error": {"code": "Base.1.4.GeneralError", "@Message.ExtendedInfo": details}}, status)


class RefusalError(Exception):
    """Takes the arguments of `error_reply`."""
