"""Times a command, and words a comparison."""

import resource
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import psutil
import yaml

from tests.lab.cluster import running_cluster
from tests.lab.fleet import running_fleet
from tests.lab.processes import die_with_parent

OPEN_FILES = 1024
RUNS = 3


class Row(NamedTuple):
    work: str
    ours: str
    peer: str = ""
    ratio: str = ""
    target: str = ""


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    mib: float = 0
    cpu: float = 0

    def __str__(self):
        return f"{self.seconds:.1f} s"


def medians(once):
    """`once` returns several figures, which it has taken side by side. Each is the median of its RUNS."""
    return [statistics.median_low(figures) for figures in zip(*(once() for _ in range(RUNS)), strict=True)]


def target(text, met):
    return f"{text}: {'met' if met else 'MISSED'}"


def beside(work, ours, name, peer, at_least=None):
    ratio = peer.seconds / ours.seconds
    goal = "" if at_least is None else target(f"{at_least}x", ratio >= at_least)
    return Row(work, str(ours), f"{name} {peer}", f"{ratio:.{2 if ratio < 2 else 1}f}x as fast", goal)


@contextmanager
def empty_fleet():
    with (
        tempfile.TemporaryDirectory(prefix="metalpool-bench-") as scratch,
        running_cluster(Path(scratch) / "cluster") as cluster,
        running_fleet(cluster, Path(scratch)) as fleet,
    ):
        Path(fleet.environment["ANSIBLE_CONFIG"]).write_text("")  # Ansible is measured as it comes.
        yield fleet


def timed(fleet, title, *command, weigh=False):
    """With `weigh`, it also samples the memory of the whole process tree, which costs a little time."""

    def limit():
        die_with_parent()
        resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))

    print(f"{title}: ", end="", flush=True)
    with tempfile.TemporaryFile("w+") as log:
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        started, used, peak = time.monotonic(), _childrens_cpu(), 0
        with psutil.Popen(list(map(str, command)), env=fleet.environment, preexec_fn=limit, **streams) as process:
            while weigh and process.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, sum(each.memory_full_info().pss for each in (process, *process.children(True))))
                time.sleep(0.25)
        cost = Cost(time.monotonic() - started, peak / 2**20, _childrens_cpu() - used)
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"it failed:\n{log.read()[-3000:]}")
    print(cost, flush=True)
    return cost


def _childrens_cpu():
    """Only of those that have ended, and so not the control plane's."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def ours(fleet, title, *arguments, playbook="nodes", weigh=False):
    command = ("ansible-playbook", "-i", fleet.write_inventory(), f"metalpool.k8s.{playbook}", *arguments)
    return timed(fleet, title, *command, weigh=weigh)


def peer(fleet, title, task, *arguments, hosts="localhost"):
    """A playbook of one task or none, set up as favourably as a careful user would."""
    local = {"ansible_connection": "local", "ansible_python_interpreter": "{{ ansible_playbook_python }}"}
    tasks = [task] if task else []
    play = {"hosts": hosts, "gather_facts": False, "vars": local | {"ansible_pipelining": True}, "tasks": tasks}
    (path := fleet.directory / "peer.yml").write_text(yaml.safe_dump([play]))
    inventory = "localhost," if hosts == "localhost" else fleet.write_inventory()
    return timed(fleet, title, "ansible-playbook", "-i", inventory, path, *arguments)


def expect_label(fleet, key, value, count):
    """A fast run that did not do the work is no result."""
    found = len(fleet.cluster.api.list("nodes", labelSelector=f"{key}={value}"))
    if found != count:
        raise SystemExit(f"{found} Nodes have {key}={value}, and {count} should")
