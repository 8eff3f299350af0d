"""Follows the README and the getting-started page as a reader would, on the lab."""

import re
import subprocess

import pytest

from tests.docs.blocks import blocks
from tests.lab.ansible import finish
from tests.lab.binaries import ROOT
from tests.lab.charts.sources import package_charts
from tests.lab.charts.workshop import workshop
from tests.lab.processes import die_with_parent
from tests.lab.watcher import following

README, GETTING_STARTED = "README.md", "docs/getting-started.md"
FENCE = "hardware.metalpool/storage=critical:NoSchedule"
INSTALL = ("pip install ", "ansible-galaxy collection install ")
_VARYING = (
    (r"127\.0\.0\.1:\d+", "ADDRESS"),
    (r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "UUID"),
    (r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", "TIME"),
    (r"\b\d+s +v1\.[\d.]+ *", "AGE VERSION "),
    (r" +$", ""),
)


def commands(block):
    return [line.partition(" #")[0].strip() for line in block.text.splitlines()]


def shows(shown, printed):
    """Whether the lines were printed in a row, apart from the cuts that `...` marks."""
    for pattern, replacement in _VARYING:
        shown, printed = (re.sub(pattern, replacement, text, flags=re.MULTILINE) for text in (shown, printed))
    lines = (r"(?:.*\n)*?" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines())
    return re.search("^" + "".join(lines), printed, re.MULTILINE) is not None


class Reader:
    """Saves each YAML block, types each command, and compares each text block with what the last commands printed."""

    def __init__(self, fleet, folder):
        self.fleet, self.folder = fleet, folder
        self.exports, self.runs = [], []
        self.on_the_lab = {f"{name}-ilo.example.com": bmc.address for name, bmc in fleet.bmcs.items()} | {
            "/etc/pki/ilo-ca.pem": str(fleet.farm.ca_path),
            "BMC_PASSWORD=...": f"BMC_PASSWORD={fleet.vars['bmc_password']}",
            "oci://registry.example.com/charts": str(package_charts(fleet.directory / "charts")),
        }

    def follow(self, steps, code=0, while_watching=lambda watcher: None):
        assert steps
        for block in steps:
            if block.language == "yaml":
                (self.folder / block.file).parent.mkdir(parents=True, exist_ok=True)
                (self.folder / block.file).write_text(self._pointed_at_the_lab(block.text))
            elif block.language == "sh":
                self.runs = []
                for command in commands(block):
                    self.type(command, code, while_watching)
            else:
                printed = "".join(run.output for run in self.runs)
                assert shows(block.text, printed), f"{block} is not in:\n{printed}"

    def type(self, command, code=0, while_watching=None):
        command = self._pointed_at_the_lab(command)
        if command.startswith("export "):
            self.exports.append(command)
            return
        assert command.startswith(("ansible-playbook ", "kubectl ")), f"the lab cannot stand in for: {command}"
        process = subprocess.Popen(
            ["sh", "-c", "\n".join([*self.exports, f"exec {command}"])],
            cwd=self.folder,
            env=self.fleet.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            preexec_fn=die_with_parent,
        )
        if "metalpool.k8s.watch" in command:
            with following(process) as watcher:
                while_watching(watcher)
                run = watcher.stop()
        else:
            run = finish(process).check_failure()
        assert (run.code, "WARNING" in run.output) == (code, False), f"{command}: {run}"
        self.runs.append(run)

    def _pointed_at_the_lab(self, text):
        for example, real in self.on_the_lab.items():
            text = text.replace(example, real)
        # Only the inventory's hosts may keep their names, which nothing looks up.
        assert not re.search(r"example\.com|://", re.sub(r"(?m)^ +\w+\.example\.com:", "", text)), text
        return text


@pytest.fixture
def reader(fleet, cluster, client, tmp_path):
    for name in ("data1", "data2"):
        fleet.add_server(name, memory_gib=256, nvme=4)
    fleet.add_server("gpu1", generation=6, gpus=2)
    fleet.add_vm("vm1")
    (tmp_path / "empty").mkdir()
    with workshop(cluster, client, fleet.environment, read=None):  # It removes the chart's release afterwards.
        yield Reader(fleet, tmp_path / "empty")


def test_getting_started(reader, fleet, cluster):
    def a_disk_fails(watcher):
        fleet.bmcs["data2"].fail("disk")
        watcher.expect("data2 is fenced")

    install, *steps = blocks(GETTING_STARTED)
    assert commands(install) == [line for each in blocks(README) for line in commands(each) if line.startswith(INSTALL)]
    held = [each for each in steps if "guard has held" in each.heading]

    reader.follow(steps[: -len(held)], while_watching=a_disk_fails)
    assert {pod["spec"]["nodeName"] for pod in cluster.api.list("pods", "web")} == {"vm1"}
    assert FENCE in cluster.taints("data2")

    fleet.bmcs["data1"].fail("disk")
    reader.follow(held, code=2)
    assert FENCE not in cluster.taints("data1")
    reader.type(*reader.runs[-1].next_commands)
    assert FENCE in cluster.taints("data1")


def test_the_readme(reader, cluster):
    """Its steps to install are run by test_packaging.py, and its make targets are the project's own."""
    excerpt, make, install, *steps = blocks(README)
    assert any(excerpt.text in each.text for each in blocks(GETTING_STARTED))
    targets = re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert set(commands(make)) <= {f"make {target}" for target in targets}
    assert all(map(str.startswith, commands(install), INSTALL))
    assert len(commands(install)) == len(INSTALL)

    reader.follow(steps)

    assert cluster.labels("data1").items() >= {"health": "OK", "rack": "r12"}.items()
    assert reader.runs[-1].says("Watching 1 Node")


@pytest.mark.parametrize(
    ("shown", "verdict"),
    [("b\nc\n", True), ("a\n...\nd\n", True), ("a\nc\n", False), ("c\n...\na\n", False), ("b\nc c\n", False)],
)
def test_shown_output_may_leave_out_lines_only_where_it_says_so(shown, verdict):
    assert shows(shown, "a\nb\nc\nd\n") is verdict
