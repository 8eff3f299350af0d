"""The collection as `ansible-galaxy` builds it."""

import subprocess
import sys
from pathlib import Path

from tests.lab.binaries import ROOT


def build(directory):
    command = [Path(sys.executable).with_name("ansible-galaxy"), "collection", "build", "--output-path", directory]
    done = subprocess.run(command, cwd=ROOT, input="", capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return next(directory.glob("*.tar.gz"))
