import pytest

from tests.lab.bmc import build_server
from tests.lab.bmc.trees import load_capture, of_kind
from tests.unit.bmc.support import SYSTEM, messages, read

BIOS = f"{SYSTEM}/bios"
SHELL = ["UefiShellScriptVerification", "UefiShellStartup"]


@pytest.mark.parametrize(("generation", "skipped"), [(4, ["UefiShellScriptVerification"]), (5, []), (6, []), (7, [])])
def test_a_hardened_ilo_is_ok(generation, skipped):
    security = read(build_server("a", generation=generation))["security"]
    assert security == {"status": "OK", "findings": [], "skipped": skipped, "secure_boot": True, "tpm": True}


@pytest.mark.parametrize(
    ("setting", "value", "wanted"),
    [
        ("SecureBootStatus", "Disabled", "Enabled"),
        ("AssetTagProtection", "Unlocked", "Locked"),
        ("UefiShellScriptVerification", "Disabled", "Enabled"),
        ("UefiShellStartup", "Enabled", "Disabled"),
        ("ProcAes", "Disabled", "Enabled"),
    ],
)
def test_each_setting_of_the_baseline_degrades(setting, value, wanted):
    tree = build_server("a")
    tree[BIOS]["Attributes"][setting] = value
    security = read(tree)["security"]
    message = f"{setting} is {value}, wanted {wanted}"
    assert security["status"] == "Degraded"
    assert security["findings"] == [{"setting": setting, "value": value, "wanted": wanted, "message": message}]


def test_only_ilo4_may_lack_script_verification():
    tree = build_server("a")
    del tree[BIOS]["Attributes"]["UefiShellScriptVerification"]
    security = read(tree)["security"]
    assert (security["status"], security["skipped"]) == ("Unknown", [])
    assert [finding["setting"] for finding in security["findings"]] == ["UefiShellScriptVerification"]


def test_a_baseline_that_is_wholly_skipped_is_not_ok():
    facts = read(build_server("a", generation=4), security_baseline={"UefiShellScriptVerification": "Enabled"})
    assert facts["security"]["status"] == "Unknown"


def test_another_vendor_is_judged_by_its_own_names_in_a_baseline_of_the_users():
    tree = build_server("a", generation=None)
    tree[BIOS]["Attributes"]["AssetTagProtection"] = "Disabled"
    assert read(tree, security_baseline={"UefiShellStartup": "Disabled"})["security"]["status"] == "Unknown"
    baseline = {"SecureBootStatus": "Enabled", "ProcAes": True, "SvmMode": "enable"}
    assert read(tree, security_baseline=baseline)["security"]["status"] == "OK"
    assert messages(read(tree, security_baseline={"SvmMode": False})["security"]) == [
        "SvmMode is Enabled, wanted False"
    ]


def test_secure_boot_that_waits_for_a_reboot_is_not_in_force():
    tree = build_server("a", generation=None)
    tree[f"{SYSTEM}/secureboot"]["SecureBootCurrentBoot"] = "Disabled"
    security = read(tree)["security"]
    assert (security["status"], security["secure_boot"]) == ("Degraded", False)


@pytest.mark.parametrize(("shell", "status"), [("Disabled", "OK"), ("Enabled", "Degraded")])
def test_without_the_uefi_shell_its_settings_are_skipped(shell, status):
    tree = load_capture("ilo6-dl380a-gen11")
    attributes = of_kind(tree, "Bios")[0]["Attributes"]
    attributes.update(SecureBootStatus="Enabled", AssetTagProtection="Locked", EmbeddedUefiShell=shell)
    security = read(tree)["security"]
    assert (security["status"], security["skipped"]) == (status, SHELL if status == "OK" else [])
    own = read(tree, security_baseline={"UefiShellScriptVerification": "Enabled", "ProcAes": "Enabled"})
    assert own["security"]["status"] == status


def with_secure_boot(name, mode="DeployedMode"):
    tree = load_capture(name)
    for resource in of_kind(tree, "SecureBoot"):
        resource.update(SecureBootEnable=True, SecureBootCurrentBoot="Enabled", SecureBootMode=mode)
    return tree


@pytest.mark.parametrize(
    ("name", "lacks"),
    [("dell-r750", []), ("supermicro-821ge", []), ("nvidia-dgx-h100", ["ProcAes"]), ("nvidia-gb200", ["ProcAes"])],
)
def test_other_vendors_pass_the_default_baseline_on_what_they_have(name, lacks):
    security = read(with_secure_boot(name))["security"]
    assert (security["status"], security["skipped"]) == ("OK", ["AssetTagProtection", *SHELL, *lacks])


@pytest.mark.parametrize("mode", ["SetupMode", "AuditMode"])
def test_secure_boot_that_lets_anything_boot_is_not_in_force(mode):
    security = read(with_secure_boot("supermicro-821ge", mode))["security"]
    assert (security["status"], security["secure_boot"]) == ("Degraded", False)
    assert messages(security) == [f"SecureBootStatus is {mode}, wanted Enabled"]


def test_aes_counts_where_it_is_reported_and_is_unknown_where_the_bios_cannot_be_read():
    tree = build_server("a", generation=None)
    tree[BIOS]["Attributes"]["AesNi"] = "Disabled"
    assert messages(read(tree)["security"]) == ["ProcAes is Disabled, wanted Enabled"]
    del tree[BIOS]
    assert read(tree)["security"]["status"] == "Unknown"


def test_secure_boot_is_never_skipped():
    tree = build_server("a", generation=None)
    del tree[SYSTEM]["SecureBoot"]
    assert read(tree)["security"]["status"] == "Unknown"
