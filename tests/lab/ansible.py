"""Runs ansible-playbook as a user would, and reads back what it did."""

import re
import subprocess
from dataclasses import dataclass

from tests.lab.processes import die_with_parent


@dataclass(frozen=True)
class Run:
    code: int
    output: str

    @property
    def changed(self):
        return any(int(count) for count in re.findall(r"\bchanged=(\d+)", self.output))

    def says(self, *phrases):
        """Whether every phrase is in the output, however Ansible wrapped its lines."""
        flat = " ".join(self.output.split())
        return all(" ".join(phrase.split()) in flat for phrase in phrases)

    def __repr__(self):
        return f"exit {self.code}\n{self.output}"


def start_playbook(environment, *arguments):
    return subprocess.Popen(
        ["ansible-playbook", *map(str, arguments)],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=die_with_parent,
    )


def finish(process):
    with process:
        try:
            output = process.communicate(timeout=300)[0]
        finally:
            process.kill()
    return Run(process.returncode, output)


def run_playbook(environment, *arguments):
    return finish(start_playbook(environment, *arguments))
