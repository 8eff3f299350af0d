"""Finds each host's Node, and makes sure that its BMC belongs to the same machine."""

from __future__ import annotations

import ipaddress
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from ..._common.errors import Problems
from ..._model.node import Node
from ..._model.ownership import Ownership, read_records
from ..._model.uuids import canonical_uuid
from ..hosts import Host


def bmc_uuid(host: Host) -> str | None:
    return canonical_uuid(host.facts.get("uuid")) if host.facts and host.verify_uuid else None


class NodeIndex:
    def __init__(self, nodes: Mapping[str, Node], records: Mapping[str, Ownership], owner: str) -> None:
        self.nodes = nodes
        self.managed = {name: record for name, record in records.items() if record.owner == owner and record.host}
        self._hosts = {name: record.host for name, record in self.managed.items()}
        self._index: dict[tuple[str, str | None], list[str]] = defaultdict(list)
        for name, node in nodes.items():
            keys = [("name", name), ("short", _short(name)), ("uuid", canonical_uuid(node.info.get("systemUUID")))]
            keys += [("address", _address(address)) for address in node.addresses]
            keys.append(("host", self._hosts.get(name)))
            for key in set(keys):
                if key[1] is not None:
                    self._index[key].append(name)

    def candidates(self, host: Host) -> list[str]:
        return next((sorted(found) for found in self._guesses(host) if found), [])

    def _guesses(self, host: Host) -> Iterator[set[str]]:
        """From the surest sign to the weakest."""
        if host.node_name:
            yield self._find("name", host.node_name.lower())
            return
        name = (host.alias or host.name).lower()
        yield self._find("name", name)
        yield self._find("short", name) | self._find("name", _short(name))
        yield self._find("address", *map(_address, (name, *host.addresses)))
        if host.facts:
            yield self._find("uuid", bmc_uuid(host))
        else:
            yield self._find("host", host.name)  # Found by its UUID on a day when the BMC answered.

    def _find(self, kind: str, *keys: str | None) -> set[str]:
        return {name for key in keys for name in self._index.get((kind, key), ())}

    def identifies(self, system_uuid: str | None) -> bool:
        """A UUID that several Nodes report identifies none of them."""
        return len(self._find("uuid", system_uuid)) == 1

    def uuid_mismatch(self, host: Host, node: Node) -> str | None:
        ours, theirs = bmc_uuid(host), canonical_uuid(node.info.get("systemUUID"))
        if not host.facts or ours is None or ours == theirs or not self.identifies(theirs):
            return None
        return (
            f"its BMC reports the system UUID {host.facts['uuid']}, but Node {node.name} has "
            f"{node.info['systemUUID']}, so they are different machines. "
            "Check that this is the right cluster. Then correct bmc_address, or set nodes_verify_uuid: false for it."
        )

    def needs_proof(self, host: Host, name: str) -> bool:
        """Whether the Node is recorded as another host's, and this host's BMC could say if it is the same machine."""
        provable = self.identifies(canonical_uuid(self.nodes[name].info.get("systemUUID")))
        return provable and host.has_bmc and host.verify_uuid and self._hosts.get(name, host.name) != host.name

    def objection(self, host: Host, name: str) -> str | None:
        """Why the host must not write to the Node that its name finds."""
        if self._hosts.get(name) == host.name:
            return None
        if mismatch := self.uuid_mismatch(host, self.nodes[name]):
            return f"{mismatch} The Node was left as it is."
        if host.error and self.needs_proof(host, name):
            return (
                f"{host.error} Node {name} is recorded as that of {self._hosts[name]}, and was left as it is "
                "until this BMC shows the same machine. To do without that, set nodes_verify_uuid: false for this host."
            )
        return None

    def is_takeover(self, host: Host, name: str) -> bool:
        """Whether the Node is recorded as another host's, and no UUID shows that the host was merely renamed."""
        return self._hosts.get(name, host.name) != host.name and name not in self._find("uuid", bmc_uuid(host))


def bind(hosts: Iterable[Host], index: NodeIndex, problems: Problems) -> tuple[dict[str, Host], list[Host]]:
    """The host of each Node, and the hosts that have no Node."""
    bound: dict[str, Host] = {}
    without_node = []
    for host in hosts:
        found = index.candidates(host)
        if not found:
            without_node.append(host)
        elif len(found) > 1:
            problems.add(host.name, "node_name", f"this host could be Node {' or '.join(found)}; say which")
        elif (other := bound.setdefault(found[0], host)) is not host:
            message = f"Node {found[0]} is already that of {other.name}; correct node_name, or drop one of the hosts"
            problems.add(host.name, "node_name", message)
    return bound, without_node


def needing_proof(hosts: Iterable[Host], nodes: Mapping[str, Node], owner: str) -> list[Host]:
    """The hosts that are about to take over another's Node. Their BMCs are asked, whatever the run's sources."""
    index = NodeIndex(nodes, read_records(nodes)[0], owner)
    return [host for host in hosts if any(index.needs_proof(host, name) for name in index.candidates(host))]


def check_machines(hosts: Iterable[Host], index: NodeIndex, problems: Problems) -> list[str]:
    """Finds two addresses of one BMC. Returns warnings for twins that may only be boards with a cloned identity."""
    first_seen: dict[tuple[str, str], Host] = {}
    warnings = []
    for host in hosts:
        if host.facts and (system_uuid := bmc_uuid(host)) and (serial := host.facts.get("serial")):
            other = first_seen.setdefault((system_uuid, serial), host)
            message = f"reports the same UUID and serial number ({serial}) as that of {other.name}"
            if other is not host and index.identifies(system_uuid):
                problems.add(host.name, "bmc_address", f"this BMC {message}; correct one of the addresses")
            elif other is not host:
                warnings.append(
                    f"The BMC of {host.name} {message}. Check bmc_address, or set nodes_verify_uuid: false."
                )
    return warnings


def _short(name: str) -> str | None:
    return name.partition(".")[0] if "." in name and not _ip(name) else None


def _ip(text: str) -> str | None:
    try:
        return str(ipaddress.ip_address(text))
    except ValueError:
        return None


def _address(text: str) -> str:
    return _ip(text) or text.lower()
