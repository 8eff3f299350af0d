"""Starts the lab, runs one command in it, and stops it: python -m tests.lab MACHINES.yml -- COMMAND ..."""

import argparse
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path

import yaml

from tests.lab import binaries
from tests.lab.accounts import act_as
from tests.lab.charts.sources import serving_charts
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
        serving_charts(description["charts"], Path(scratch)) if "charts" in description else nullcontext() as charts,
    ):
        fleet.vars |= {"lab_charts": charts} if charts else {}
        fleet.vars |= description.get("vars", {})
        for name, machine in description["machines"].items():
            add_machine(fleet, name, machine or {})
        if "account" in description:
            act_as(fleet, description["account"])
        fleet.environment["ANSIBLE_INVENTORY"] = str(fleet.write_inventory())
        yield fleet


def run_in(fleet, command):
    with subprocess.Popen(command, env=fleet.environment, preexec_fn=die_with_parent) as process:
        # Ctrl-C is for the command: a shell carries on after it, and anything else ends, and the lab with it.
        signal.signal(signal.SIGINT, lambda signum, frame: process.send_signal(signum))
        try:
            return process.wait()
        finally:
            process.kill()


def stop_on_signals():
    for signum in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(signum, lambda signum, frame: sys.exit(128 + signum))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machines", type=Path, help="the machines and the inventory's variables")
    parser.add_argument("--kubernetes", default=binaries.CURRENT, choices=(binaries.CURRENT, *binaries.OLDER))
    parser.add_argument("command", nargs="+")
    arguments = parser.parse_args()
    stop_on_signals()
    with running_lab(arguments.machines, arguments.kubernetes) as fleet:
        return run_in(fleet, arguments.command)


if __name__ == "__main__":
    sys.exit(main())
