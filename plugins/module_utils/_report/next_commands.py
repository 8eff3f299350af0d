"""The commands that the report suggests."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import expanduser

from .._common.commands import Invocation
from .baseline import BASELINE


@dataclass(frozen=True)
class NextCommands:
    """`kubeconfig` is the option of that name, and `context` the one that this run used."""

    invocation: Invocation
    kubeconfig: object = None
    context: str | None = None

    def apply(self, hosts: Sequence[str], playbook: str = "nodes", **variables: str) -> str:
        """The user's own playbook may set pools and rules that ours would lack, so then it only shows its plan."""
        is_foreign = self.invocation.awx_template is None and not self.invocation.can_narrow
        return self.invocation.command(playbook, limit=hosts, variables=variables, check=is_foreign)

    def read_again(self, hosts: Sequence[str]) -> str:
        """In check mode, or an inventory's report_html would be replaced by a page of these hosts alone."""
        baseline = {BASELINE: self.invocation.variables.get(BASELINE)}
        return self.invocation.command("report", limit=hosts, variables=baseline, check=True)

    def describe(self, node: str) -> str:
        # In AWX, the kubeconfig and its context end with the job.
        is_local = self.invocation.awx_template is None
        files = self.kubeconfig.split(":") if is_local and isinstance(self.kubeconfig, str) else []
        path = ":".join(map(expanduser, files))
        context = ["--context", self.context] if is_local and self.context else []
        command = ["kubectl", *context, "describe", "node", node]
        # As a variable, since the option may list several files, and --kubeconfig takes one.
        return shlex.join(["env", f"KUBECONFIG={path}", *command] if path else command)
