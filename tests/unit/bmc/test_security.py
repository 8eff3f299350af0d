import pytest

from tests.lab.bmc import build_server
from tests.unit.bmc.support import SYSTEM, messages, read

BIOS = f"{SYSTEM}/bios"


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
