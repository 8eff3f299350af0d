"""Where a tree, made up or captured, keeps what can be changed."""

from .trees import key_of


class Layout:
    def __init__(self, tree):
        self.tree = tree
        self.is_ilo4 = "/rest/v1/systems/1" in tree
        members = [{"href": "/rest/v1/systems/1"}] if self.is_ilo4 else tree["/redfish/v1/systems"]["Members"]
        hosts = [path for path in map(path_of, members) if "Bios" in tree.get(path, ())]
        self.system_path = hosts[0]
        self.system = tree[self.system_path]
        oem = self.system.get("Oem", {})
        self.hpe = oem.get("Hpe") or oem.get("Hp") or {}
        self.is_dell = "Dell" in oem
        links = self.hpe["links"] if self.is_ilo4 else self.system
        self.bios = tree[path_of(links.get("BIOS") or links["Bios"])]
        self.secure_boot_path = path_of(links.get("SecureBoot"))
        self.secure_boot = tree.get(self.secure_boot_path, {})
        settings = self.bios.get("@Redfish.Settings", {}).get("SettingsObject")
        self.settings_path = path_of(settings or self.bios.get("links", {}).get("Settings"))

    @property
    def current(self):
        return self.bios if self.is_ilo4 else self.bios.get("Attributes", {})

    @property
    def pending(self):
        settings = self.tree.get(self.settings_path, {})
        return settings if self.is_ilo4 else settings.setdefault("Attributes", {})

    @property
    def power(self):
        return self.system["Power" if self.is_ilo4 else "PowerState"]

    @property
    def reset_action(self):
        return self.system.get("Actions", {}).get("#ComputerSystem.Reset", {})

    @property
    def reset_types(self):
        if self.is_ilo4:
            return ["On", "ForceOff", "ForceRestart", "Nmi", "PushPowerButton"]
        listed = self.reset_action.get("ResetType@Redfish.AllowableValues")
        return listed or self.tree[key_of(self.reset_action["@Redfish.ActionInfo"])]["Parameters"][0]["AllowableValues"]

    @property
    def jobs(self):
        """iDRAC's collection, which the capture lacks."""
        path = self.tree[path_of(self.system["Links"]["ManagedBy"][0])]["Links"]["Oem"]["Dell"]["Jobs"]["@odata.id"]
        return self.tree.setdefault(key_of(path), {"@odata.id": path, "Members": []})


def path_of(link):
    return key_of(link.get("@odata.id") or link["href"]) if link else None
