"""The base of the actions behind the roles. They work inside the controller, so they log in to no host."""

from __future__ import annotations

import gc
import os
import signal
import threading
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._common import values
from ..module_utils._common.commands import Invocation
from ..module_utils._common.errors import InvalidInputError, InvalidValueError, MetalpoolError, Problems
from ..module_utils._common.failures import Failure, warning_shown
from ..module_utils._common.text import printable
from ..module_utils._common.variables import Declarations, Variable, declared
from ..module_utils._kube.client import Client, connect
from ..module_utils._kube.options import CONNECTION_NAMES, CONNECTION_OPTIONS
from ._blame import blame_for, fail_host, show
from ._inventory import Inventory
from ._invocation import invocation
from ._once import run_file
from ._places import place_of
from ._slips import judge_slips, misspelt_tags

# From -vvv on, Ansible also prints the result as JSON, which repeats the table.
_SHOWS_RESULT = 3
# The tasks that fail with a `blame` are tagged `always`, which either of these in --skip-tags leaves out.
_SKIP_THE_FAILURE = frozenset({"always", "tagged"})
# The run_file that shows that an earlier task of the run has changed something.
WRITTEN = "written"


@values.kind("dict")
def validated_connection(value: object) -> dict[str, Any]:
    given, options = values.mapping(values.tree(value), CONNECTION_NAMES), CONNECTION_OPTIONS
    if isinstance(path := given.get("kubeconfig"), str) and {"{", "\n"}.isdisjoint(path):
        # The newest Ansible masks a no_log value in all output, and the commands that we suggest name this path.
        options = options | {"kubeconfig": options["kubeconfig"] | {"no_log": False}}
    result = ArgumentSpecValidator(options).validate(given)
    if result.error_messages:
        raise InvalidValueError("; ".join(result.error_messages))
    return dict(result.validated_parameters)


CLUSTER = Variable(
    "metalpool_cluster",
    validated_connection,
    None,
    "The connection options of M(metalpool.k8s.node_state), such as C(kubeconfig) and C(context). Helm gets them too.",
    on_slip="stop",
    secret=True,
)


def take_environment(action: ActionBase) -> None:
    """This process serves one task, and a kubeconfig's exec plugin needs the task's `environment` too."""
    layers = action._templar.template(action._task.environment)
    for layer in filter(None, layers if isinstance(layers, list) else [layers]):
        os.environ.update({name: str(value) for name, value in layer.items()})


