"""The lab's own promises."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.lab.binaries import ROOT
from tests.lab.processes import wait_for


def programs_under(directory):
    def command_line(process):
        try:
            return (process / "cmdline").read_text()
        except OSError:
            return ""

    return [line for line in map(command_line, Path("/proc").glob("[0-9]*")) if f"{directory}/metalpool-lab-" in line]


@pytest.mark.parametrize("signum", [signal.SIGINT, signal.SIGKILL])
def test_it_ignores_the_users_cluster_and_stops_all_that_it_started(short_tmp, signum):
    foreign = {"KUBECONFIG": "/missing", "K8S_AUTH_HOST": "https://127.0.0.1:1", "TMPDIR": str(short_tmp)}
    script = 'echo "$K8S_AUTH_HOST$(kubectl get node vm1 -o name)"; exec sleep 600'
    command = [sys.executable, "-m", "tests.lab", "tests/lab/demo.yml", "--", "sh", "-c", script]
    with subprocess.Popen(command, cwd=ROOT, env=os.environ | foreign, stdout=subprocess.PIPE, text=True) as lab:
        try:
            assert lab.stdout.readline() == "node/vm1\n"
            assert len(programs_under(short_tmp)) >= 4
        finally:
            lab.send_signal(signum)
    wait_for(lambda: not programs_under(short_tmp), "the lab's programs to end", timeout=20)
    assert signum == signal.SIGKILL or not list(short_tmp.glob("metalpool-lab-*"))


def test_the_demo_shows_what_it_claims():
    demo = subprocess.run([sys.executable, "-m", "tests.lab.demo"], cwd=ROOT, capture_output=True, text=True)
    assert demo.returncode == 0, demo.stdout + demo.stderr
    assert "Z data1 went from health OK to Degraded: fans Critical" in demo.stdout
