"""BIOS settings, from the plan to the reboot, on the lab's servers and on the captures."""

import pytest

from plugins.module_utils._bmc.errors import ControlError
from tests.lab.bmc import build_server
from tests.lab.bmc.trees import capture_names, load_capture
from tests.lab.processes import wait_for

KINDS = {"ilo4": {"generation": 4}, "ilo6": {"generation": 6}, "standard": {"generation": None}, "dell": {"dell": True}}
# The captures that cannot be hardened, and why.
REFUSED = {
    "supermicro-821ge": "in SetupMode",
    "nvidia-gb200": "in SetupMode",
    "openbmc-stock": "SecureBootStatus could not be read",
    "dmtf-rackmount1": "left pending: EmbeddedSata, NicBoot2, ProcTurboMode",
}


def reboot(bmc):
    bmc.host.times.post = bmc.host.times.os = 0
    bmc.host.reboot()
    wait_for(lambda: bmc.host.phase == "running", "the boot", pause=0.01)


def refused(control):
    with pytest.raises(ControlError) as caught:
        control.stage_bios()
    return str(caught.value)


@pytest.fixture
def unhardened(farm):
    return lambda kind, **more: farm.add(build_server("a", hardened=False, **KINDS[kind], **more))


@pytest.mark.parametrize("kind", [*KINDS, *(name for name in capture_names() if name not in REFUSED)])
def test_one_reboot_hardens_a_server_and_staging_twice_sends_nothing_twice(farm, unhardened, control_for, read, kind):
    bmc = unhardened(kind) if kind in KINDS else farm.add(load_capture(kind))
    bmc.needs_etag = kind in ("standard", "nvidia-dgx-h100")
    control = control_for(bmc)
    plan = control_for(bmc, check_mode=True).stage_bios()
    assert (str(plan.changes[0]), plan.is_staged, bmc.writes) == ("SecureBootStatus: Disabled -> Enabled", False, [])
    assert control.stage_bios().is_staged
    sent = list(bmc.writes)
    assert ([change.pending for change in control.stage_bios().changes], bmc.writes) == (
        [change.wanted for change in plan.changes],
        sent,
    )
    reboot(bmc)
    after = control.plan_bios()
    assert (after.changes, after.refusals, after.others, read(bmc)["security"]["status"]) == ((), (), (), "OK")


@pytest.mark.parametrize("name", REFUSED)
def test_a_capture_that_cannot_be_hardened_is_left_alone(farm, control_for, name):
    bmc = farm.add(load_capture(name))
    assert (REFUSED[name] in refused(control_for(bmc)), bmc.writes) == (True, [])


def test_a_setting_goes_under_the_name_and_in_the_spelling_of_this_bios(farm, control_for):
    bmc = farm.add(load_capture("supermicro-821ge"))
    control_for(bmc, security_baseline={"ProcAes": False}).stage_bios()
    assert [write.body for write in bmc.writes] == [{"Attributes": {"AES_NI_3C75": "Disable"}}]


@pytest.mark.parametrize("kind", KINDS)
def test_secure_boot_is_refused_in_legacy_boot_and_nothing_else_is_set(unhardened, control_for, kind):
    bmc = unhardened(kind, legacy_boot=True)
    assert ("boots in legacy mode" in refused(control_for(bmc)), bmc.writes) == (True, [])


def test_every_refusal_is_given_at_once(unhardened, control_for):
    bmc = unhardened("ilo6", setup_mode=True)
    baseline = {"SecureBootStatus": "Enabled", "TpmState": "NotPresent", "Sriov": "Maybe", "Turbo": "On"}
    message = refused(control_for(bmc, security_baseline=baseline))
    parts = ("in SetupMode", "NotPresent: it is read-only", "use one of Enabled, Disabled", "no such setting")
    assert ([part for part in parts if part not in message], bmc.writes) == ([], [])


@pytest.mark.parametrize("kind", KINDS)
def test_what_somebody_else_left_pending_is_not_applied_by_our_reboot(unhardened, control_for, kind):
    bmc = unhardened(kind)
    name = "Sriov" if kind.startswith("ilo") else "Iommu"
    bmc.bios.leave_pending(**{name: "Disabled"})
    assert (f"left pending: {name}" in refused(control_for(bmc)), bmc.writes) == (True, [])


def test_a_dell_job_of_another_kind_is_somebody_elses(unhardened, control_for):
    bmc = unhardened("dell")
    job = bmc.bios.add_job("FirmwareUpdate")
    assert (f"job {job['Id']}" in refused(control_for(bmc)), bmc.writes) == (True, [])


def test_dell_gets_one_job_for_all_even_if_the_values_were_pending_without_one(unhardened, control_for):
    bmc = unhardened("dell")
    wanted = {"SecureBoot": "Enabled", "Iommu": "Disabled"}
    bmc.bios.patch({"Attributes": wanted})
    control = control_for(bmc, security_baseline={"SecureBootStatus": "Enabled", "Iommu": "off"})
    assert (control.plan_bios().is_staged, control.stage_bios().is_staged) == (False, True)
    reboot(bmc)
    assert ([write.body["Attributes"] for write in bmc.writes], control.plan_bios().changes) == ([wanted], ())


@pytest.mark.parametrize(("kind", "done"), [("ilo6", ["bios", "secure-boot"]), ("dell", ["bios"])])
def test_a_bmc_that_restarts_while_staging_gets_only_the_rest(unhardened, control_for, kind, done):
    bmc = unhardened(kind)
    bmc.host.times.bmc_restart = 0
    bmc.inject("restart", on="PATCH", times=1)
    assert (control_for(bmc).stage_bios().is_staged, bmc.struck) == (True, ["restart"])
    assert [write.what for write in bmc.writes] == done


def test_a_setting_that_the_bios_ignores_still_differs_after_the_reboot(unhardened, control_for):
    bmc = unhardened("ilo6")
    bmc.bios.ignored = {"AssetTagProtection"}
    control = control_for(bmc)
    control.stage_bios()
    reboot(bmc)
    assert list(map(str, control.plan_bios().changes)) == ["AssetTagProtection: Unlocked -> Locked"]


def test_nothing_is_judged_or_set_during_the_power_on_test_but_a_server_that_is_off_is(unhardened, control_for):
    bmc = unhardened("ilo6")
    bmc.host.hangs_in = "post"
    bmc.host.reboot()
    control = control_for(bmc, patience=0)
    assert ("power-on test" in control.plan_bios().refusals[0], "power-on test" in refused(control)) == (True, True)
    bmc.host.lose_power()
    assert (list(bmc.writes), control.stage_bios().is_staged) == ([], True)


def test_settings_that_cannot_be_read_are_not_taken_for_none(unhardened, control_for):
    bmc = unhardened("ilo6")
    bmc.inject("broken-json", on="Bios/Settings")
    assert ("not valid JSON" in refused(control_for(bmc, patience=0)), bmc.writes) == (True, [])
