"""What one simulated BMC answers. It knows nothing of sockets."""

import base64
import json
import secrets
import threading
from dataclasses import dataclass, field

from . import ribcl
from .parts import PARTS, with_failures
from .trees import key_of, look_up, system_of

OPEN_PATHS = ("/redfish/v1", "/rest/v1")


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


class Service:
    """Sessions, resources and counters.

    `log` holds (method, target) of every request. `sessions` holds the open sessions; `logins` and `refusals`
    count the accepted and the refused passwords. `expand` and `page_size` change how collections are served.
    Every session ends once the count of requests reaches a number in `sessions_end_at`.
    """

    def __init__(self, tree, username, password):
        self.tree = tree
        self.username = username
        self.password = password
        self.expand = True
        self.page_size = None
        self.sessions_end_at = set()
        self.log = []
        self.sessions = {}
        self.logins = 0
        self.refusals = 0
        self._failures = {}
        self._lock = threading.Lock()

    @property
    def uuid(self):
        return (system_of(self.tree).get("UUID") or "").lower() or None

    @property
    def requests(self):
        return len(self.log)

    def fail(self, part, health="Critical"):
        if part not in PARTS:
            raise ValueError(f"unknown part {part!r}; choose from {', '.join(PARTS)}")
        self._failures = {**self._failures, part: health}

    def repair(self, part):
        self._failures = {name: health for name, health in self._failures.items() if name != part}

    def answer(self, method, target, headers, body, *, refuse_login=False):
        path = key_of(target.partition("?")[0])
        if self.requests - 1 in self.sessions_end_at:
            self.sessions.clear()
        tree = with_failures(self.tree, self._failures) if self._failures else self.tree
        if method == "POST" and path.endswith("/sessions"):
            return self._log_in(path, json.loads(body), refuse_login)
        if method == "POST" and path == "/ribcl" and path in tree:
            return self._run_script(tree[path], body)
        if path not in OPEN_PATHS and not self._is_authorized(headers):
            return error_reply(401, "NoValidSession")
        if method == "DELETE" and self.sessions.get(headers.get("X-Auth-Token")) == path:
            del self.sessions[headers["X-Auth-Token"]]
            return Reply(204)
        if method != "GET":
            return error_reply(405, "OperationNotAllowed")
        resource = look_up(tree, target, expand=self.expand, page_size=self.page_size)
        return error_reply(404, "ResourceMissingAtURI") if resource is None else json_reply(resource)

    def _accepts(self, username, password):
        accepted = (username, password) == (self.username, self.password)
        with self._lock:
            self.refusals += not accepted
        return accepted

    def _is_authorized(self, headers):
        if basic := headers.get("Authorization"):
            return self._accepts(*base64.b64decode(basic.split()[1]).decode().split(":", 1))
        return headers.get("X-Auth-Token") in self.sessions

    def _log_in(self, path, credentials, refuse):
        if not self._accepts(credentials.get("UserName"), None if refuse else credentials.get("Password")):
            return error_reply(401, "UnauthorizedLoginAttempt")
        token = f"token-{secrets.token_hex(12)}"
        with self._lock:
            self.logins += 1
            location = self.sessions[token] = f"{path}/{self.logins}"
        return json_reply({"@odata.id": location}, 201, {"X-Auth-Token": token, "Location": location})

    def _run_script(self, health, body):
        username, password, mode, command = ribcl.parse_request(body)
        if not self._accepts(username, password):
            return Reply(200, ribcl.render_reply({}, "0x005F", "Login failed."))
        if (mode, command) != ("read", "GET_EMBEDDED_HEALTH"):
            return Reply(200, ribcl.render_reply({}, "0x0001", "Feature not supported"))
        return Reply(200, ribcl.render_reply(health))
