import os
import subprocess

import pytest

from tests.lab import binaries
from tests.lab.ansible import Run


@pytest.fixture
def three(fleet):
    for name in ("first", "second", "third"):
        fleet.add_server(name)
    return fleet


@pytest.fixture(params=["pinned", "newest"])
def on_each_release(request, fleet):
    if request.param == "newest":
        fleet.environment["PATH"] = f"{binaries.newest_ansible()}{os.pathsep}{fleet.environment['PATH']}"


@pytest.fixture
def paste(fleet):
    """Hands a suggested command to a shell, as it stands."""

    def paste(command, **variables):
        done = subprocess.run(
            command,
            shell=True,
            env=fleet.environment | variables,
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return Run(done.returncode, done.stdout).check_failure()

    return paste
