import pytest

from tests.lab.jump_host import running_jump_host


@pytest.fixture
def jump_host(tmp_path):
    with running_jump_host(tmp_path / "sshd") as jump_host:
        yield jump_host
