"""Adds to one of the lab's own trees the resources through which a server is changed."""

from .accounts import ACCOUNT_SERVICE
from .bios import READ_ONLY, choices_for
from .firmware import SIMPLE_UPDATE, SYSTEM_ROM, UPDATE_SERVICE
from .trees import key_of, system_of

_RESET_TYPES = ["On", "ForceOff", "GracefulShutdown", "ForceRestart", "Nmi", "PushPowerButton", "GracefulRestart"]
_REGISTRY = "BiosAttributeRegistryLab.v1_0_0"


def add_controls(tree, spec):
    def add(path, **fields):
        tree[key_of(path)] = {"@odata.id": path, "Id": path.rpartition("/")[2], **fields}
        return {"@odata.id": path}

    root, system = tree["/redfish/v1"], system_of(tree)
    base = system["@odata.id"]
    parameters = [{"Name": "ResetType", "AllowableValues": _RESET_TYPES}]
    reset = {"target": f"{base}/Actions/ComputerSystem.Reset"}
    if spec.generation or spec.dell:
        reset["ResetType@Redfish.AllowableValues"] = list(_RESET_TYPES)
    else:
        reset["@Redfish.ActionInfo"] = add(f"{base}/ResetActionInfo", Parameters=parameters)["@odata.id"]
        system["BootProgress"] = {"LastState": "OSRunning" if spec.powered else "None"}
    system["Actions"] = {"#ComputerSystem.Reset": reset}

    holder = tree["/redfish/v1/chassis/1"] if spec.generation == 7 else system
    word = {"IndicatorLED": "Lit" if spec.dell else "Off"}
    holder |= word if spec.generation == 5 or spec.dell else {"LocationIndicatorActive": False}

    bios = tree[key_of(f"{base}/Bios")]
    current = bios["Attributes"]
    current["BootMode"] = "LegacyBios" if spec.legacy_boot else "Uefi"
    state = "Enabled" if spec.hardened else "Disabled"
    mode = "SetupMode" if spec.setup_mode else "UserMode"
    tree[key_of(f"{base}/SecureBoot")] |= {"SecureBootCurrentBoot": state, "SecureBootMode": mode}
    settings = add(f"{base}/Bios/Settings", Attributes=dict(current) if spec.generation else {})
    bios |= {"AttributeRegistry": _REGISTRY, "@Redfish.Settings": {"SettingsObject": settings}}
    if spec.dell:
        current["SecureBoot"] = state
        bios["@Redfish.Settings"]["SupportedApplyTimes"] = ["OnReset"]
        system |= {"Manufacturer": "Dell Inc.", "Oem": {"Dell": {}}}
        jobs = add("/redfish/v1/Managers/1/Oem/Dell/Jobs", Members=[])
        tree["/redfish/v1/managers/1"]["Links"] = {"Oem": {"Dell": {"Jobs": jobs}}}

    rules = [
        {"AttributeName": name, "ReadOnly": name in READ_ONLY, "Value": [{"ValueName": x} for x in choices_for(value)]}
        for name, value in current.items()
    ]
    stored = add(f"/redfish/v1/RegistryStore/en/{_REGISTRY}", RegistryEntries={"Attributes": rules})
    listed = add(f"/redfish/v1/Registries/{_REGISTRY}", Location=[{"Language": "en", "Uri": stored["@odata.id"]}])
    rom = add(SYSTEM_ROM, Name="System ROM", Version=system["BiosVersion"], Updateable=True)
    root |= {
        "Registries": add("/redfish/v1/Registries", Members=[listed]),
        "AccountService": {"@odata.id": ACCOUNT_SERVICE},
        "UpdateService": add(
            UPDATE_SERVICE,
            Actions={"#UpdateService.SimpleUpdate": {"target": SIMPLE_UPDATE}},
            FirmwareInventory=add(f"{UPDATE_SERVICE}/FirmwareInventory", Members=[rom]),
        ),
    }


def add_ilo4_controls(tree, spec):
    system, bios = system_of(tree), tree["/rest/v1/systems/1/bios"]
    system |= {"Type": "ComputerSystem.0.9.6", "IndicatorLED": "Off"}
    bios |= {"BootMode": "LegacyBios" if spec.legacy_boot else "Uefi", "CustomPostMessage": ""}
    settings, secure_boot = "/rest/v1/Systems/1/bios/Settings", "/rest/v1/Systems/1/SecureBoot"
    tree[key_of(settings)] = {**bios, "links": {"self": {"href": settings}}}
    bios["links"]["Settings"] = {"href": settings}
    tree[key_of(secure_boot)] = dict.fromkeys(("SecureBootEnable", "SecureBootCurrentState"), spec.hardened)
    system["Oem"]["Hp"]["links"]["SecureBoot"] = {"href": secure_boot}
