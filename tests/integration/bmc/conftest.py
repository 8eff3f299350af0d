import pytest

from plugins.module_utils._bmc.control.remote import RemoteControl
from plugins.module_utils._bmc.fleet import read_servers
from plugins.module_utils._bmc.settings import parse_server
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
