import pytest

from plugins.module_utils._bmc.fleet import read_servers
from plugins.module_utils._bmc.settings import parse_server
from tests.lab.bmc import build_server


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
