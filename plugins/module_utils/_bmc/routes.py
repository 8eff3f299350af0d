"""Gets to each BMC by its own route: from here, or in one module call on its jump host."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from .._common.errors import InvalidValueError, MetalpoolError, Problems
from .._common.text import counted, suggestion
from .._common.variables import Variables
from .._common.waiting import throttled
from .ca_files import certificates_in
from .certificates import read_certificates
from .errors import ControlError, ReadError
from .fleet import Readings, read_servers
from .settings import Endpoint, Server, read_bmc

# What a jump host may take on top of its BMCs' own timeouts, to let us in and to start Python.
_JUMP_HOST_SECONDS = 60

_Target = TypeVar("_Target", bound=Endpoint)


class JumpHostError(MetalpoolError):
    """Its message reads on from the jump host's name."""


class StartModule(Protocol):
    def __call__(self, host: str, module: str, arguments: dict[str, Any]) -> Future[Mapping[str, Any]]:
        """Starts one of our modules on an inventory host. The future holds its result, or a JumpHostError."""


def read_routed(
    kind: type[_Target], variables: Variables, inventory: Collection[str], environ: Mapping[str, str]
) -> _Target | None:
    """An inventory host's BMC, whose jump host must be in the `inventory`."""
    found, via = read_bmc(kind, str(variables.host), variables, environ), str(variables.raw("bmc_via") or "").strip()
    if via and via != "localhost" and via not in inventory:
        remedy = suggestion(via, inventory, otherwise="add it, with the settings to connect to it")
        variables.reject("bmc_via", f"{via} is not a host of the inventory; {remedy}")
    return replace(found, via=None) if found and via not in inventory else found


@dataclass(frozen=True)
class Routes:
    """With `logouts`, a reading leaves the wait for its logouts on that stack."""

    start_module: StartModule
    workers: int
    progress: Callable[[str], None]
    logouts: ExitStack | None = None

    def hardware(self, servers: Sequence[Server], sections: Collection[str]) -> Readings:
        ca_files = _ca_files([server for server in servers if server.via])

        def arguments(group: Sequence[Server]) -> dict[str, Any]:
            paths = {server.ca_path for server in group}
            return {"sections": sorted(sections), "ca_files": {path: ca_files[path] for path in paths if path}}

        def read_here(group: Sequence[Server]) -> Readings:
            return read_servers(
                group, workers=self.workers, sections=sections, progress=self._announcer(), logouts=self.logouts
            )

        return self._gather(servers, read_here, "hardware_info", arguments)

    def certificates(self, endpoints: Sequence[Endpoint]) -> Readings:
        def read_here(group: Sequence[Endpoint]) -> Readings:
            return read_certificates(group, workers=self.workers, progress=self._announcer())

        return self._gather(endpoints, read_here, "bmc_certificate_info", lambda group: {})

    def _gather(
        self,
        targets: Sequence[_Target],
        read_here: Callable[[Sequence[_Target]], Readings],
        module: str,
        arguments: Callable[[Sequence[_Target]], dict[str, Any]],
    ) -> Readings:
        groups: dict[str, list[_Target]] = {}
        for target in targets:
            if target.via:
                groups.setdefault(target.via, []).append(target)
        calls = {}
        for via, group in groups.items():
            self.progress(f"Asking {via} to read {counted(len(group), 'BMC')}")
            common = {"servers": [target.as_options() for target in group], "workers": self.workers}
            calls[via] = self.start_module(via, module, common | arguments(group))
        started = time.monotonic()
        parts = [read_here([target for target in targets if not target.via])]
        parts += [self._collect(via, groups[via], call, started) for via, call in calls.items()]
        read = {name: facts for part in parts for name, facts in part.servers.items()}
        errors = {name: error for part in parts for name, error in part.errors.items()}
        return Readings.of({target.name: errors.get(target.name) or read[target.name] for target in targets})

    def _collect(
        self, via: str, group: Sequence[Endpoint], call: Future[Mapping[str, Any]], started: float
    ) -> Readings:
        seconds = math.ceil(len(group) / self.workers) * max(each.timeout for each in group)
        result = _awaited(via, call, started, seconds)
        if isinstance(result, ReadError):
            return Readings({}, {each.name: result for each in group})
        errors = result["errors"].items()
        return Readings(
            result["servers"], {name: ReadError(e["kind"], f"From {via}: {e['message']}") for name, e in errors}
        )

    def _announcer(self) -> Callable[[int, int], None]:
        progress = throttled(self.progress)
        return lambda done, total: progress(f"Read {done} of {total} BMCs") if done < total else None


def run_via(
    start_module: StartModule, server: Server, module: str, arguments: Mapping[str, Any], seconds: float
) -> Mapping[str, Any]:
    """Runs bmc_power or bmc_bios on the server's jump host, where it may take `seconds`."""
    via = str(server.via)
    # The login is given as the admin's, so that the jump host's environment cannot put another in its place.
    login = {"admin_username": server.username, "admin_password": server.password}
    call = start_module(via, module, {**server.as_options(), **login, "ca_files": _ca_files([server]), **arguments})
    result = _awaited(via, call, time.monotonic(), seconds)
    if isinstance(result, ReadError):
        raise ControlError(result.kind, result.message, changed=True)  # Nothing says how far it got.
    if "kind" in result:
        raise ControlError(result["kind"], f"From {via}: {result['msg']}", changed=bool(result.get("changed")))
    return result


def _awaited(
    via: str, call: Future[Mapping[str, Any]], started: float, seconds: float
) -> Mapping[str, Any] | ReadError:
    allowed = seconds + _JUMP_HOST_SECONDS
    try:
        return call.result(max(0, started + allowed - time.monotonic()))
    except TimeoutError:
        cause = f"gave no result within {allowed:.0f} s. Check its load and its network."
    except JumpHostError as error:
        cause = str(error)
    return ReadError("jump_host", f"The jump host {via} (bmc_via) {cause}")


def _ca_files(servers: Sequence[Server]) -> dict[str, str]:
    problems = Problems()
    files = {}
    for path, name in {server.ca_path: server.name for server in servers if server.ca_path}.items():
        try:
            files[path] = certificates_in(path)
        except InvalidValueError as error:
            problems.add(name, "bmc_ca_path", str(error))
    problems.raise_if_any()
    return files
