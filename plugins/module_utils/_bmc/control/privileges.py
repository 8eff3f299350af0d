"""What an account may not do, as far as its BMC says so without being tried."""

from __future__ import annotations

from contextlib import suppress

from ..errors import ResourceError
from ..readers.machine import Machine
from ..readers.parts import hpe_of
from ..resources import mapping, related, sequence, text
from ..transport.session import Session

_STANDARD = "ConfigureComponents"


def needed_privileges(machine: Machine) -> dict[str, str]:
    if not machine.is_ilo:
        return dict.fromkeys(("power", "bios", "locator"), _STANDARD)
    bios = "iLOConfigPriv" if machine.is_ilo4 else "HostBIOSConfigPriv"
    return {"power": "VirtualPowerAndResetPriv", "bios": bios, "locator": "iLOConfigPriv"}


def missing_privileges(session: Session, machine: Machine, username: str) -> dict[str, str]:
    lacking: set[str] = set()
    with suppress(ResourceError):
        if machine.is_ilo:  # The session has them, for a directory's account too.
            granted = mapping(hpe_of(session.own_resource()), "Privileges")
            lacking = {name for name, has in granted.items() if has is False}
        elif (assigned := _assigned(machine, username)) and _STANDARD not in assigned:
            lacking = {_STANDARD}
    return {work: name for work, name in needed_privileges(machine).items() if name in lacking}


def _assigned(machine: Machine, username: str) -> list[object]:
    browser = machine.browser
    service = browser.get(related(machine.root, "AccountService"))
    for account in browser.members(related(service, "Accounts")).members:
        if text(account, "UserName") == username:
            return sequence(browser.get(related(account, "Role")), "AssignedPrivileges")
    return []
