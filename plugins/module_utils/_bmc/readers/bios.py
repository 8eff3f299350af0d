"""BIOS settings, under the many names that vendors give them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ..._common.values import as_switch
from ..errors import ResourceError
from ..resources import Resource, mapping, related, text
from ..verdicts.security import DEFAULT_BASELINE, Baseline, SecurityVerdict, judge_security
from .machine import Machine

# Names in the form that `_plain_names` gives them, the most telling first.
VIRTUALIZATION = (
    "procvirtualization",
    "procamdvirtualization",
    "intelvirtualizationtechnology",
    "processorvmxenable",
    "svmmode",
    "intelvt",
    "vmx",
)
IOMMU = (
    "intelprocvtd",
    "procamdiovt",
    "procamdiommu",
    "vtdsupport",
    "intelvtfordirectediovtd",
    "intelvtfordirectedio",
    "intelvtd",
    "iommusupport",
    "iommu",
)
SRIOV = ("sriov", "sriovglobalenable", "sriovsupport", "sriovenable")
AES = ("aesni", "procaes")
_ILO4_LACKS = ("UefiShellScriptVerification",)
_HPE_ONLY = ("AssetTagProtection", "UefiShellScriptVerification", "UefiShellStartup")
_NO_BIOS = "this BMC offers no BIOS settings"


@dataclass(frozen=True)
class BiosSettings:
    values: Mapping[str, str]
    problem: str | None = None

    def switch(self, names: tuple[str, ...]) -> bool | None:
        """None also for a value such as Auto, which doesn't say what the firmware chose."""
        return as_switch(self.values.get(self.find(names) or ""))

    def find(self, names: tuple[str, ...]) -> str | None:
        """This BIOS's own name for a setting."""
        return next((self._own_names[name] for name in names if name in self._own_names), None)

    @cached_property
    def _own_names(self) -> dict[str, str]:
        return {alias: name for name in self.values for alias in _plain_names(name)}


def bios_link(machine: Machine) -> object:
    return related(machine.hpe, "BIOS") or related(machine.system, "Bios")


def secure_boot_link(machine: Machine) -> object:
    return related(machine.system, "SecureBoot") or related(machine.hpe, "SecureBoot")


def attributes_of(machine: Machine, bios: Resource) -> Resource:
    """iLO 4, and early iLO 5 firmware, have no Attributes wrapper."""
    return mapping(bios, "Attributes") or (bios if machine.is_ilo else {})


def read_settings(machine: Machine) -> BiosSettings:
    link = bios_link(machine)
    if link is None:
        return BiosSettings({}, _NO_BIOS)
    try:
        bios = machine.browser.get(link)
    except ResourceError as error:
        return BiosSettings({}, str(error))
    attributes = attributes_of(machine, bios)
    values = {name: text(str(value)) for name, value in attributes.items() if isinstance(value, str | int)}
    return BiosSettings({name: value for name, value in values.items() if value is not None})


def read_secure_boot(machine: Machine, settings: BiosSettings) -> str | None:
    """Enabled, Disabled, or the mode in which it is switched on and yet lets anything boot."""
    if machine.is_ilo and (status := _word(as_switch(settings.values.get("SecureBootStatus")))):
        return status
    try:
        resource = machine.browser.get(secure_boot_link(machine))
    except ResourceError:
        return None
    enabled = resource.get("SecureBootEnable")
    current = None if machine.why_idle else as_switch(text(resource, "SecureBootCurrentBoot"))
    # SecureBootEnable is a wish for the next boot, and protects nothing until then.
    is_on = (enabled and current is not False) if isinstance(enabled, bool) else current
    mode = text(resource, "SecureBootMode")
    return mode if mode in ("SetupMode", "AuditMode") and (is_on or enabled is True) else _word(is_on)


def read_tpm(system: Resource, settings: BiosSettings) -> bool | None:
    modules = system.get("TrustedModules")
    states = [text(module, "Status", "State") for module in modules] if isinstance(modules, list) else []
    if "Enabled" in states or (states and None not in states):
        return "Enabled" in states
    return {"PresentEnabled": True, "PresentDisabled": False, "NotPresent": False}.get(
        settings.values.get("TpmState", "")
    )


def check_baseline(
    machine: Machine, settings: BiosSettings, secure_boot: str | None, baseline: Baseline
) -> SecurityVerdict:
    values, skip = dict(settings.values), set()
    aes = None if machine.is_ilo else _word(settings.switch(AES))
    if machine.is_ilo4:
        skip |= {name for name in _ILO4_LACKS if name not in values}
    if machine.is_ilo and as_switch(values.get("EmbeddedUefiShell")) is False:
        # The shell's settings then have no effect, and the BIOS forces script verification off.
        skip |= {name for name, _wanted in baseline if name.startswith("UefiShell")}
    if not machine.is_ilo and dict(baseline) == dict(DEFAULT_BASELINE):
        # It is in HPE's terms, and others use some of its names with other meanings.
        values, skip = {}, set(_HPE_ONLY)
        if settings.problem in (None, _NO_BIOS) and not aes:
            skip.add("ProcAes")
    values |= {name: value for name, value in (("SecureBootStatus", secure_boot), ("ProcAes", aes)) if value}
    return judge_security(values, baseline, skip=skip, problem=settings.problem)


def _word(switch: bool | None) -> str | None:
    return None if switch is None else "Enabled" if switch else "Disabled"


@lru_cache(maxsize=4096)  # A fleet repeats the same few hundred names.
def _plain_names(name: str) -> tuple[str, str]:
    """Supermicro adds a suffix, as in SR_IOVSupport_0047, and Lenovo a menu, as in Processors_SVMMode."""
    bare = re.sub(r"[_#][0-9A-F]{4}$", "", name).lower()
    return re.sub(r"[\W_]", "", bare), re.sub(r"[\W_]", "", bare.partition("_")[2])
