import json
import subprocess

import pytest

from tests.lab.ansible import Run
from tests.lab.binaries import ROOT


@pytest.fixture
def environment(environment):
    """The examples come with an ansible.cfg, which enables the plugin for HPE's files."""
    return environment | {"ANSIBLE_CONFIG": str(ROOT / "inventories/ansible.cfg")}


@pytest.fixture
def listing(environment):
    """What ansible-inventory --list prints, or the failed run."""

    def listing(*arguments, **variables):
        command = ["ansible-inventory", "--list", *map(str, arguments)]
        done = subprocess.run(
            command, env=environment | variables, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        if done.returncode:
            return Run(done.returncode, done.stdout + done.stderr)
        assert "WARNING" not in done.stderr, done.stderr
        # Ansible wraps the text that it will never template.
        return json.loads(done.stdout, object_hook=lambda found: found.get("__ansible_unsafe", found))

    return listing