class ControllerAction(ActionBase):
    """`VARIABLES` are the declarations of all that it reads. `make docs` writes its role's argument spec from them."""

    VARIABLES: Declarations = ()
    TRANSFERS_FILES = False
    _requires_connection = False
    _VALID_ARGS: frozenset[str] = frozenset()
    invocation = Invocation()

    @abstractmethod
    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        """Returns the task's result. Its `table` or `lines` and its `warnings` are displayed.

        What is under `whole` is displayed instead with -v. Its `failures`, each a `Failure`, fail the run at its end.
        Its `stops` stop it, and so does one that has `failed`, with its `msg` and any `next_runs`.
        """

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        task_vars = task_vars or {}
        gc.freeze()  # Or each full collection would walk, and so copy, all that this process took over from Ansible's.
        take_environment(self)
        self.invocation = invocation(task_vars, declared(*self.VARIABLES))
        problems = Problems()
        inventory = Inventory(self._task, self._templar, task_vars, problems, declared(*self.VARIABLES))
        try:
            with _stopping_tidily():
                result = self.perform(inventory, task_vars, problems)
        except MetalpoolError as error:
            result = {"changed": False, "stops": [self.failure_of(error, inventory, task_vars)]}
        stops = result.pop("stops", [])
        if result.pop("failed", False):
            stops = [Failure(result["msg"], next_runs=result.pop("next_runs", ()))]
        self.show(result)
        written = run_file(WRITTEN)
        if result.get("changed") and not self._task.check_mode:
            written.touch()
        return self._concluded(result, [each.after_writes() if written.exists() else each for each in stops], task_vars)

    def failure_of(self, error: MetalpoolError, inventory: Inventory, task_vars: Mapping[str, Any]) -> Failure:
        if not isinstance(error, InvalidInputError):
            return error.as_failure()
        located = InvalidInputError(error.problems, partial(place_of, inventory, self.invocation))
        fleet = frozenset(inventory.all_hosts).intersection(task_vars["ansible_play_batch"])
        return located.as_failure(len(fleet), self.invocation.variables)

    def show(self, result: dict[str, Any]) -> None:
        """Takes out of the result what is only there to be shown."""
        whole = result.pop("whole", None)
        if not self._task.no_log:
            show(whole if whole and self.is_verbose else result.get("table") or result.get("lines", ()))
        for warning in result.pop("warnings", ()):
            Display().warning(warning_shown(warning, self.is_verbose))
        result["_ansible_verbose_override"] = Display().verbosity < _SHOWS_RESULT

    def _concluded(self, result: dict[str, Any], stops: list[Failure], task_vars: Mapping[str, Any]) -> dict[str, Any]:
        """The two variables are set by our roles and playbooks. In the user's own task, it fails as any module does."""
        deferred, stop = result.get("failures", ()), bool(stops)
        failures = [*stops, *deferred]
        if not failures:
            return result
        host, run_once = str(task_vars["inventory_hostname"]), bool(self._task.run_once)
        in_run = frozenset(task_vars["ansible_play_batch"] if run_once else [host])
        # Whatever stopped the run must be put right before the next, so none of it is left out.
        blame = blame_for(failures, self.invocation, task_vars, in_run, in_full=self.is_verbose or stop)
        blame.update(stops=stop, run_once=run_once)
        later = task_vars.get("_metalpool_fails_later")
        there_is_no_later = later and not _SKIP_THE_FAILURE.isdisjoint(self.invocation.skip_tags)
        if there_is_no_later or (stop and task_vars.get("_metalpool_fails_briefly")):
            show(() if self._task.no_log else blame["lines"])
            fail_host(host, blame["hosts"].get(host))
        if deferred:
            result["failures"] = [each.spelled(self.invocation) for each in deferred]
        if not stop:
            return result | {"blame": blame}
        return result | {"msg": blame["msg"]} | ({"blame": blame} if later else {"failed": True})

    @property
    def is_verbose(self) -> bool:
        return bool(Display().verbosity)

    def refuse_bad_input(self, inventory: Inventory, problems: Problems) -> None:
        self.note_slips(inventory, problems, is_configured=True)
        problems.raise_if_any()

    @staticmethod
    def note_slips(inventory: Inventory, problems: Problems, is_configured: bool) -> None:
        """Call once the variables are read. A role that is not configured is stopped only by a slip in its own."""
        judge_slips(inventory.slips.values(), problems, lambda slip: is_configured or not slip.has_our_prefix)
        for tag, meant in misspelt_tags(inventory.skipped_tags, inventory.own_tags).items():
            if is_configured:
                problems.add(None, "--skip-tags", f"{tag} skips nothing; did you mean {meant}?")

    @staticmethod
    def progress(message: str) -> None:
        Display().display(printable(message))

    @contextmanager
    def connected(self, options: Mapping[str, Any] | None) -> Iterator[Client]:
        """Says which cluster it is, once in a run, before anything is asked of it."""
        with connect(options or {}, os.environ) as client:
            say_cluster(client.connection.summary)
            for warning in client.connection.warnings:
                Display().warning(printable(warning))
            yield client


def say_cluster(summary: Mapping[str, object]) -> None:
    line = "Cluster: " + ", ".join(f"{name} {value or 'none'}" for name, value in summary.items())
    if is_first_time(line):
        Display().display(printable(line))


def is_first_time(key: str) -> bool:
    """In this run."""
    with suppress(FileExistsError):
        run_file(key).touch(exist_ok=False)
        return True
    return False


@contextmanager
def _stopping_tidily() -> Iterator[None]:
    """Turns a cancelled job into an exception, so that sessions, cordons and the Lease are given up.

    Ansible's own handler ends the worker on the spot, and a worker whose parent was killed would carry on unseen.
    """

    def stop(signum: int, frame: object) -> None:
        for each in previous:
            signal.signal(each, signal.SIG_IGN)
        raise SystemExit(128 + signum)

    def watch_parent(parent: int) -> None:
        while not finished.wait(0.2):
            if os.getppid() != parent:
                os.kill(os.getpid(), signal.SIGTERM)
                return

    finished = threading.Event()
    previous = {signum: signal.getsignal(signum) for signum in (signal.SIGINT, signal.SIGTERM)}
    for signum in previous:
        signal.signal(signum, stop)
    threading.Thread(target=watch_parent, args=(os.getppid(),), daemon=True).start()
    try:
        yield
    except SystemExit:
        os._exit(1)  # Nobody is left to take a result.
    finally:
        finished.set()
        for signum, handler in previous.items():
            signal.signal(signum, handler)
