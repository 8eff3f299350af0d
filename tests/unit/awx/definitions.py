"""The data in awx/definitions."""

import yaml

from tests.lab.binaries import ROOT

AWX = ROOT / "awx"


class _Loader(yaml.SafeLoader):
    pass


_Loader.add_constructor("!unsafe", _Loader.construct_scalar)
_DATA = {
    name: value
    for path in (AWX / "definitions").glob("*.yml")
    for name, value in yaml.load(path.read_text(), _Loader).items()
}

CREDENTIAL_TYPES = {each["name"]: each for each in _DATA["awx_credential_types"]}
TEMPLATES = {each["name"]: each for each in _DATA["awx_job_templates"]}
WORKFLOW = _DATA["awx_workflow"]


def playbook_of(template):
    return f"awx/playbooks/{template.get('playbook', template['name'])}.yml"
