"""The libraries whose private names we use: at both ends of what is supported, and with those names gone."""

import json
import os
import re
import subprocess
import sys
from importlib.metadata import version

import pytest
from proliantutils.ilo.ribcl import RIBCLOperations
from proliantutils.rest.v1 import RestConnectorBase
from sushy.connector import Connector

from plugins.module_utils._bmc.control.remote import RemoteControl
from plugins.module_utils._bmc.errors import ControlError
from plugins.module_utils._bmc.fleet import read_servers
from plugins.module_utils._bmc.settings import parse_server
from tests.lab import binaries
from tests.lab.bmc import build_server
from tests.lab.bmc.accounts import ADMIN, ADMIN_PASSWORD
from tests.lab.environment import python_path

READ = """
import json, sys
from importlib.metadata import version
from plugins.module_utils._bmc.fleet import read_servers
from plugins.module_utils._bmc.settings import parse_server

readings = read_servers([parse_server("ilo4", json.load(sys.stdin), {})])
assert not readings.errors, readings.errors
print(readings.servers["ilo4"]["health"]["status"], *(f"{name}=={version(name)}" for name in sys.argv[1:]))
"""
CHANGE = """
import json, sys
from plugins.module_utils._bmc.control.remote import RemoteControl
from plugins.module_utils._bmc.settings import parse_server

control = RemoteControl(parse_server("ilo4", json.load(sys.stdin), {}))
control.stage_bios(), control.shut_down(), control.wait_until_off(60), control.power_on(), control.force_off()
"""


@pytest.fixture
def ilo4(farm):
    return farm.add(build_server("old", generation=4), password='<pä"ss&>')


def options(bmc, **trust):
    return {"address": bmc.address, "username": bmc.username, "password": bmc.password, **trust}


def read(farm, *bmcs):
    return read_servers([parse_server(bmc.address, options(bmc, ca_path=farm.ca_path), {}) for bmc in bmcs])


def oldest(name):
    floor = re.search(rf"\b{name}>=([\d.]+)", (binaries.ROOT / "requirements.txt").read_text())[1]
    return f"{name}=={floor}{'.0' * (2 - floor.count('.'))}"


@pytest.mark.parametrize("release", [oldest, lambda name: f"{name}=={version(name)}"], ids=["oldest", "pinned"])
def test_an_ilo4_is_read_over_our_connection(release, farm):
    """Neither library can check a fingerprint, so only our connection gets past this certificate."""
    bmc = farm.add(build_server("old", generation=4), self_signed=True, password='<pä"ss&>')
    bmc.fail("disk")
    names = ["sushy", "proliantutils"]
    specs = [release(name) for name in names]
    done = subprocess.run(
        [sys.executable, "-c", READ, *names],
        input=json.dumps(options(bmc, fingerprint=bmc.fingerprint)),
        cwd=binaries.ROOT,
        env=os.environ | ({"PYTHONPATH": python_path(binaries.libraries(*specs))} if release is oldest else {}),
        capture_output=True,
        text=True,
    )
    assert done.stdout.split() == ["Degraded", *specs], done.stderr


def test_an_ilo4_is_changed_from_proliantutils_2_6_on_and_left_alone_before(farm):
    bmc = farm.add(build_server("old", generation=4, hardened=False), self_signed=True)

    def change(release):
        return subprocess.run(
            [sys.executable, "-c", CHANGE],
            input=json.dumps(options(bmc, fingerprint=bmc.fingerprint, username=ADMIN, password=ADMIN_PASSWORD)),
            cwd=binaries.ROOT,
            env=os.environ | {"PYTHONPATH": python_path(binaries.libraries(oldest("sushy"), release))},
            capture_output=True,
            text=True,
        ).stderr

    assert ("pip install proliantutils" in change(oldest("proliantutils")), bmc.writes) == (True, [])
    errors = change("proliantutils==2.6.0")
    assert bmc.done == ["bios", "secure-boot", "bios", "PushPowerButton", "On", "ForceOff"], errors


def test_the_cluster_is_reached_on_the_oldest_urllib3_and_kubernetes(fleet, cluster, tmp_path):
    its_own_needs = ("google-auth==2.27.0", "cachetools==5.3.2", "rsa==4.9")
    folder = binaries.libraries(oldest("urllib3"), oldest("kubernetes"), *its_own_needs)
    fleet.environment["PYTHONPATH"] = python_path(folder)
    fleet.add_server("w1")
    # Only a pod's requests make the collection import kubernetes.
    pod = {"kind": "Pod", "spec": {"containers": [{"name": "main", "resources": {"requests": {"cpu": "100m"}}}]}}
    tasks = [
        {"metalpool.k8s.placement_info": {"manifests": [pod]}, "register": "placed"},
        {"assert": {"that": "placed.placements[0].fits == ['w1']"}},
    ]
    plays = [{"import_playbook": "metalpool.k8s.nodes"}, {"hosts": "localhost", "gather_facts": False, "tasks": tasks}]
    (tmp_path / "play.json").write_text(json.dumps(plays))
    run = fleet.run(playbook=tmp_path / "play.json")
    assert (run.code, cluster.labels("w1").get("health")) == (0, "OK"), run


def test_a_sushy_without_its_session_is_refused_before_any_request(farm, ilo4, monkeypatch):
    original = Connector.__init__

    def renaming(self, *arguments):
        original(self, *arguments)
        self._http = vars(self).pop("_session")

    monkeypatch.setattr(Connector, "__init__", renaming)
    error = read(farm, ilo4).errors[ilo4.address]
    assert (error.kind, ilo4.log) == ("dependency", [])
    assert error.message.endswith(f"pip install sushy=={version('sushy')}")


@pytest.fixture
def own_requests(monkeypatch):
    """The proliantutils of a release that sends by another method. Lists where it then tried to connect."""
    attempts, send = [], RIBCLOperations._request_ilo

    def execute(self, *command):
        return self._parse_output(send(self, self._create_dynamic_xml(*command)))

    def refuse(self, request, **options):
        attempts.append(request.url)
        raise OSError

    monkeypatch.setattr(RIBCLOperations, "_execute_command", execute)
    monkeypatch.setattr("requests.adapters.HTTPAdapter.send", refuse)
    return attempts


def test_a_proliantutils_without_its_sender_costs_only_ilo4_and_sends_nothing(farm, ilo4, own_requests, monkeypatch):
    monkeypatch.delattr(RIBCLOperations, "_request_ilo")
    newer = farm.add(build_server("new"))
    readings = read(farm, ilo4, newer)
    assert list(readings.servers) == [newer.address]
    error = readings.errors[ilo4.address]
    assert (error.kind, own_requests, ilo4.logins) == ("dependency", [], 0)
    assert error.message.endswith(f"pip install proliantutils=={version('proliantutils')}")


def test_a_proliantutils_that_passes_its_sender_by_sends_nothing(farm, ilo4, own_requests):
    assert read(farm, ilo4).servers[ilo4.address]["health"]["status"] == "Unknown"
    assert own_requests == []


def test_a_proliantutils_without_its_rest_sender_changes_nothing(farm, ilo4, monkeypatch):
    monkeypatch.delattr(RestConnectorBase, "_rest_op")
    server = parse_server("old", options(ilo4, ca_path=farm.ca_path, username=ADMIN, password=ADMIN_PASSWORD), {})
    with pytest.raises(ControlError, match=f"pip install proliantutils=={version('proliantutils')}"):
        RemoteControl(server).shut_down()
    assert ilo4.writes == []
