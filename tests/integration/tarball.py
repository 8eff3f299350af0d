"""The collection as `ansible-galaxy` builds it."""

import shlex
import subprocess
import sys
from pathlib import Path

from tests.lab.binaries import ROOT


def run(command, cwd, environment=None):
    done = subprocess.run(command, shell=True, cwd=cwd, env=environment, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def build(directory):
    galaxy = Path(sys.executable).with_name("ansible-galaxy")
    run(shlex.join([str(galaxy), "collection", "build", "--output-path", str(directory)]), ROOT)
    return next(directory.glob("*.tar.gz"))
