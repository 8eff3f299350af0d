"""Power and the locator LED, on the lab's servers and on the captures."""

import uuid

import pytest

from plugins.module_utils._bmc.control.remote import StateNotReachedError
from plugins.module_utils._bmc.errors import ControlError
from tests.lab.bmc import build_server
from tests.lab.bmc.trees import capture_names, load_capture, system_of

KINDS = {f"ilo{number}": {"generation": number} for number in (4, 5, 6, 7)}
KINDS |= {"standard": {"generation": None}, "dell": {"dell": True}}
WRITES = {
    "shut_down": lambda control: control.shut_down(),
    "force_off": lambda control: control.force_off(),
    "power_on": lambda control: control.power_on(),
    "set_locator": lambda control: control.set_locator(True),
    "stage_bios": lambda control: control.stage_bios(),
}


def refusal(call, *arguments):
    with pytest.raises(ControlError) as caught:
        call(*arguments)
    return caught.value


@pytest.mark.parametrize("kind", [*KINDS, *capture_names()])
def test_each_step_is_sent_once_and_then_found_done(farm, control_for, kind):
    bmc = farm.add(build_server("a", **KINDS[kind]) if kind in KINDS else load_capture(kind))
    bmc.host.times.shutdown = bmc.host.times.post = 0
    bmc.host.reboot()
    control = control_for(bmc)
    control.wait_until_up(20)
    control.set_locator(False)
    bmc.writes.clear()
    assert (control.set_locator(True), control.set_locator(True), bmc.is_lit) == (True, False, True)
    assert (control.power_on(), control.shut_down()) == (False, True)
    assert control.wait_until_off(20).locator is True
    assert (control.shut_down(), control.force_off(), control.power_on(), control.power_on()) == (
        False,
        False,
        True,
        False,
    )
    assert (control.force_off(), control.state().is_off) == (True, True)
    graceful = "PushPowerButton" if kind == "ilo4" else "GracefulShutdown"
    assert [write.what for write in bmc.writes] == bmc.done == ["locator", graceful, "On", "ForceOff"]
    assert bmc.sessions == {}


@pytest.mark.parametrize("kind", ["ilo4", "ilo6", "standard"])
def test_a_server_that_hangs_in_its_power_on_test_is_not_up(farm, control_for, kind):
    bmc = farm.add(build_server("a", powered=False, **KINDS[kind]))
    bmc.host.hangs_in = "post"
    control = control_for(bmc)
    control.power_on()
    with pytest.raises(StateNotReachedError, match=r"to finish its power-on test\. It is in its power-on test"):
        control.wait_until_up(0.1)


@pytest.mark.parametrize("write", WRITES)
def test_nothing_is_sent_to_another_machines_bmc(farm, control_for, write):
    bmc = farm.add(build_server("a", hardened=False, powered=write != "power_on"))
    error = refusal(WRITES[write], control_for(bmc, uuid=str(uuid.uuid4())))
    assert (error.kind, error.changed, bmc.uuid in str(error), bmc.writes) == ("wrong_server", False, True, [])


def test_a_uuid_in_the_other_byte_order_or_an_unusable_one_stands_in_nobodys_way(bmc, control_for):
    for given in (str(uuid.UUID(bytes_le=uuid.UUID(bmc.uuid).bytes)), "03000200-0400-0500-0006-000700080009", ""):
        assert control_for(bmc, uuid=given).state().is_up
    system_of(bmc.tree)["UUID"] = str(uuid.UUID(int=0))
    assert control_for(bmc, uuid=str(uuid.uuid4())).shut_down()


def test_the_only_system_that_answers_is_not_taken_for_the_one_that_was_meant(bmc, control_for):
    bmc.tree["/redfish/v1/systems"]["Members"].append({"@odata.id": "/redfish/v1/Systems/2"})
    assert ("bmc_system" in str(refusal(control_for(bmc).shut_down)), bmc.writes) == (True, [])
    assert control_for(bmc, system="1").set_locator(True)
    assert control_for(bmc, uuid=bmc.uuid).shut_down()


