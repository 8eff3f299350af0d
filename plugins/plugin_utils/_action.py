"""The base of the actions behind the roles. They work inside the controller, so they log in to no host."""

from __future__ import annotations

import hashlib
import os
import signal
import threading
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._common import values
from ..module_utils._common.commands import Invocation
from ..module_utils._common.errors import InvalidValueError, MetalpoolError, Problems
from ..module_utils._common.text import printable
from ..module_utils._common.variables import Declarations, Variable, declared
from ..module_utils._kube.client import Client, connect
from ..module_utils._kube.options import CONNECTION_NAMES, CONNECTION_OPTIONS
from ._inventory import Inventory
from ._invocation import invocation
from ._slips import judge_slips, misspelt_tags


@values.kind("dict")
def validated_connection(value: object) -> dict[str, Any]:
    result = ArgumentSpecValidator(CONNECTION_OPTIONS).validate(values.mapping(values.tree(value), CONNECTION_NAMES))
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


class ControllerAction(ActionBase):
    """`VARIABLES` are the declarations of all that it reads. `make docs` writes its role's argument spec from them."""

    VARIABLES: Declarations = ()
    TRANSFERS_FILES = False
    _requires_connection = False
    _VALID_ARGS: frozenset[str] = frozenset()
    invocation = Invocation()

    @abstractmethod
    def perform(self, inventory: Inventory, task_vars: Mapping[str, Any], problems: Problems) -> dict[str, Any]:
        """Returns the task's result. Its `warnings` are displayed."""

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        task_vars = task_vars or {}
        # This process serves one task, and a kubeconfig's exec plugin needs the task's `environment` too.
        layers = self._templar.template(self._task.environment)
        for layer in filter(None, layers if isinstance(layers, list) else [layers]):
            os.environ.update({name: str(value) for name, value in layer.items()})

        self.invocation = invocation(task_vars, declared(*self.VARIABLES))
        problems = Problems()
        try:
            with _stopping_tidily():
                inventory = Inventory(self._task, self._templar, task_vars, problems, declared(*self.VARIABLES))
                result = self.perform(inventory, task_vars, problems)
        except MetalpoolError as error:
            return {"failed": True, "changed": False, "msg": str(error)}
        for warning in result.pop("warnings", ()):
            Display().warning(printable(warning))
        return result

    def refuse_bad_input(self, inventory: Inventory, problems: Problems, is_configured: bool = True) -> None:
        """Call once the variables are read. A role that is not configured is stopped only by a slip in its own."""
        judge_slips(inventory.slips.values(), problems, lambda slip: is_configured or not slip.has_our_prefix)
        for tag, meant in misspelt_tags(inventory.skipped_tags, inventory.own_tags).items():
            if is_configured:
                problems.add(None, "--skip-tags", f"{tag} skips nothing; did you mean {meant}?")
        problems.raise_if_any()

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
    """In this run. Each task has a process of its own, but they share a folder, which Ansible removes at the end."""
    folder = Path(vars(constants)["DEFAULT_LOCAL_TMP"])
    with suppress(FileExistsError):
        (folder / f"metalpool-{hashlib.sha256(key.encode()).hexdigest()}").touch(exist_ok=False)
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
