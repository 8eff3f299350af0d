"""The health of network cards and their ports, which a BMC may list in up to three places."""

from __future__ import annotations

from dataclasses import replace

from ..resources import Resource, is_present, label, mapping, related, sequence, text
from ..verdicts.health import FAULTS, Component, Identity, Part, Port
from ..verdicts.spare_ports import plain_mac, without_spare_ports
from .browser import Listing
from .machine import Machine
from .parts import card_name, identity_of, name_of
from .status import combine, health_of, observe, with_other_view

_NO_LINK = ("LinkDown", "NoLink", "Down")


def read_network(machine: Machine) -> Component:
    survey = _Survey(machine)
    browser = machine.browser
    hpe_cards = survey.cards(browser.members(related(machine.hpe, "NetworkAdapters")))
    if survey.is_only_spare_ports(hpe_cards):
        return hpe_cards
    interfaces = machine.collection("EthernetInterfaces")
    ports = [survey.port(each, _interface_name(each), Identity()) for each in interfaces.members]
    known = combine([*ports, Component(problem=interfaces.problem)])
    if survey.is_only_spare_ports(combine([hpe_cards, known])):
        return combine([hpe_cards, known])
    return _each_port_once(combine([with_other_view(hpe_cards, survey.cards(_standard_cards(machine))), known]))


def _standard_cards(machine: Machine) -> Listing:
    def links(chassis: Listing) -> list[object]:
        return list(filter(None, (related(each, "NetworkAdapters") for each in chassis.members)))

    found = links(machine.chassis()) or links(machine.other_chassis())
    return Listing.join(machine.browser.members(link).if_offered() for link in found)


def is_unwatched(part: Resource) -> bool:
    return text(part, "Status", "Health") == "Unknown"


class _Survey:
    def __init__(self, machine: Machine) -> None:
        self._browser = machine.browser
        self._is_ilo = machine.is_ilo
        # iLO's summary warns of a port without a link, while the port itself may say OK.
        self._summary = health_of(mapping(machine.hpe, "AggregateHealthStatus", "Network"))
        self._blames_links = self._summary in FAULTS
        self._spare_ports = machine.spare_ports

    def is_only_spare_ports(self, found: Component) -> bool:
        """Whether they explain iLO's warning. Most sound servers have some, so the other lists are then left unread."""
        is_complete = self._summary == "Warning" and bool(found.faulty_parts)
        return is_complete and without_spare_ports(found, self._spare_ports).status == "OK"

    def cards(self, listing: Listing) -> Component:
        return combine([*map(self._card, filter(is_present, listing.members)), Component(problem=listing.problem)])

    def port(self, port: Resource, name: str, card: Identity) -> Component:
        is_blank = self._is_ilo and not any(mapping(port, "Status").values())
        if is_blank or is_unwatched(port):
            return Component()
        link = text(port, "LinkStatus")
        is_down = link in _NO_LINK or (link is None and text(port, "Status", "State") == "UnavailableOffline")
        evidence = observe(port, name, may_be_offline=True)
        fault = evidence.health if evidence.health in FAULTS else None
        fault = fault or ("Warning" if is_down and self._blames_links and is_present(port) else None)
        if fault is None:
            return evidence
        names = tuple(filter(None, (text(port, "Name"), text(port, "Id"))))
        # With a cable missing, the card's part number is nothing to order.
        identity = replace(card, part_number=None, spare_part_number=None) if is_down else card
        part = Part(name, fault, identity, "no link" if is_down else None, Port(names, _mac_of(port), is_down))
        return replace(evidence, health=fault, faulty_parts=(part,))

    def _card(self, card: Resource) -> Component:
        health, identity = health_of(card), identity_of(card)
        is_hpes_own = "PhysicalPorts" in card
        if is_hpes_own:
            listed = Listing(tuple(map(mapping, sequence(card, "PhysicalPorts"))))
        elif health in FAULTS or self._blames_links:
            listed = self._browser.members(related(card, "Ports") or related(card, "NetworkPorts")).if_offered()
        else:
            listed = Listing()
        name = name_of(card) if is_hpes_own else card_name(card)
        ports = combine(
            self.port(port, f"port {number} of {name}", identity) for number, port in enumerate(listed.members, 1)
        )
        # A card repeats the health of its ports, which then say it better.
        is_own_fault = health in FAULTS and not any(part.health == health for part in ports.faulty_parts)
        if health and (is_own_fault or text(card, "Status", "Health") == "Critical"):
            own = Component(health, (Part(name, health, identity),))
        else:
            own = Component("OK" if health else None)
        return combine([own, ports, Component(problem=listed.problem)])


def _interface_name(interface: Resource) -> str:
    address = text(interface, "MACAddress")
    name = name_of(interface) if text(interface, "Name") else f"interface {name_of(interface)}"
    return f"{name} ({address})" if address else name


def _mac_of(port: Resource) -> str | None:
    listed = sequence(port, "Ethernet", "AssociatedMACAddresses") or sequence(port, "AssociatedNetworkAddresses")
    address = label(port, "MacAddress") or label(port, "MACAddress") or next(map(label, listed), None)
    return plain_mac(address) if address and address.strip("0:") else None


def _each_port_once(network: Component) -> Component:
    """A port is known by its address. The first list to have it names it, and the others' names match it too."""
    merged: dict[object, Part] = {}
    for part in network.faulty_parts:
        key = (part.port and part.port.mac) or part
        first = merged.setdefault(key, part)
        if first is not part and first.port and part.port:
            health = "Critical" if part.health == "Critical" else first.health
            names = (*first.port.names, *part.port.names)
            merged[key] = replace(first, health=health, port=replace(first.port, names=names))
    return replace(network, faulty_parts=tuple(merged.values()))
