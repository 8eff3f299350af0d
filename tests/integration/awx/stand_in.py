"""Stores what awx.awx's real modules send, and answers their look-ups. It has none of AWX's own validation."""

import http.server
import itertools
import json
import threading
from collections import defaultdict
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

_ROOT = "/api/v2/"


class Store:
    """An object's associations and survey are kept in it, under the names of their endpoints."""

    def __init__(self):
        self.objects = defaultdict(dict)
        self._ids = itertools.count(1)

    def add(self, kind, /, **fields):
        number = next(self._ids)
        url = f"{_ROOT}{kind}/{number}/"
        related = {name: f"{url}{name}/" for name in ("survey_spec", "update")}
        self.objects[kind][number] = created = {"id": number, "url": url, "related": related, **fields}
        created.setdefault("type", kind.removesuffix("s"))
        if kind == "projects":
            created |= {"scm_revision": "", "summary_fields": {}}
        if kind == "job_templates":
            self.objects["unified_job_templates"][number] = created
        return created

    def named(self, kind, field="name"):
        return {each[field]: each for each in self.objects[kind].values()}

    def name_of(self, number):
        found = next(objects[number] for objects in self.objects.values() if number in objects)
        return found.get("name") or found["identifier"]

    def answer(self, method, path, query, body):
        kind, *rest = path.removeprefix(_ROOT).strip("/").split("/")
        if not rest and method == "POST":
            return 201, self.add(kind, **body)
        if not rest:
            objects = self.objects[kind].values()
            return _page([each for each in objects if all(str(each.get(key)) == value for key, value in query)])
        target = self.objects[kind][int(rest[0])]
        if len(rest) == 1:
            target.update(body)
            return 200, target
        return self._related(method, target, rest[1], body)

    def _related(self, method, target, name, body):
        if name == "update":
            return 202, self.add("project_updates", finished=True, failed=False, **_FINISHED_UPDATE)
        if name == "create_approval_template":
            target["approval"] = self.add("workflow_approval_templates", **body)
            return 201, target["approval"]
        if name == "survey_spec":
            target[name] = body if method == "POST" else target.get(name, {})
            return 200, target[name]
        if method == "GET":
            return _page([{"id": number} for number in target.get(name, ())])
        target.setdefault(name, []).append(body["id"])
        return 204, None


_FINISHED_UPDATE = {"status": "successful", "scm_revision": "1", "elapsed": 0, "started": ""}


def _page(results):
    return 200, {"count": len(results), "next": None, "results": results}


@contextmanager
def running_stand_in():
    """Yields the store and its URL."""
    store = Store()

    class Handler(http.server.BaseHTTPRequestHandler):
        def respond(self):
            url = urlsplit(self.path)
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            status, reply = store.answer(self.command, url.path, parse_qsl(url.query), body)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(b"" if reply is None else json.dumps(reply).encode())

        def __getattr__(self, name):
            if name.startswith("do_"):
                return self.respond
            raise AttributeError(name)

        def log_message(self, *arguments):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield store, f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
