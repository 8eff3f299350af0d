"""Which Node each host is, and whether this inventory may touch that and the BMC."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from .._common.documents import dig
from .._common.errors import Problems
from .._common.text import some
from .._model.maintenance import Maintenance, UnreadableMaintenanceError, read_maintenance
from .._model.node import Node
from .._model.ownership import read_records
from .._model.uuids import canonical_uuid
from .._nodes.hosts import Host
from .._nodes.planning.binding import NodeIndex, bind
from .settings import Terms

_NO_NODE = "it has no Node in this cluster, so nothing could be drained or proved. Check the cluster and node_name."
# An approval lifts the first five. A `crowd` of servers in one run, and others `out`, are no fault of this one.
RefusalKind = Literal["crowd", "out", "quorum", "pod", "data", "identity", "bmc", "untrusted", "busy"]


@dataclass(frozen=True)
class Refusal:
    """`name` is the Node's, if the host has one. `others` are the hosts whose return would help."""

    host: str
    name: str
    kind: RefusalKind
    why: str
    others: tuple[str, ...] = ()


@dataclass(frozen=True)
class Candidacy:
    """A host of the play, with its Node as the run first saw it. With a `bar`, neither is to be touched."""

    host: Host
    terms: Terms
    node: Node = field(repr=False)
    bar: str | None = None
    has_node: bool = True
    # Why its BMC is not to be used, although the inventory accepts its readings.
    distrust: str | None = None

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def is_approved(self) -> bool:
        return self._is_among(self.terms.approved)

    @property
    def is_accepted(self) -> bool:
        return self._is_among(self.terms.accepted)

    @property
    def was_off(self) -> bool:
        """When its own BMC was last read in full."""
        return not self.distrust and dig(self.host.facts, "power_state") == "Off"

    @property
    def bmc_fault(self) -> str | None:
        return self.host.error or self.distrust

    def refusal(self, kind: RefusalKind, why: str, others: Sequence[str] = ()) -> Refusal:
        return Refusal(self.host.name, self.name, kind, why, tuple(others))

    def _is_among(self, names: frozenset[str]) -> bool:
        return not names.isdisjoint({self.name, self.host.name.lower()})


def listed(refusals: Sequence[Refusal]) -> list[str]:
    """Servers with the same refusal share its line."""
    names: dict[str, dict[str, None]] = {}
    for each in refusals:
        names.setdefault(each.why, {})[each.name] = None
    return [f"- {some(each)}: {why}" for why, each in names.items()]


def find_nodes(
    hosts: Sequence[Host],
    terms: Mapping[str, Terms],
    nodes: Mapping[str, Node],
    owner: str,
    twins: Callable[[], Mapping[str, str]] = dict,
) -> list[Candidacy]:
    """In the play's order, less the jump hosts that are no Node.

    `twins` slowly finds, for a host of the play, one outside it that has the same BMC address.
    """
    records, damaged = read_records(nodes)
    index, problems = NodeIndex(nodes, records, owner), Problems()
    names = {host.name: name for name, host in bind(hosts, index, problems)[0].items()}
    problems.raise_if_any()

    def candidacy(host: Host) -> Candidacy:
        if (name := names.get(host.name)) is None:
            return Candidacy(host, terms[host.name], Node(host.name), _NO_NODE, has_node=False)
        mismatch = other_machine(host.facts.get("uuid"), nodes[name], index) if host.facts else None
        theirs = records[name].owner if name in records else owner
        bar = damaged.get(name) or _anothers(host, nodes[name], theirs, owner, index)
        bar = bar or (mismatch if host.verify_uuid else None)
        return Candidacy(host, terms[host.name], nodes[name], bar, distrust=mismatch or ambiguity(host, nodes[name]))

    def ambiguity(host: Host, node: Node) -> str | None:
        uuid = canonical_uuid(dig(host.facts, "uuid"))
        is_proved = uuid == canonical_uuid(node.info.get("systemUUID")) and index.identifies(uuid)
        if is_proved or not host.facts or not (twin := twins().get(host.name)):
            return None
        return f"its bmc_address is also that of {twin}, and no system UUID says whose BMC it is. Correct one of them."

    return [candidacy(host) for host in hosts if host.name in names or not host.is_jump_host]


def other_machine(reported: object, node: Node, index: NodeIndex) -> str | None:
    """Why a BMC that reports this UUID is not the Node's. Unlike for reading, no variable waives this."""
    ours, theirs = canonical_uuid(reported), canonical_uuid(node.info.get("systemUUID"))
    if ours is None or ours == theirs:
        return None
    if index.identifies(ours):
        other = next(name for name, each in index.nodes.items() if canonical_uuid(each.info.get("systemUUID")) == ours)
        return f"its BMC is that of Node {other}, by the system UUID {reported}. Correct bmc_address."
    if not index.identifies(theirs):
        return None
    return (
        f"its BMC reports the system UUID {reported}, but its Node has {node.info['systemUUID']}, so they are "
        "different machines. Check the cluster and bmc_address. After a change of mainboard, power it on yourself, "
        "and the Node reports the new UUID."
    )


def _anothers(host: Host, node: Node, theirs: str, owner: str, index: NodeIndex) -> str | None:
    try:
        record: Maintenance | None = read_maintenance(node)
    except UnreadableMaintenanceError as error:
        return str(error)
    if strangers := {theirs, record.owner if record else owner} - {owner}:
        return f"its nodes_owner is {min(strangers)}, and this inventory's is {owner}. Use that owner's inventory."
    recorded = index.managed[node.name].host if node.name in index.managed else host.name
    if record and (record.host == host.name or not index.is_takeover(host, node.name)):
        return None
    # A UUID is no proof here: it also agrees if bmc_address was copied from the Node's true host.
    if recorded != host.name:
        return (
            f"its Node is recorded as that of {recorded}, not {host.name}. Check the cluster, node_name and "
            "bmc_address. If the host was renamed, run metalpool.k8s.nodes first."
        )
    if node.name not in index.candidates(replace(host, facts=None)):
        return f"only its BMC's UUID says that {host.name} is this Node. Check bmc_address, and confirm with node_name."
    return None
