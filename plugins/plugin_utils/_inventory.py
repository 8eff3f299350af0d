"""Reads the variables of many hosts from within one task."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

from ansible.errors import AnsibleError, AnsibleUndefinedVariable

from ..module_utils._common.commands import INVENTORY
from ..module_utils._common.errors import Problems, RerunError
from ..module_utils._common.failures import NextRun
from ..module_utils._common.slips import meant_by
from ..module_utils._common.text import some
from ..module_utils._common.variables import Declarations, Variable, declared
from ._evaluation import Evaluator
from ._internals.variables import find_host, task_variables
from ._slips import UNKNOWN, Slip
from ._template_inputs import FACTS
from ._yaml_spelling import SpellingCheck

if TYPE_CHECKING:
    from ansible.playbook.task import Task
    from ansible.template import Templar

_HOST_LISTS = ("ansible_play_hosts_all", "ansible_play_hosts", "ansible_play_batch")


@dataclass
class _Memory:
    """What the parts of one task share."""

    first_having: dict[str, str] = field(default_factory=dict)
    of_host: dict[str, dict[str, Any]] = field(default_factory=dict)


class Inventory:
    """Asks Ansible's variable manager, so precedence is Ansible's own.

    `hostvars` would leave out play and role variables, and the task's variables are those of the first host only.
    """

    def __init__(
        self,
        task: Task,
        templar: Templar,
        task_vars: Mapping[str, Any],
        problems: Problems,
        ours: Sequence[Variable] = (),
        tags: Collection[str] = (),
        memory: _Memory | None = None,
    ) -> None:
        """Among the variables of each host that is read, it notes the `slips` for `ours`."""
        self.slips: dict[str, Slip] = {}
        self._ours = {each.name: each for each in ours}
        self._meant = cache(partial(meant_by, ours=self._ours))
        self.all_hosts = [str(name) for name in task_vars["groups"]["all"]]
        self._play_hosts = [str(name) for name in task_vars["ansible_play_batch"]]
        self._task_vars = task_vars
        self.sources = [str(source) for source in task_vars.get("ansible_inventory_sources") or ()]
        self.skipped_tags = [str(tag) for tag in task_vars.get("ansible_skip_tags") or ()]
        # An AWX slice gets only its share of the hosts. Its one sign is a workflow named after its own template.
        workflow = task_vars.get("awx_workflow_job_name")
        self.is_slice = workflow is not None and workflow == task_vars.get("awx_job_template_name")
        self._memory = memory or _Memory()
        self._tags = set(tags)
        self._task = task
        self._templar = templar
        self._problems = problems
        self._evaluator = Evaluator(templar, SpellingCheck(task.get_loader().get_text_file_contents))

    def part(self, tag: str, ours: Declarations, hosts: Sequence[str]) -> Inventory:
        """As it would be for a task with that `tag` in a play of those `hosts`, where one does the work of many."""
        task_vars = {**self._task_vars, **dict.fromkeys(_HOST_LISTS, hosts)}
        return Inventory(self._task, self._templar, task_vars, self._problems, declared(*ours), [tag], self._memory)

    @cached_property
    def play_hosts(self) -> list[str]:
        """The hosts that this task stands in for: those of the current batch that each `when` above it lets through."""
        if not self.all_hosts:
            raise RerunError(
                "The inventory has no hosts. Check the path after -i, and that it parses.",
                NextRun("To see what Ansible makes of it", INVENTORY),
            )
        conditions = list(dict.fromkeys(each for level in self._levels() for each in level.when))
        return [host for host in self._play_hosts if not conditions or self._meets(host, conditions)]

    @property
    def own_tags(self) -> set[str]:
        return self._tags | {str(tag) for level in self._levels() for tag in level.tags}

    def variables(self, host: str, names: Collection[str]) -> dict[str, Any]:
        """Those of `names` that the host has, templated and as plain Python values."""
        available = self._available(host)
        self._note_slips(host, available)
        found = {}
        for name in names:
            if name in available:
                self._memory.first_having.setdefault(name, host)
                try:
                    found[name] = self._evaluate(host, name, available)
                except AnsibleUndefinedVariable as error:
                    is_own_hint = error.message.endswith(".") and "undefined" not in error.message  # That of undef().
                    remedy = "" if is_own_hint else "; define it, or load its vault"
                    self._problems.add_unusable(host, name, error.message.rstrip(".") + remedy)
                except AnsibleError:
                    # Ansible's message can quote the value, which may be a password.
                    remedy = "check its template or vault password, or mark a value that holds {{ as !unsafe"
                    self._problems.add_unusable(host, name, f"cannot be evaluated; {remedy}")
        return found

    def outside(self, names: Collection[str]) -> dict[str, dict[str, Any]]:
        """The same for each host outside this run. What cannot be evaluated is no problem here, but UNKNOWN."""
        in_run, found = set(self.play_hosts), {}
        for host in (name for name in self.all_hosts if name not in in_run):
            available = self._available(host)
            found[host] = {name: self._try(name, available) for name in names if name in available}
        return found

    def shared(self, by_host: Mapping[str, Mapping[str, Any]], names: Sequence[str]) -> dict[str, Any]:
        """The cluster-wide settings among `names`. One on which the hosts disagree is a problem."""
        settings = {}
        for name in names:
            having = {host: found[name] for host, found in by_host.items() if found.get(name) is not None}
            if not having:
                continue
            first, settings[name] = next(iter(having.items()))
            others = [host for host in by_host if having.get(host) != settings[name]]
            if others:
                self._problems.add(
                    None,
                    name,
                    f"holds for the whole cluster, but {first} has it and {some(others, 3)} another value or none; "
                    "set it once, in the group all",
                )
        return settings

    def cluster_settings(self, names: Sequence[str]) -> dict[str, Any]:
        """For a play on localhost: the settings that it and every host of the inventory agree on."""
        hosts = dict.fromkeys([*self.all_hosts, *self._play_hosts])
        return self.shared({host: self.variables(host, names) for host in hosts}, names)

    def written(self, host: str | None, name: str) -> object:
        """The variable as Ansible read it, with its origin. With no host, that of the first one that has it."""
        host = host or self._memory.first_having.get(name)
        return self._available(host).get(name) if host else None

    def _note_slips(self, host: str, available: dict[str, Any]) -> None:
        for name in available:
            if (meant := self._meant(str(name))) and meant not in available:
                slip = self.slips.setdefault(name, Slip(str(name), self._ours[meant]))
                # A template may run a lookup, so it is evaluated only where its value counts.
                slip.given[host] = self._try(name, available) if slip.meant.on_slip == "weigh" else UNKNOWN

    def _try(self, name: str, available: dict[str, Any]) -> object:
        try:
            return self._evaluator.evaluate(name, available).value
        except AnsibleError:
            return UNKNOWN

    def _levels(self) -> Iterator[Any]:
        """The task and the includes that hold it, since a task inherits nothing from a dynamic include."""
        level: Any = self._task
        while level is not None:
            yield level
            level = level.get_first_parent_include()

    def _meets(self, host: str, conditions: Sequence[str | bool]) -> bool:
        templar = self._templar.copy_with_new_env(available_variables=self._available(host))
        return all(map(templar.evaluate_conditional, conditions))

    def _available(self, host: str) -> dict[str, Any]:
        if (available := self._memory.of_host.get(host)) is None:
            available = task_variables(self._task, find_host(self._task, self._task_vars, host))
            if not available.get(FACTS):
                self._memory.of_host[host] = available
        return available | {name: self._task_vars[name] for name in _HOST_LISTS}

    def _evaluate(self, host: str, name: str, available: dict[str, Any]) -> object:
        value, mistakes = self._evaluator.evaluate(name, available)
        for mistake in mistakes:
            self._problems.add(host, name, mistake)
        return value
