import json
import os
import sys
from pathlib import Path

import pytest

from plugins.module_utils._bmc.control.remote import RemoteControl
from plugins.module_utils._bmc.fleet import read_servers
from plugins.module_utils._bmc.settings import parse_server
from tests.lab.ansible import start_playbook
from tests.lab.binaries import ROOT
from tests.lab.bmc import build_server
from tests.lab.bmc.accounts import ADMIN, ADMIN_PASSWORD


@pytest.fixture
def bmc(farm):
    return farm.add(build_server("worker1"))


@pytest.fixture
def options_for(farm):
    """The options that reach a simulated BMC."""
    return lambda bmc: {
        "address": bmc.address,
        "username": bmc.username,
        "password": bmc.password,
        "ca_path": farm.ca_path,
    }


@pytest.fixture
def server_for(options_for):
    return lambda bmc, **options: parse_server(bmc.address, options_for(bmc) | options, {})


@pytest.fixture
def read(server_for):
    """Reads one BMC, and returns its facts or its error."""

    def read(bmc, **options):
        readings = read_servers([server_for(bmc, **options)])
        return (readings.servers | readings.errors)[bmc.address]

    return read


@pytest.fixture
def control_for(server_for):
    """The remote control of a simulated BMC, logged in as its administrator."""

    def control_for(bmc, uuid=None, patience=20, check_mode=False, **options):
        server = server_for(bmc, **{"username": ADMIN, "password": ADMIN_PASSWORD, **options})
        return RemoteControl(server, uuid, patience=patience, check_mode=check_mode)

    return control_for


@pytest.fixture
def start(tmp_path):
    """Starts a play, by default on localhost. Its last task saves `result` and the host's facts for `saved`."""

    def start(tasks, *arguments, hosts="localhost", **variables):
        save = {"content": "{{ {'result': result, 'facts': ansible_facts} | to_json }}", "dest": f"{tmp_path}/saved"}
        play = {
            "hosts": hosts,
            "gather_facts": False,
            "tasks": [*tasks, {"ansible.builtin.copy": save, "check_mode": False, "delegate_to": "localhost"}],
        }
        (tmp_path / "play.yml").write_text(json.dumps([play]))
        (tmp_path / "ansible.cfg").write_text("")
        environment = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "HOME": str(tmp_path),
            "LC_ALL": "C.UTF-8",
            "ANSIBLE_CONFIG": str(tmp_path / "ansible.cfg"),
            "ANSIBLE_COLLECTIONS_PATH": str(ROOT / ".cache" / "collections"),
        }
        return start_playbook(environment | variables, tmp_path / "play.yml", *arguments)

    return start


@pytest.fixture
def saved(tmp_path):
    return lambda: json.loads((tmp_path / "saved").read_text())
