"""The part of AWX 24.6.1's API that the set-up uses. It has no other route, and refuses what AWX was seen to refuse."""

import http.server
import itertools
import json
import re
import threading
from collections import defaultdict
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlsplit

from tests.unit.awx.definitions import AWX

_ROOT = "/api/v2/"
_STEPS = "workflow_job_template_nodes"
_KINDS = (
    "credential_types",
    "credentials",
    "execution_environments",
    "inventories",
    "job_templates",
    "organizations",
    "projects",
    "schedules",
    "workflow_job_templates",
    _STEPS,
)
_ROUTES = {
    **{f"{kind}/": ("GET", "POST") for kind in _KINDS},
    **{f"{kind}/N/": ("GET", "PATCH") for kind in (*_KINDS, "workflow_approval_templates")},
    "unified_job_templates/": ("GET",),
    "project_updates/N/": ("GET",),
    "projects/N/update/": ("POST",),
    "job_templates/N/credentials/": ("GET", "POST"),
    "job_templates/N/survey_spec/": ("GET", "POST"),
    "workflow_job_templates/N/survey_spec/": ("GET", "POST"),
    f"{_STEPS}/N/success_nodes/": ("GET", "POST"),
    f"{_STEPS}/N/create_approval_template/": ("POST",),
}
_QUESTION = {"type": str, "question_name": str, "variable": str, "required": bool}
_QUESTION_TYPES = ("text", "textarea", "password", "multiplechoice", "multiselect", "integer", "float")
_FINISHED_UPDATE = {"status": "successful", "finished": True, "failed": False, "elapsed": 0, "started": ""}


class RefusedError(Exception):
    """Its arguments are the status and the reply."""


def _require(condition, message, status=400, key="error"):
    if not condition:
        raise RefusedError(status, {key: message})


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
            created |= {"scm_revision": "", "summary_fields": {}, "playbook_files": []}
        if kind == "job_templates":
            self.objects["unified_job_templates"][number] = created
        return created

    def named(self, kind, field="name"):
        return {each[field]: each for each in self.objects[kind].values()}

    def name_of(self, number):
        found = next(objects[number] for objects in self.objects.values() if number in objects)
        return found.get("name") or found["identifier"]

    def answer(self, method, path, query, body):
        path = path.removeprefix(_ROOT)
        methods = _ROUTES.get(re.sub(r"/\d+/", "/N/", path))
        _require(methods, "The requested resource could not be found.", 404, "detail")
        _require(method in methods, f'Method "{method}" not allowed.', 405, "detail")
        kind, *rest = path.strip("/").split("/")
        if not rest and method == "POST":
            self._validate(kind, {}, body)
            return 201, self.add(kind, **body)
        if not rest:
            objects = self.objects[kind].values()
            return _page([each for each in objects if all(str(each.get(key)) == value for key, value in query)])
        target = self.objects[kind].get(int(rest[0]))
        _require(target, "Not found.", 404, "detail")
        if len(rest) == 2:
            return self._related(method, target, rest[1], body)
        self._validate(kind, target, target | body)
        target.update(body)
        return 200, target

    def _validate(self, kind, old, new):
        if kind == "job_templates":
            playbooks = self.objects["projects"][new["project"]]["playbook_files"]
            _require(new["playbook"] in playbooks, ["Playbook not found for project."], key="playbook")
        if kind == "credential_types":
            is_used = old and old["id"] in [each["credential_type"] for each in self.objects["credentials"].values()]
            in_use = "Modifications to inputs are not allowed for credential types that are in use"
            _require(not is_used or new["inputs"] == old["inputs"], in_use, 403, "detail")
            _validate_injectors(new)

    def _related(self, method, target, name, body):
        if name == "update":
            playbooks = [str(path.relative_to(AWX.parent)) for path in AWX.glob("playbooks/*.yml")]
            target |= {"scm_revision": "1", "playbook_files": playbooks}
            return 202, self.add("project_updates", scm_revision="1", **_FINISHED_UPDATE)
        if name == "create_approval_template":
            approval = self.add("workflow_approval_templates", **body)
            target["unified_job_template"], target["related"]["unified_job_template"] = approval["id"], approval["url"]
            return 201, approval
        if name == "survey_spec":
            if method == "POST":
                _validate_survey(body)
                target[name] = body
            return 200, target.get(name, {})
        linked = target.setdefault(name, [])
        if method == "GET":
            return _page([{"id": number} for number in linked])
        if body.get("disassociate"):
            linked.remove(body["id"])
            return 204, None
        if name == "credentials":
            *taken, added = (self.objects[name][number]["credential_type"] for number in (*linked, body["id"]))
            _require(added not in taken, "Cannot assign multiple credentials of one type.")
        else:
            _require(not self._leads_to(body["id"], target["id"]), "Cycle detected.", key="Error")
        linked.append(body["id"])
        return 204, None

    def _leads_to(self, step, goal):
        following = self.objects[_STEPS][step].get("success_nodes", ())
        return step == goal or any(self._leads_to(each, goal) for each in following)


def _validate_injectors(credential_type):
    injectors = credential_type["injectors"]
    known = {"tower", *(field["id"] for field in credential_type["inputs"]["fields"])}
    used = set(re.findall(r"{{ *(\w+)", json.dumps(injectors)))
    _require(used <= known, ["An injector uses an undefined field."], key="injectors")
    reserved = [name for name in injectors.get("env", ()) if name.startswith("ANSIBLE_")]
    _require(not reserved, ["The variable may affect Ansible configuration."], key="injectors")


def _validate_survey(survey):
    _require({"name", "description"} <= survey.keys() and survey.get("spec"), "A field is missing, or spec is empty.")
    for question in survey["spec"]:
        for field, kind in _QUESTION.items():
            _require(isinstance(question.get(field), kind), f"'{field}' is missing, or of the wrong type.")
        _require(question["type"] in _QUESTION_TYPES, "That is not one of the allowed question types.")
        _require("choices" in question or not question["type"].startswith("multi"), "It must specify choices.")
    variables = [question["variable"] for question in survey["spec"]]
    _require(len(set(variables)) == len(variables), "A variable is duplicated.")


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
            try:
                status, reply = store.answer(self.command, url.path, parse_qsl(url.query), body)
            except RefusedError as refusal:
                status, reply = refusal.args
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
