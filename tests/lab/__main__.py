"""Starts the lab, runs one command in it, and stops it: python -m tests.lab MACHINES.yml -- COMMAND ..."""

import argparse
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import yaml

from tests.lab import binaries
from tests.lab.cluster import running_cluster
from tests.lab.fleet import running_fleet
from tests.lab.machines import add_machine
from tests.lab.processes import die_with_parent
from tests.lab.remote import serving


@contextmanager
def running_lab(machines, version=binaries.CURRENT):
    """Yields the fleet that the file `machines` describes, with the `lab` command on its PATH."""
    description = yaml.safe_load(machines.read_text())
    with (
        tempfile.TemporaryDirectory(prefix="metalpool-lab-") as scratch,
        running_cluster(Path(scratch) / "cluster", version) as cluster,
        running_fleet(cluster, Path(scratch)) as fleet,
        serving(fleet),
    ):
        fleet.vars |= description.get("vars", {})
        for name, machine in description["machines"].items():
            add_machine(fleet, name, machine or {})
        fleet.environment["ANSIBLE_INVENTORY"] = str(fleet.write_inventory())
        yield fleet


def run_in(fleet, command):
    with subprocess.Popen(command, env=fleet.environment, preexec_fn=die_with_parent) as process:
        # The terminal gives Ctrl-C to the command too. A shell carries on after it, and anything else ends.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            return process.wait()
        finally:
            process.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machines", type=Path, help="the machines and the inventory's variables")
    parser.add_argument("--kubernetes", default=binaries.CURRENT, choices=(binaries.CURRENT, *binaries.OLDER))
    parser.add_argument("command", nargs="+")
    arguments = parser.parse_args()
    for signum in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(signum, lambda signum, frame: sys.exit(128 + signum))
    with running_lab(arguments.machines, arguments.kubernetes) as fleet:
        return run_in(fleet, arguments.command)


if __name__ == "__main__":
    sys.exit(main())
