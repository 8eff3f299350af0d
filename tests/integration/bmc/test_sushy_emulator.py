"""bmc_power against a Redfish service that others wrote."""

import socket
import sys
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import bcrypt
import pytest
import trustme

from tests.lab.ansible import finish
from tests.lab.processes import daemon, free_ports, wait_for

UUID = str(uuid4())


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


@pytest.fixture
def emulator(tmp_path):
    """The options that reach it."""
    [port], authority, identity = free_ports(1), trustme.CA(), tmp_path / "identity.pem"
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(identity)
    (tmp_path / "users").write_bytes(b"operator:" + bcrypt.hashpw(b"emulated", bcrypt.gensalt(4)))
    settings = {
        "STATE_DIR": str(tmp_path / "state"),
        "AUTH_FILE": str(tmp_path / "users"),
        "FAKE_SYSTEMS": [{"uuid": UUID, "name": "fake", "power_state": "On", "nics": []}],
    }
    lines = [f"SUSHY_EMULATOR_{name} = {value!r}" for name, value in settings.items()]
    # It draws the delay of each change of power from 1 to 11 s.
    (tmp_path / "emulator.conf").write_text("\n".join([*lines, "import random", "random.randint = lambda *range: 2"]))
    command = [Path(sys.executable).with_name("sushy-emulator"), "--fake", "--config", tmp_path / "emulator.conf"]
    command += ["-i", "127.0.0.1", "-p", port, "--ssl-certificate", identity, "--ssl-key", identity]
    with daemon(command, tmp_path / "emulator.log") as process:
        wait_for(lambda: process.poll() is not None or listens(port), "sushy-emulator")
        assert process.poll() is None, (tmp_path / "emulator.log").read_text()
        login = {"admin_username": "operator", "admin_password": "emulated"}
        yield {"address": f"127.0.0.1:{port}", "ca_path": str(tmp_path / "ca.pem"), **login}


def test_its_server_is_rebooted_and_another_machines_is_not(emulator, start, saved, tmp_path):
    other = {"metalpool.k8s.bmc_power": emulator | {"state": "forced_off", "uuid": str(uuid4())}, "ignore_errors": True}
    own = {"metalpool.k8s.bmc_power": emulator | {"state": "rebooted", "locator": False, "uuid": UUID}}
    run = finish(start([other, own | {"register": "result"}]))
    assert (run.code, run.says("another machine's BMC")) == (0, True), run
    result = saved()["result"]
    assert (result["changed"], result["machine"]["power"], result["machine"]["locator"]) == (True, "On", False)
    log = (tmp_path / "emulator.log").read_text()
    assert (log.count("/Actions/ComputerSystem.Reset"), log.count("PATCH /redfish/v1/Systems/")) == (2, 1), log
