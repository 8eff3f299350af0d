"""The next command to run, spelt the way the user started this run."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from .text import printable

# The playbooks that run on the inventory's hosts. With a --limit, Ansible would skip the others.
_ON_HOSTS = ("harden", "maintenance_end", "maintenance_start", "nodes", "reboot", "report", "site", "trust", "watch")
_ON_LOCALHOST = ("control_plane", "explain", "flink", "node_sitter", "stackable")
_WORKFLOW, _WORKFLOW_STEPS = " plan, approve, apply", ("plan", "apply")
# Variables that ask one playbook for one thing, and mean nothing, or too much, in another command.
_FOR_ONE_RUN = re.compile(
    r"(report|explain|trust)_.*|nodes_(approve|apply_digest)|metalpool_(apply_digest|plan_.*|fail_on_changes)"
    r"|maintenance_(?!timeout$|settle$|max_nodes$).*"
)
# In place of a playbook: list the inventory's hosts.
INVENTORY = "ansible-inventory"
_WORD = re.compile(r"[\w@%+:,./*-]+", re.ASCII)


@dataclass(frozen=True)
class Withheld:
    """Stands for a value that may be a secret. The command takes it from the shell, which refuses to run without."""

    is_text: bool = True


@dataclass(frozen=True)
class Invocation:
    """How a run was started. `options` say where its input is: inventories, vaults and files of variables."""

    playbooks: tuple[str, ...] = ("metalpool.k8s.nodes",)
    options: tuple[str, ...] = ()
    variables: Mapping[str, object] = field(default_factory=dict)
    limit: str = ""
    tags: tuple[str, ...] = ()
    skip_tags: tuple[str, ...] = ()
    check: bool = False
    awx_template: str | None = None
    awx_workflow: str | None = None
    ssh_options: tuple[str, ...] = ()

    @property
    def can_narrow(self) -> bool:
        """Whether a --limit leaves out nothing but other hosts. The user's own playbook may have more left to do."""
        return self.awx_template is None and all(name.startswith("metalpool.k8s.") for name in self.playbooks)

    def command(
        self,
        playbook: str | None = None,
        *,
        limit: Iterable[str] | None = None,
        variables: Mapping[str, object] | None = None,
        check: bool | None = None,
    ) -> str:
        """This run again, or the collection's `playbook`, such as `nodes`, on the same input.

        `limit` replaces the run's own, and an empty one lifts it. A variable that is None is left out.
        In AWX, whose inventory file ends with the job, it says what to launch.
        """
        if playbook == INVENTORY:
            listing = shlex.join([INVENTORY, *self.options, "--graph"])
            return (
                printable(listing) if self.awx_template is None else "In AWX, open the inventory, and sync its sources"
            )
        again = playbook is None
        kept = {name: value for name, value in self.variables.items() if again or not _FOR_ONE_RUN.fullmatch(name)}
        given = {name: value for name, value in (kept | dict(variables or {})).items() if value is not None}
        hosts = "" if playbook in _ON_LOCALHOST else self.limit if limit is None else ",".join(limit)
        check = self.check and again if check is None else check
        if self.awx_template is not None:
            return printable(self._launch(playbook, hosts, given, check))
        words = [*(self.playbooks if again else [f"metalpool.k8s.{playbook}"]), *(["--limit", hosts] if hosts else [])]
        for flag, tags in (("--tags", self.tags), ("--skip-tags", self.skip_tags)):
            words += [flag, ",".join(tags)] if tags and again else []
        parts = [shlex.join(["ansible-playbook", *self.options, *self.ssh_options, *words])]
        parts += [f"-e {_assignment(name, value)}" for name, value in given.items()]
        return printable(" ".join(parts + ["--check --diff"] * check))

    def _launch(self, playbook: str | None, hosts: str, given: Mapping[str, object], check: bool) -> str:
        prefix, _, last = (self.awx_template or "").rpartition(" ")
        if playbook is None and prefix and last in _WORKFLOW_STEPS:  # They have no survey, and apply needs a plan.
            what, check = f'"{self.awx_workflow or prefix + _WORKFLOW}"', False
        elif playbook is None:
            what = f'"{self.awx_workflow or self.awx_template}"'
        elif prefix and last in (*_ON_HOSTS, *_ON_LOCALHOST, *_WORKFLOW_STEPS):
            what = f'"{prefix} {playbook}"'
        else:
            what = f"a template of metalpool.k8s.{playbook}"
        details = [f"the limit {hosts}"] if hosts else []
        details += [f"the tags {','.join(self.tags)}"] if self.tags and playbook is None else []
        details += [f"{name}={_as_text(value)}" for name, value in given.items() if not isinstance(value, Withheld)]
        details += ["the job type Check"] if check and not (self.check and playbook is None) else []
        return f"In AWX, launch {what}" + (f" with {' and '.join(details)}" if details else "")


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _assignment(name: str, value: object) -> str:
    if isinstance(value, Withheld):
        name = re.sub(r"\W", "_", name)
        shell = f"${{{name.upper()}:?}}"
        return f"\"{name}='{shell}'\"" if value.is_text else f'"{{{name}: {shell}}}"'
    # Ansible splits name=value at spaces and reads it as text, so anything else goes as JSON.
    is_word = isinstance(value, str) and _WORD.fullmatch(value)
    return shlex.quote(f"{name}={value}" if is_word else json.dumps({name: value}, default=str))
