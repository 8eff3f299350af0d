"""The server behind a BMC: its power, its power-on test and its operating system."""

from dataclasses import dataclass

from .replies import RefusalError

# What the System shows in each phase: PowerState, iLO's PostState, and BootProgress.
_SHOWN = {
    "off": ("Off", "PowerOff", "None"),
    "post": ("On", "InPost", "MemoryInitializationStarted"),
    "booted": ("On", "FinishedPost", "OSRunning"),
}


@dataclass
class Times:
    """In seconds. `os` runs from the end of the power-on test to the kubelet, `job` until iDRAC has scheduled one."""

    shutdown: float = 0.2
    post: float = 0.3
    os: float = 0.1
    job: float = 0.1
    flash: float = 0.2
    bmc_restart: float = 0.5


class Host:
    """`history` lists "off", "post", "booted" and "running" as they happen, and "forced" before a cut of a running OS.

    `on_stop` and `on_start` hold what to call when the operating system stops and starts.
    Faults: `ignores_shutdown`; `hangs_in`, "post" or "os"; `fails_at_boot`, the parts that the next boot breaks.
    """

    def __init__(self, service):
        self.times = Times()
        self.history = []
        self.on_stop, self.on_start = [], []
        self.ignores_shutdown = False
        self.hangs_in = None
        self.fails_at_boot = []
        self._service = service
        self._phase = None
        self._status = None
        self._timer = None

    @property
    def phase(self):
        """One of "off", "post", "booted" and "running"."""
        return self._phase or ("off" if self._service.layout().power == "Off" else "running")

    @property
    def boots(self):
        return self.history.count("post")

    def reset(self, kind):
        """As ComputerSystem.Reset."""
        layout = self._service.layout()
        if kind not in layout.reset_types:
            raise RefusalError(400, "ActionParameterValueFormatError")
        is_off = self.phase == "off"
        if kind == "PushPowerButton":
            kind = "On" if is_off else "GracefulShutdown"
        if is_off != (kind in ("On", "ForceOn")):
            raise (
                RefusalError(400, "InvalidOperationForSystemState", "iLO.2.15")
                if layout.hpe
                else RefusalError(409, "PSU501", "IDRAC.2.8")
            )
        if kind == "GracefulShutdown":
            self._shut_down()
        elif kind != "Nmi":
            # GracefulRestart is a hard reset too, as it is on some real ones.
            self.history += [] if is_off else ["forced"]
            self._enter("off" if kind == "ForceOff" else "post")

    def reboot(self):
        """As the operating system's own reboot, which never shows as Off."""
        self._enter("post")

    def lose_power(self):
        self._enter("off")

    def crash(self):
        """The operating system dies, and the power stays on."""
        self.ignores_shutdown = True
        self._stop()
        self._phase = "booted"

    def _shut_down(self):
        if self.phase == "post":
            self._enter("off")
        elif not self.ignores_shutdown:
            self._after(self.times.shutdown, "off")

    def _after(self, seconds, phase):
        def go_on():
            with self._service.lock:
                if self._timer is timer:
                    self._enter(phase)

        self._timer = timer = self._service.later(seconds, go_on)

    def _stop(self):
        if self.phase == "running":
            for call in self.on_stop:
                call()

    def _enter(self, phase):
        with self._service.lock:
            self._stop()
            self._phase, self._timer = phase, None
            self.history.append(phase)
            if phase in _SHOWN:
                self._show(*_SHOWN[phase])
            if phase == "post" and self.hangs_in != "post":
                self._after(self.times.post, "booted")
            elif phase == "booted":
                self._finish_post()
            elif phase == "running":
                for call in self.on_start:
                    call()

    def _finish_post(self):
        self._service.bios.apply()
        self._service.firmware.activate()
        while self.fails_at_boot:
            self._service.fail(self.fails_at_boot.pop())
        if self.hangs_in != "os":
            self._after(self.times.os, "running")

    def _show(self, power, post_state, progress):
        layout = self._service.layout(to_change=True)
        system = layout.system
        if layout.power == "On":
            self._status = system.get("Status")
        on = self._status or {"Health": "OK", "State": "Enabled"}
        system["Status"] = on if power == "On" else {"Health": "Critical", "State": "Disabled"}
        system["Power" if layout.is_ilo4 else "PowerState"] = power
        if layout.hpe:
            layout.hpe["PostState"] = post_state
        if "BootProgress" in system:
            system["BootProgress"]["LastState"] = progress
        if power == "On" and "DeviceDiscovery" in (discovery := layout.hpe.get("DeviceDiscoveryComplete", {})):
            discovery["DeviceDiscovery"] = "vMainDeviceDiscoveryComplete"
            discovery |= {"SmartArrayDiscovery": "Complete"} if "SmartArrayDiscovery" in discovery else {}
