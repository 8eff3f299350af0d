"""Ways in which a BMC misbehaves."""

import json
from dataclasses import dataclass

from .replies import Reply, error_reply, json_reply

# These replace the reply.
REPLIES = {
    "html": Reply(200, b"<html><body>Please sign in</body></html>", {"Content-Type": "text/html"}),
    "broken-json": Reply(200, b'{"Members": [{"@odata.id": '),
    "deep-json": Reply(200, b'{"a":' * 200 + b"1" + b"}" * 200),
    "forbidden": error_reply(403, "LicenseKeyRequired"),
    "missing": error_reply(404, "ResourceMissingAtURI"),
    "bad-request": error_reply(400, "QueryNotSupported"),
    "not-ready": error_reply(400, "ResourceNotReadyRetry"),
    "busy": error_reply(503, "SessionLimitExceeded"),
    "stumble": error_reply(500, "InternalError"),
    "idrac-not-ready": error_reply(400, "SWC0700", "IDRAC.2.8"),
    "password-expired": error_reply(403, "PasswordChangeRequired"),
    "unauthorized": error_reply(401, "NoValidSession"),
    "odd-error": Reply(500, b'["not the standard shape"]'),
}
# These act on the connection, or on the true reply.
OTHERS = (
    "down",  # refuses connections
    "hang",  # never answers
    "drip",  # answers a byte at a time, headers included
    "reset",  # resets the connection
    "flood",  # sends a body without end
    "hang-up",  # closes after each reply, without saying so
    "refuse-login",
    "restart",  # does what was asked, and restarts before it answers
    "circle",  # each page of a collection names itself as the next
    "slash",  # redirects to add a trailing slash
    "redirect",  # redirects to the address in `to`
)


@dataclass
class Fault:
    """Hits the requests that contain `on` in "METHOD target", without regard to case, at most `times` times."""

    name: str
    on: str = ""
    times: float = float("inf")
    to: str | None = None
    struck: bool = False

    def __post_init__(self):
        if self.name not in (*REPLIES, *OTHERS):
            raise ValueError(f"unknown fault {self.name!r}; choose from {', '.join((*REPLIES, *OTHERS))}")

    def hits(self, method, target):
        if self.times <= 0 or self.on.lower() not in f"{method} {target}".lower():
            return False
        self.times -= 1
        self.struck = True
        return True

    def reply(self, target, true_reply):
        path, mark, query = target.partition("?")
        if self.name == "redirect":
            return Reply(307, headers={"Location": f"https://{self.to}{target}"})
        if self.name == "slash" and not path.endswith("/"):
            return Reply(308, headers={"Location": f"{path}/{mark}{query}"})
        if self.name == "circle":
            return _circle(true_reply(), path)
        return REPLIES.get(self.name) or true_reply()


def _circle(reply, path):
    resource = json.loads(reply.body) if reply.body.startswith(b"{") else {}
    if "Members" in resource:
        return json_reply({**resource, "Members@odata.nextLink": f"{path}?page=2"})
    if "Items" in resource:
        return json_reply({**resource, "links": {**resource["links"], "NextPage": {"page": 2}}})
    return reply
