"""`make bench`. Each part that needs a cluster gets its own."""

import argparse
import os
import platform
import resource

from plugins.module_utils._common.text import table
from tests.bench import charts, drain, hardware, labels, roll, scale, variables, watch
from tests.lab.__main__ import stop_on_signals

PARTS = {
    "hardware": hardware,
    "labels": labels,
    "variables": variables,
    "scale": scale,
    "drain": drain,
    "roll": roll,
    "charts": charts,
    "watch": watch,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parts = parser.parse_args().parts or PARTS
    if not set(parts) <= set(PARTS):
        parser.error(f"choose from {', '.join(PARTS)}")
    stop_on_signals()
    # Each simulated BMC is a socket in this process. What is measured gets the usual limit back.
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    rows = [row for part in parts for row in PARTS[part].measure()]
    print(f"\n{len(os.sched_getaffinity(0))} cores, {platform.machine()}, Python {platform.python_version()}")
    print(*table(("WORK", "OURS", "PEER", "RATIO", "TARGET"), map(tuple, rows)), sep="\n")


if __name__ == "__main__":
    main()
