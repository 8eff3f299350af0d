import pytest

from tests.lab.fleet import running_fleet
from tests.lab.jump_host import running_jump_host


@pytest.fixture
def fleet(cluster, tmp_path):
    with running_fleet(cluster, tmp_path) as fleet:
        yield fleet


@pytest.fixture
def jump_host(tmp_path):
    with running_jump_host(tmp_path / "sshd") as jump_host:
        yield jump_host
