"""What all the steps of a run work with."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace

from .._bmc.control.remote import RemoteControl
from .._bmc.routes import Routes
from .._bmc.settings import Server
from .._common.waiting import Progress
from .._kube.client import Client
from .._kube.lease import Lease, held_lease
from .._kube.nodes import list_nodes
from .._kube.settings import Access
from .._kube.workloads import load_workloads, registered_drivers
from .._model.node import Node
from .._model.uuids import canonical_uuid
from .._nodes.hardware import with_hardware
from .._nodes.hosts import Host
from .._nodes.planning.survey import Survey, survey_fleet
from .._nodes.run import Fleet
from .settings import Terms
from .targets import Candidacy


@dataclass(frozen=True)
class Job:
    """`terms`, `readers` and `admins` are by host. The last two differ in the login alone."""

    operation: str
    client: Client
    fleet: Fleet
    access: Access
    terms: Mapping[str, Terms]
    max_nodes: int
    readers: Mapping[str, Server]
    admins: Mapping[str, Server]
    routes: Routes
    progress: Progress
    warn: Progress
    twins: Callable[[], Mapping[str, str]] = dict
    run: str = field(default_factory=lambda: secrets.token_hex(4))

    def survey(self) -> Survey:
        """The cluster as it is now, with its pods, and without drafts."""
        survey = survey_fleet((), list_nodes(self.client), self.fleet.policy, int(self.client.now()), None)
        workloads = load_workloads(self.client)
        if not workloads.registered_drivers:  # Where no pod uses a driver now, one may need it later.
            workloads = replace(workloads, registered_drivers=registered_drivers(self.client))
        return replace(survey, workloads=workloads)

    def lease(self) -> AbstractContextManager[Lease]:
        return held_lease(self.client, self.access.lease_namespace, self.access.lease_wait, self.progress)

    def read(self, *hosts: Host) -> list[Host]:
        """With a new reading of their BMCs."""
        unread = [replace(host, facts=None, error=None, error_kind=None) for host in hosts]
        return with_hardware(unread, [self.readers[host.name] for host in hosts], self.fleet.policy, self.routes)

    def control(self, server: Candidacy, nodes: Mapping[str, Node]) -> RemoteControl | None:
        """Each of its calls refuses a BMC that is not the Node's, or no longer the one that was read."""
        if not server.host.has_bmc or server.distrust:
            return None
        read, own = (server.host.facts or {}).get("uuid"), server.node.info.get("systemUUID")
        is_shared = sum(node.info.get("systemUUID") == own for node in nodes.values()) > 1
        uuid = own if canonical_uuid(own) and not is_shared else read
        admin = self.admins[server.host.name]
        return RemoteControl(admin, uuid, self.routes.start_module, self.progress, server.terms.timeout)
