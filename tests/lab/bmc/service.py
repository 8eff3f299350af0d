"""What one simulated BMC answers. It knows nothing of sockets."""

import base64
import copy
import json
import secrets
import threading
import zlib

from . import ribcl
from .accounts import ACCOUNT_SERVICE, ADMIN, ADMIN_PASSWORD, Account, account_tree, session_resource
from .bios import Bios
from .firmware import Firmware
from .host import Host
from .layout import Layout
from .parts import PARTS, with_failures
from .replies import RefusalError, Reply, error_reply, json_reply
from .trees import key_of, look_up, system_of
from .writes import Write, is_lit, route

OPEN_PATHS = ("/redfish/v1", "/rest/v1")


class Service:
    """Sessions, resources and counters.

    `log` holds (method, target) of every request. `sessions` holds the open sessions; `logins` and `refusals`
    count the accepted and the refused passwords. `expand` and `page_size` change how collections are served.
    Every session ends once the count of requests reaches a number in `sessions_end_at`.

    The account in `username` only reads; `accounts` holds the others. `writes` lists each `Write`, refused or not,
    and `host`, `bios` and `firmware` are what they act on. With `needs_etag`, a PATCH must have If-Match.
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
        self.accounts = {ADMIN: Account(ADMIN_PASSWORD)}
        self.writes = []
        self.needs_etag = False
        self.host, self.bios, self.firmware = Host(self), Bios(self), Firmware(self)
        self.closed = threading.Event()
        self.lock = threading.RLock()
        self._users = {}
        self._own_tree = None
        self._failures = {}

    def layout(self, to_change=False):
        """Tests give one tree to several BMCs, so it is copied before the first change."""
        if to_change and self.tree is not self._own_tree:
            self.tree = self._own_tree = copy.deepcopy(self.tree)
        return Layout(self.tree)

    def later(self, seconds, call):
        def run():
            if not self.closed.wait(seconds):
                with self.lock:
                    call()

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        return thread

    def limit_admin(self, *privileges):
        """Leaves it only these of "power", "bios" and "config"."""
        self.accounts[ADMIN] = Account(ADMIN_PASSWORD, privileges)

    @property
    def done(self):
        """What each accepted write was."""
        return [write.what for write in self.writes if write.status < 400]

    @property
    def is_lit(self):
        return is_lit(self.layout())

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
        with self.lock:
            return self._answer(method, target, headers, body, refuse_login)

    def _answer(self, method, target, headers, body, refuse_login):
        path = key_of(target.partition("?")[0])
        if self.requests - 1 in self.sessions_end_at:
            self.sessions.clear()
        tree = with_failures(self.tree, self._failures) if self._failures else self.tree
        if method == "POST" and path.endswith("/sessions"):
            return self._log_in(path, json.loads(body), refuse_login)
        if method == "POST" and path == "/ribcl" and path in tree:
            return self._run_script(tree[path], body)
        username = None if path in OPEN_PATHS else self._user(headers)
        if path not in OPEN_PATHS and username is None:
            return error_reply(401, "NoValidSession")
        is_own_session = self.sessions.get(headers.get("X-Auth-Token")) == path
        if method == "DELETE" and is_own_session:
            del self.sessions[headers["X-Auth-Token"]]
            return Reply(204)
        if method != "GET":
            return self._write(method, path, headers, body, username)
        if is_own_session:
            return json_reply(session_resource(path, username, self._all_accounts()[username], self.layout()))
        if path.startswith(key_of(ACCOUNT_SERVICE)):
            tree = account_tree(self._all_accounts(), self.layout())
        resource = look_up(tree, target, expand=self.expand, page_size=self.page_size)
        if resource is None:
            return error_reply(404, "ResourceMissingAtURI")
        allow = "GET, HEAD, PATCH" if path.endswith("/settings") else "GET, HEAD"
        return json_reply(resource, headers={"Allow": allow, **({"ETag": _etag(resource)} if self.needs_etag else {})})

    def _write(self, method, path, headers, body, username):
        body = json.loads(body or "{}")
        found = route(self, method, path, body)
        if found is None:
            return error_reply(405, "OperationNotAllowed")
        what, privilege, act = found
        try:
            if not self._all_accounts()[username].may(privilege, self.layout()):
                raise RefusalError(403, "InsufficientPrivilege")
            if self.needs_etag and method == "PATCH" and headers.get("If-Match") != _etag(self.tree[path]):
                raise (
                    RefusalError(412, "PreconditionFailed")
                    if "If-Match" in headers
                    else RefusalError(428, "PreconditionRequired")
                )
            reply = act()
        except RefusalError as refusal:
            reply = error_reply(*refusal.args)
        self.writes.append(Write(what, body, username, reply.status))
        return reply

    def _all_accounts(self):
        return {**self.accounts, self.username: Account(self.password, ())}

    def _accepts(self, username, password):
        account = self._all_accounts().get(username)
        accepted = account is not None and account.password == password
        self.refusals += not accepted
        return accepted

    def _user(self, headers):
        if basic := headers.get("Authorization"):
            username, password = base64.b64decode(basic.split()[1]).decode().split(":", 1)
            return username if self._accepts(username, password) else None
        token = headers.get("X-Auth-Token")
        return self._users[token] if token in self.sessions else None

    def _log_in(self, path, credentials, refuse):
        if not self._accepts(credentials.get("UserName"), None if refuse else credentials.get("Password")):
            return error_reply(401, "UnauthorizedLoginAttempt")
        token = f"token-{secrets.token_hex(12)}"
        self.logins += 1
        location = self.sessions[token] = f"{path}/{self.logins}"
        self._users[token] = credentials["UserName"]
        return json_reply({"@odata.id": location}, 201, {"X-Auth-Token": token, "Location": location})

    def _run_script(self, health, body):
        username, password, mode, command = ribcl.parse_request(body)
        if not self._accepts(username, password):
            return Reply(200, ribcl.render_reply({}, "0x005F", "Login failed."))
        if (mode, command) != ("read", "GET_EMBEDDED_HEALTH"):
            return Reply(200, ribcl.render_reply({}, "0x0001", "Feature not supported"))
        return Reply(200, ribcl.render_reply(health))


def _etag(resource):
    return f'"{zlib.crc32(json.dumps(resource).encode()):x}"'
