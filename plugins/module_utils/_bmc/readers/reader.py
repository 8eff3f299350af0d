"""Puts a server's facts together, asking only for the sections that are wanted."""

from __future__ import annotations

import re
import uuid
from collections.abc import Collection
from dataclasses import dataclass, replace

from ..errors import ResourceError
from ..facts import Bios, Bmc, Facts, Health, Network, Security
from ..resources import Resource, label, related, sequence, text
from ..settings import Server
from ..verdicts.health import SYSTEM, judge_health, unknown_health
from ..verdicts.spare_ports import without_spare_ports
from . import bios, ilo4
from .compute import read_cpu, read_memory
from .health import read_components, read_system
from .machine import Machine, Readable, find_machine
from .pci import read_gpus
from .status import combine, health_of
from .storage import failing_drives, read_storage


@dataclass(frozen=True)
class _EmbeddedHealth:
    data: Resource
    problem: str | None = None


def read_facts(source: Readable, server: Server, sections: Collection[str]) -> Facts:
    return facts_of(replace(find_machine(source, server.system), is_root_fresh=True), source, server, sections)


def facts_of(machine: Machine, source: Readable, server: Server, sections: Collection[str]) -> Facts:
    machine = replace(machine, spare_ports=server.spare_ports)
    system = machine.system
    facts = Facts(
        vendor=label(system, "Manufacturer") or label(machine.root, "Vendor"),
        model=label(system, "Model"),
        serial=label(system, "SerialNumber"),
        uuid=usable_uuid(text(system, "UUID")),
        power_state=machine.power_state,
    )
    needs_ribcl = machine.is_ilo4 and ("health" in sections or "hardware" in sections)
    embedded = _read_embedded_health(source) if needs_ribcl else None
    if "health" in sections:
        facts = replace(facts, health=_read_health(machine, embedded, server))
    if "security" not in sections and "hardware" not in sections:
        return facts
    settings = bios.read_settings(machine)
    secure_boot = bios.read_secure_boot(machine, settings)
    security = Security(
        secure_boot=None if secure_boot is None else secure_boot == "Enabled", tpm=bios.read_tpm(system, settings)
    )
    if "security" in sections:
        verdict = bios.check_baseline(machine, settings, secure_boot, server.security_baseline)
        security = replace(security, status=verdict.status, findings=verdict.findings, skipped=verdict.skipped)
    facts = replace(facts, security=security)
    return _with_hardware(facts, machine, settings, embedded) if "hardware" in sections else facts


def usable_uuid(value: str | None) -> str | None:
    try:
        parsed = uuid.UUID(value or "")
    except ValueError:
        return None
    return None if len(set(parsed.hex)) == 1 else str(parsed)  # All zeros or all Fs: never set.


def _read_embedded_health(source: Readable) -> _EmbeddedHealth:
    try:
        return _EmbeddedHealth(source.embedded_health())
    except ResourceError as error:
        return _EmbeddedHealth({}, str(error))


def _read_health(machine: Machine, embedded: _EmbeddedHealth | None, server: Server) -> Health:
    if reason := machine.why_idle or (embedded and embedded.problem):
        return Health(findings=unknown_health(reason).findings)
    # All are reported, even those left out of the verdict, so that rules can match on them.
    if embedded:
        components = ilo4.parse_components(embedded.data) | {SYSTEM: read_system(machine)}
        components["storage"] = combine([components["storage"], failing_drives(machine)])
    else:
        components = read_components(machine)
    components["network"] = without_spare_ports(components["network"], server.spare_ports)
    for name, gap in (("network", machine.why_devices_incomplete), ("storage", machine.why_storage_incomplete)):
        components[name] = replace(components[name], problem=gap or components[name].problem)
    verdict = judge_health(components, server.health_components)
    statuses = {name: component.status for name, component in components.items()}
    return Health(verdict.status, verdict.findings, health_of(machine.system), statuses)


def _with_hardware(
    facts: Facts, machine: Machine, settings: bios.BiosSettings, embedded: _EmbeddedHealth | None
) -> Facts:
    system = machine.system
    cpu = ilo4.parse_cpu(system, embedded.data) if embedded else read_cpu(machine)
    facts = replace(
        facts,
        bmc=_bmc_in_root(machine) or _read_bmc(machine),
        bios=Bios(text(system, "BiosVersion") or text(system, "Bios", "Current", "VersionString")),
        cpu=replace(cpu, virtualization=settings.switch(bios.VIRTUALIZATION), iommu=settings.switch(bios.IOMMU)),
        memory=read_memory(machine),
        network=Network(settings.switch(bios.SRIOV)),
    )
    return facts if machine.why_idle else replace(facts, gpu=read_gpus(machine), storage=read_storage(machine))


def _bmc_in_root(machine: Machine) -> Bmc | None:
    """iLO names itself there, unless it is set to tell nothing before a login."""
    managers = sequence(machine.root, "Oem", "Hpe", "Manager")
    manager = managers[0] if machine.is_root_fresh and len(managers) == 1 else {}
    model = re.fullmatch(r"iLO (\d{1,2})", text(manager, "ManagerType") or "")
    version = re.fullmatch(r"\d+(\.\d+)+", text(manager, "ManagerFirmwareVersion") or "")
    return Bmc(model[0], int(model[1]), version[0]) if model and version else None


def _read_bmc(machine: Machine) -> Bmc:
    links = sequence(related(machine.system, "ManagedBy"))
    managers = machine.browser.each(links[:1]) if links else machine.browser.members(related(machine.root, "Managers"))
    manager = managers.members[0] if len(managers.members) == 1 else {}
    model = text(manager, "Model")
    firmware = text(manager, "FirmwareVersion") or text(manager, "Firmware", "Current", "VersionString")
    # iLO 5 says "iLO 5 v2.72", and iLO 7 "1.14.00 May 28 2025".
    ilo = re.search(r"\biLO ?(\d{1,2})\b", f"{model} {firmware}")
    if ilo is None:
        return Bmc(model, None, firmware)
    version = re.search(r"\d+(\.\d+)+", firmware or "")
    return Bmc(model or ilo[0], int(ilo[1]), version[0] if version else None)
