"""Reads all that a change of BIOS settings depends on."""

from __future__ import annotations

from contextlib import suppress

from ..._common.documents import dig
from ..._common.values import as_switch
from ..errors import ResourceError
from ..readers import bios
from ..readers.machine import Machine
from ..resources import Resource, link_path, mapping, related, sequence, text
from ..verdicts.security import Baseline, SecurityFinding
from .bios_plan import SECURE_BOOT, AttributeRule, BiosJob, BiosView

# Without an Attributes wrapper, these stand among the settings.
_NOT_SETTINGS = ("AttributeRegistry", "Description", "Id", "Modified", "Name", "Type")
_ENDED = ("Completed", "CompletedWithErrors", "Failed", "RebootCompleted", "RebootFailed", "Cancelled", "Deleted")


def read_bios(machine: Machine, baseline: Baseline) -> tuple[tuple[SecurityFinding, ...], BiosView]:
    """Unlike for the facts, a resource that is there and cannot be read is an error."""
    resource, secure_boot = (_offered(machine, link(machine)) for link in (bios.bios_link, bios.secure_boot_link))
    settings = bios.read_settings(machine)
    status = bios.read_secure_boot(machine, settings)
    findings = bios.check_baseline(machine, settings, status, baseline).findings
    link = dig(resource, "@Redfish.Settings", "SettingsObject") or related(resource, "Settings")
    aliases = {
        "ProcAes": None if machine.is_ilo else settings.find(bios.AES),
        # iDRAC runs one job at a time, and would make another for the SecureBoot resource.
        SECURE_BOOT: "SecureBoot" if machine.is_dell and "SecureBoot" in settings.values else None,
    }
    boot_mode = settings.values.get(settings.find(("bootmode", "bootmodeselect", "systembootmode")) or "", "")
    return findings, BiosView(
        current=_settings(machine, resource),
        pending=None if link is None else _settings(machine, _offered(machine, link_path(link))),
        aliases={name: alias for name, alias in aliases.items() if alias},
        rules=_rules(machine, text(resource, "AttributeRegistry")) if findings else {},
        secure_boot=secure_boot,
        is_secure_now=as_switch(status),
        is_legacy_boot=boot_mode.lower().startswith(("legacy", "bios")),
        jobs=_jobs(machine) if machine.is_dell else None,
    )


def _offered(machine: Machine, link: object) -> Resource:
    try:
        return {} if link is None else machine.browser.get(link)
    except ResourceError as error:
        if error.is_not_offered:
            return {}
        raise


def _settings(machine: Machine, resource: Resource) -> Resource:
    attributes = bios.attributes_of(machine, resource)
    return {
        name: value
        for name, value in attributes.items()
        if isinstance(value, str | int) and not (attributes is resource and (name in _NOT_SETTINGS or "@" in name))
    }


def _jobs(machine: Machine) -> list[BiosJob]:
    manager = machine.browser.get(next(iter(sequence(related(machine.system, "ManagedBy"))), None))
    link = dig(manager, "Links", "Oem", "Dell", "Jobs") or f"{link_path(manager)}/Jobs"
    listing = machine.browser.members(link).if_offered()
    if listing.problem:
        raise ResourceError("its list of jobs", f"cannot be read: {listing.problem}")
    return [
        BiosJob(text(job, "Id") or "?", state, text(job, "JobType") == "BIOSConfiguration")
        for job in listing.members
        if (state := text(job, "JobState") or "Unknown") not in _ENDED
    ]


def _rules(machine: Machine, registry: str | None) -> dict[str, AttributeRule]:
    """Many BMCs serve no registry. The BIOS then has the last word, at the reboot."""
    with suppress(ResourceError):
        return {
            text(entry, "AttributeName") or text(entry, "Name") or "": AttributeRule(
                mapping(entry).get("ReadOnly") is True,
                tuple(filter(None, (text(choice, "ValueName") for choice in sequence(entry, "Value")))),
            )
            for entry in sequence(_registry(machine, registry or ""), "RegistryEntries", "Attributes")
        }
    return {}


def _registry(machine: Machine, name: str) -> Resource:
    entries = machine.browser.entries(related(machine.root, "Registries")) if name else ()
    by_name = {(link_path(each) or "").rstrip("/").rpartition("/")[2].lower(): each for each in entries}
    # iDRAC lists it under another version than its BIOS names.
    kin = (each for listed, each in by_name.items() if listed.partition(".")[0] == name.lower().partition(".")[0])
    places = sequence(machine.browser.get(by_name.get(name.lower()) or next(kin, None)), "Location")
    english = (mapping(each).get("Uri") for each in places if (text(each, "Language") or "").startswith("en"))
    return machine.browser.get(next(english, None))
