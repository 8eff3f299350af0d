"""A BMC's accounts, and where it shows what they may do."""

from dataclasses import dataclass

ADMIN = "operator"
ADMIN_PASSWORD = "lab-admin-secret"
# `config` covers the LED and firmware. Other vendors have one privilege for all three.
ILO_PRIVILEGES = {"power": "VirtualPowerAndResetPriv", "bios": "HostBIOSConfigPriv", "config": "iLOConfigPriv"}
ACCOUNT_SERVICE = "/redfish/v1/AccountService"


@dataclass(frozen=True)
class Account:
    password: str
    privileges: tuple[str, ...] = tuple(ILO_PRIVILEGES)

    def may(self, privilege, layout):
        if not layout.hpe:
            return set(self.privileges) == set(ILO_PRIVILEGES)
        return ("config" if layout.is_ilo4 and privilege == "bios" else privilege) in self.privileges


def session_resource(path, username, account, layout):
    granted = {name: short in account.privileges for short, name in ILO_PRIVILEGES.items()}
    if layout.is_ilo4:
        del granted["HostBIOSConfigPriv"]
    oem = {"Hp" if layout.is_ilo4 else "Hpe": {"Privileges": {"LoginPriv": True, **granted}}} if layout.hpe else {}
    return {"@odata.id": path, "UserName": username, "Oem": oem}


def account_tree(accounts, layout):
    base = ACCOUNT_SERVICE.lower()
    roles = {"operator": ["Login", "ConfigureSelf", "ConfigureComponents"], "readonly": ["Login", "ConfigureSelf"]}
    members = {
        f"{base}/accounts/{number}": {
            "UserName": name,
            "Links": {"Role": {"@odata.id": f"{base}/roles/{'operator' if each.may('power', layout) else 'readonly'}"}},
        }
        for number, (name, each) in enumerate(accounts.items(), 1)
    }
    return {
        base: {"Accounts": {"@odata.id": f"{base}/accounts"}},
        f"{base}/accounts": {"Members": [{"@odata.id": path} for path in members]},
        **members,
        **{f"{base}/roles/{role}": {"AssignedPrivileges": assigned} for role, assigned in roles.items()},
    }