@pytest.mark.parametrize(("kind", "sent"), [("ilo4", ["PushPowerButton"]), ("ilo5", ["GracefulShutdown"] * 2)])
def test_asking_again_never_presses_a_button_that_toggles(farm, control_for, kind, sent):
    bmc = farm.add(build_server("a", **KINDS[kind]))
    bmc.host.ignores_shutdown = True
    control = control_for(bmc)
    control.shut_down()
    control.shut_down(again=True)
    with pytest.raises(StateNotReachedError, match=r"to power off\. It is On"):
        control.wait_until_off(0.1)
    assert bmc.done == sent


@pytest.mark.parametrize(("kind", "shutdown"), [("ilo4", 60), ("ilo5", 0)])
def test_a_shutdown_whose_answer_is_lost_is_not_sent_again_unseen(farm, control_for, kind, shutdown):
    bmc = farm.add(build_server("a", **KINDS[kind]))
    bmc.host.times.shutdown, bmc.host.times.bmc_restart = shutdown, 0
    bmc.inject("restart", on="POST /rest/v1/Systems" if kind == "ilo4" else "ComputerSystem.Reset", times=1)
    assert (control_for(bmc).shut_down(), bmc.struck, len(bmc.writes)) == (True, ["restart"], 1)


def test_without_patience_a_lost_answer_is_an_error_that_admits_a_change(bmc, control_for):
    bmc.inject("reset", on="ComputerSystem.Reset")
    error = refusal(control_for(bmc, patience=0).shut_down)
    assert (error.kind, error.changed, sum("Reset" in target for _, target in bmc.log)) == ("unreachable", True, 1)


def test_a_wait_outlives_a_restart_of_the_bmc_and_the_end_of_its_sessions(bmc, control_for):
    control = control_for(bmc)
    control.shut_down()
    bmc.restart()
    bmc.inject("unauthorized", on="GET /redfish/v1/Systems", times=2)
    assert (control.wait_until_off(20).is_off, bmc.struck) == (True, ["unauthorized"])


def test_a_wait_ends_at_a_refused_login_and_a_first_call_at_a_silent_bmc(bmc, control_for):
    assert (refusal(control_for(bmc, password="wrong").wait_until_off, 20).kind, bmc.refusals) == ("auth", 1)
    bmc.inject("down")
    assert refusal(control_for(bmc, patience=3600).shut_down).kind == "unreachable"


@pytest.mark.parametrize(
    ("kind", "keeps", "missing"),
    [
        ("ilo5", ["bios", "config"], {"power": "VirtualPowerAndResetPriv"}),
        ("ilo6", ["power"], {"bios": "HostBIOSConfigPriv", "locator": "iLOConfigPriv"}),
        ("ilo4", ["power"], {"bios": "iLOConfigPriv", "locator": "iLOConfigPriv"}),
        ("dell", [], dict.fromkeys(("power", "bios", "locator"), "ConfigureComponents")),
    ],
)
def test_a_missing_privilege_is_known_up_front_and_named_when_it_is_met(farm, control_for, kind, keeps, missing):
    bmc = farm.add(build_server("a", hardened=False, **KINDS[kind]))
    assert control_for(bmc).missing_privileges() == {}
    bmc.limit_admin(*keeps)
    assert (control_for(bmc).missing_privileges(), bmc.writes) == (missing, [])
    for work, privilege in missing.items():
        write = WRITES[{"power": "shut_down", "bios": "stage_bios", "locator": "set_locator"}[work]]
        for check_mode in (True, False):
            error = refusal(write, control_for(bmc, check_mode=check_mode))
            assert (error.kind, error.changed, privilege in str(error)) == ("privilege", False, True)
    assert [write.status for write in bmc.writes] == [403] * len(missing)


def test_a_401_to_a_write_is_a_missing_privilege_unless_the_session_has_ended(bmc, control_for):
    bmc.inject("unauthorized", on="ComputerSystem.Reset")
    assert refusal(control_for(bmc).shut_down).kind == "privilege"
    before_the_write = [method for method, _ in bmc.log].index("POST", 2)
    bmc.clear()
    control = control_for(bmc)
    control.state()
    bmc.sessions_end_at = {bmc.requests + before_the_write}
    assert (control.shut_down(), bmc.done) == (True, ["GracefulShutdown"])
    assert sum("Reset" in target for _, target in bmc.log) == 3
