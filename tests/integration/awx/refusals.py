"""Requests that AWX 24.6.1 refuses once it is set up, each with the status that its own API server gave."""

import requests

_QUESTION = {"variable": "a", "question_name": "A", "type": "text", "required": False}
_FIELDS = {"fields": [{"id": "user", "label": "User", "type": "string"}]}


def _survey(*questions):
    return {"name": "", "description": "", "spec": questions}


def _credential_type(**environment):
    return {"name": "other", "kind": "cloud", "inputs": _FIELDS, "injectors": {"env": environment}}


def answered_otherwise(url, token):
    """The requests that got another status. It expects the credentials `manager` and `reader`, and one for the BMCs."""
    session = requests.Session()
    session.trust_env = False
    session.headers["Authorization"] = f"Bearer {token}"

    def find(kind, **query):
        return session.get(f"{url}/api/v2/{kind}/", params=query).json()["results"][0]

    plan, approve, apply = (
        find("workflow_job_template_nodes", identifier=name) for name in ("plan", "approve", "apply")
    )
    approval = approve["related"]["unified_job_template"]
    nodes = find("job_templates", name="metalpool nodes")["url"]
    cases = [
        (404, "GET", f"{approval}success_nodes/", None),
        (404, "GET", "/api/v2/workflow_approval_templates/", None),
        (404, "GET", "/api/v2/job_templates/99999/", None),
        (404, "GET", f"{nodes}success_nodes/", None),
        (405, "POST", "/api/v2/unified_job_templates/", {}),
        (400, "PATCH", nodes, {"playbook": "awx/playbooks/missing.yml"}),
        (400, "POST", f"{nodes}credentials/", {"id": find("credentials", name="reader")["id"]}),
        (400, "POST", f"{apply['url']}success_nodes/", {"id": plan["id"]}),
        (400, "POST", f"{nodes}survey_spec/", _survey()),
        (400, "POST", f"{nodes}survey_spec/", {"spec": [_QUESTION]}),
        (400, "POST", f"{nodes}survey_spec/", _survey(_QUESTION, _QUESTION)),
        (400, "POST", f"{nodes}survey_spec/", _survey(_QUESTION | {"required": "no"})),
        (400, "POST", f"{nodes}survey_spec/", _survey(_QUESTION | {"type": "boolean"})),
        (400, "POST", f"{nodes}survey_spec/", _survey(_QUESTION | {"type": "multiplechoice"})),
        (400, "POST", "/api/v2/credential_types/", _credential_type(ANSIBLE_USER="{{ user }}")),
        (400, "POST", "/api/v2/credential_types/", _credential_type(BMC_USER="{{ other }}")),
        (403, "PATCH", find("credential_types", name="metalpool BMC")["url"], {"inputs": _FIELDS, "injectors": {}}),
    ]
    answers = ((case, session.request(case[1], url + case[2], json=case[3]).status_code) for case in cases)
    return [(case, status) for case, status in answers if status != case[0]]
