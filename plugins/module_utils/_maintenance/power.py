"""The steps through the BMC. Each is recorded on the Node before it is taken, so that none is taken twice."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from .._bmc.control.remote import RemoteControl
from .._bmc.errors import ControlError
from .._common.text import for_inventory, some
from .._model.maintenance import DRAINED, OFF, STARTING, STOPPING
from .outcome import SetbackError
from .outing import Outing, if_reachable
from .signs import boot_of, out_of_service

# What Dell's own scripts allow before they force a server off.
_GRACE = 300
# In which a shutdown that a killed run may have asked for shows, or a server that it may have started reports.
LINGER = 30
_LED_PATIENCE = 10
_CONSOLE = "Look at its console, or raise maintenance_timeout."


def light(outing: Outing) -> None:
    """An LED that is lit already is somebody else's, and stays so."""
    if (bmc := outing.bmc) and not outing.server.bmc_fault:
        _switch_led(outing, bmc, "lit", partial(_light, outing, bmc))


def _light(outing: Outing, bmc: RemoteControl) -> None:
    if not bmc.state().locator:
        outing.note(lit=True)
        try:
            bmc.set_locator(True)
        except ControlError as error:
            outing.note(lit=error.changed and error.may_pass)
            raise


def darken(outing: Outing) -> None:
    if (bmc := outing.bmc) and outing.record.lit:
        _switch_led(outing, bmc, "turned off", partial(bmc.set_locator, False))


def _switch_led(outing: Outing, bmc: RemoteControl, what: str, switch: Callable[[], object]) -> None:
    """Some BMCs have no LED, and iLO's Operator role may not switch it. That holds no repair up."""
    patience, bmc.patience = bmc.patience, min(bmc.patience, _LED_PATIENCE)
    try:
        switch()
    except ControlError as error:
        if error.kind == "wrong_server":
            raise
        outing.job.warn(f"The locator LED of {outing.server.name} was not {what}. {for_inventory(str(error))}")
    finally:
        bmc.patience = patience


def set_bios(outing: Outing, bmc: RemoteControl) -> None:
    outing.turn.bios = changes = bmc.plan_bios().changes
    outing.note(bios={**outing.record.bios, **{change.setting: change.wanted for change in changes}})
    outing.say(f"setting {some(change.setting for change in changes) or 'nothing more'} in its BIOS")
    bmc.stage_bios()


def power_off(outing: Outing, bmc: RemoteControl) -> None:
    _catch_up(outing, bmc)
    _shut_down(outing, bmc, until_rebooted=False)
    if outing.record.dead:
        outing.edit(out_of_service)
    outing.across_the_outage(partial(outing.note, step=OFF))


def power_cycle(outing: Outing, bmc: RemoteControl) -> None:
    """Carries on from any step, up to the one in which the server is switched on."""
    _catch_up(outing, bmc)
    was_started = outing.record.step == STOPPING and (_has_booted(outing) or bmc.state().in_post)
    if outing.record.step in (DRAINED, STOPPING) and not was_started:
        _shut_down(outing, bmc, until_rebooted=True)
    outing.across_the_outage(partial(outing.note, step=STARTING))
    if bmc.power_on():
        outing.say("off; powering on")


def linger(outing: Outing, bmc: RemoteControl) -> None:
    """After a run that was cut short while the server shut down."""

    def awaited() -> str | None:
        if_reachable(partial(outing.look, patient=False))
        is_settled = _has_booted(outing) or not bmc.state().is_up
        return None if is_settled else "a sign of the shutdown that an earlier run may have begun"

    outing.wait(awaited, min(LINGER, outing.server.terms.timeout))


def _catch_up(outing: Outing, bmc: RemoteControl) -> None:
    """Asking for a shutdown twice does no harm, but for two cases.

    A power button also turns a server on. And with the API server down, a run cannot record that it has done so.
    """
    if outing.record.step == STOPPING and (outing.node.is_control_plane or bmc.state().shutdown_toggles):
        linger(outing, bmc)


def _has_booted(outing: Outing) -> bool:
    return boot_of(outing.node) != outing.record.boot_id


def _shut_down(outing: Outing, bmc: RemoteControl, until_rebooted: bool) -> None:
    """Returns once the BMC shows Off, or if `until_rebooted`, once the OS has restarted instead."""
    terms, earlier = outing.server.terms, outing.record
    again = earlier.step == STOPPING and not _has_booted(outing)
    outing.note(step=STOPPING, reboots=True, boot_id=boot_of(outing.node))

    def awaited() -> str | None:
        if_reachable(partial(outing.look, patient=False))
        return None if (until_rebooted and _has_booted(outing)) or bmc.state().is_off else "it to power off"

    def take_back() -> None:
        """It still runs, so the next run asks anew, and `end` expects no boot."""
        was_due = earlier.reboots and earlier.step != STOPPING
        if_reachable(partial(outing.note, step=DRAINED, reboots=was_due, boot_id=earlier.boot_id, patient=False))

    try:
        if bmc.shut_down(again=again and not outing.node.ready):
            outing.say("shutting down")
    except ControlError as error:
        if not (error.may_pass or again):
            take_back()
        raise
    grace = min(_GRACE, terms.timeout) if terms.force_off else terms.timeout
    if not outing.wait(awaited, grace):
        return
    if terms.force_off:
        outing.say(f"still on after {grace} s; cutting its power, since maintenance_force_off is set")
        bmc.force_off()
        outing.turn.events.append("forced off")
        bmc.wait_until_off(terms.timeout)
        return
    take_back()
    message = f"it was asked to shut down, and is still on after {grace} s. {_CONSOLE}"
    raise SetbackError(message, "It did not shut down", "maintenance_force_off")
