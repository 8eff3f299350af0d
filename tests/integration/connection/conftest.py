import pytest

from tests.integration.connection.servers import two_servers


@pytest.fixture(scope="package")
def servers(tmp_path_factory):
    with two_servers(tmp_path_factory.mktemp("servers")) as running:
        yield running
