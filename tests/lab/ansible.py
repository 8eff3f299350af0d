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

    @property
    def recap(self):
        """The counts of each host, by its name up to the first dot."""
        lines = re.findall(r"^([^\s.]+)\S* +: (ok=.*)", self.output, re.MULTILINE)
        return {host: {key: int(count) for key, count in re.findall(r"(\w+)=(\d+)", rest)} for host, rest in lines}

    @property
    def failed(self):
        return " ".join(host for host, counts in self.recap.items() if counts["failed"])

    @property
    def next_commands(self):
        return re.findall(r"^  ((?:ansible-\w+|In AWX,) .*)", self.output, re.MULTILINE)

    def check_failure(self):
        """Holds a failed run of one of the collection's playbooks to the rules for every failure."""
        before, fatal, _ = self.output.partition("\nfatal: ")
        if fatal:
            assert before.splitlines()[-1].strip() in self.next_commands, f"no next command: {self}"
            assert not re.search(r"^(fatal: .*\\n|\[ERROR\]|Origin: )", self.output, re.MULTILINE), (
                f"not plain text: {self}"
            )
        return self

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
