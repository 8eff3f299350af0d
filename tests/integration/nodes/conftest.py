import pytest

from tests.lab.fleet import running_fleet


@pytest.fixture
def fleet(cluster, tmp_path):
    with running_fleet(cluster, tmp_path) as running:
        yield running
