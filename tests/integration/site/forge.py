"""A stand-in for the few routes of GitHub and GitLab that the CI examples use, written after their API references."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN, MERGED, NUMBER = "only-for-the-lab", "c0ffee", 7
BOT, PERSON = {"id": 1, "login": "github-actions[bot]"}, {"id": 2, "login": "someone"}
_GITHUB, _GITLAB = "/repos/team/site", "/api/v4/projects/1"


class Forge:
    """It has one pull request, whose `comments` are the oldest first."""

    def __init__(self):
        self.comments, self.url = [], None

    def add(self, body, author=BOT):
        self.comments.append({"body": body, "user": author, "author": author})

    def get(self, path, query):
        size = min(int(query.get("per_page", [20])[0]), 100)
        start = size * (int(query.get("page", [1])[0]) - 1)
        if found := re.fullmatch(
            rf"{_GITHUB}/commits/(\w+)/pulls|{_GITLAB}/repository/commits/(\w+)/merge_requests", path
        ):
            merged = (
                {"number": NUMBER, "merged_at": "2026-01-01T00:00:00Z"}
                if found[1]
                else {"iid": NUMBER, "state": "merged"}
            )
            return [merged] if MERGED in found.groups() else []
        return {
            "/api/v4/user": BOT,
            f"{_GITHUB}/pulls/{NUMBER}": {"comments": len(self.comments)},
            f"{_GITHUB}/issues/{NUMBER}/comments": self.comments[start : start + size],
            f"{_GITLAB}/merge_requests/{NUMBER}/notes": self.comments[::-1][start : start + size],
        }.get(path)

    def post(self, path, content):
        if path == f"{_GITHUB}/issues/{NUMBER}/comments":
            body, longest = json.loads(content)["body"], 65_536
        elif path == f"{_GITLAB}/merge_requests/{NUMBER}/notes":
            body, longest = parse_qs(content).get("body", [""])[0], 1_000_000
        else:
            return 404
        if not 0 < len(body) <= longest:
            return 422
        self.add(body)
        return 201


@contextmanager
def serving_forge():
    forge = Forge()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            found = forge.get(url.path, parse_qs(url.query))
            self._answer(401 if not self._is_known() else 404 if found is None else 200, found)

        def do_POST(self):
            content = self.rfile.read(int(self.headers["Content-Length"])).decode()
            self._answer(forge.post(self.path, content) if self._is_known() else 401, {})

        def _is_known(self):
            if self.path.startswith("/api/v4/"):
                return self.headers["PRIVATE-TOKEN"] == TOKEN
            return self.headers["Authorization"] == f"Bearer {TOKEN}"

        def _answer(self, status, body):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        forge.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield forge
        finally:
            server.shutdown()
