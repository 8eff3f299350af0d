"""Settings that wait for the next boot: iLO checks them only then, and iDRAC needs a job."""

from .replies import RefusalError, Reply, json_reply
from .trees import key_of

READ_ONLY = ("SecureBootStatus", "TpmState")
_OPEN_JOBS = ("Scheduling", "Scheduled")


class Bios:
    """`ignored` names the settings that the BIOS takes, reports as applied, and leaves as they were."""

    def __init__(self, service):
        self.ignored = set()
        self._service = service

    @property
    def current(self):
        return self._service.layout().current

    def leave_pending(self, **attributes):
        """As another administrator would."""
        with self._service.lock:
            plain = self._service.layout().is_ilo4
            timed = {"Attributes": attributes, "@Redfish.SettingsApplyTime": {"ApplyTime": "OnReset"}}
            self.patch(attributes if plain else timed if self._service.layout().is_dell else {"Attributes": attributes})

    def patch(self, body):
        layout = self._changeable()
        attributes = body if layout.is_ilo4 else body.get("Attributes")
        is_timed = "@Redfish.SettingsApplyTime" in body
        takes_time = "SupportedApplyTimes" in layout.bios.get("@Redfish.Settings", ())
        if not attributes or (is_timed and not takes_time) or (layout.is_ilo4 and "Attributes" in body):
            raise RefusalError(400, "PropertyUnknown")
        if layout.is_dell and self._open_jobs(layout):
            raise RefusalError(400, "SYS011", "IDRAC.2.8")  # Pending values are already committed.
        for name, value in {} if layout.hpe else attributes.items():
            if problem := _problem(layout, name, value):
                raise RefusalError(400, problem)
        layout.pending.update(attributes)
        if layout.is_dell and is_timed:
            return Reply(202, headers={"Location": self.add_job("BIOSConfiguration")["@odata.id"]})
        return json_reply({})

    def patch_secure_boot(self, body):
        layout = self._changeable()
        if list(body) != ["SecureBootEnable"] or not isinstance(body["SecureBootEnable"], bool):
            raise RefusalError(400, "PropertyNotWritable")
        if layout.current.get("BootMode", "Uefi") != "Uefi":
            raise RefusalError(400, "UnsupportedOperationInLegacyBootMode", "iLO.2.15")
        if layout.is_dell:
            self.leave_pending(SecureBoot=_word(body["SecureBootEnable"]))
        else:
            layout.secure_boot |= body
        return json_reply({})

    def add_job(self, kind):
        with self._service.lock:
            layout = self._service.layout(to_change=True)
            name = f"JID_{len(layout.jobs['Members']) + 1:012}"
            path = f"{layout.jobs['@odata.id']}/{name}"
            job = layout.tree[key_of(path)] = {"@odata.id": path, "Id": name, "JobType": kind, "JobState": "Scheduling"}
            layout.jobs["Members"].append({"@odata.id": path})
            self._service.later(self._service.host.times.job, lambda: job.update(JobState="Scheduled"))
            return job

    def apply(self):
        layout = self._service.layout(to_change=True)
        due = [job for job in self._open_jobs(layout) if job["JobState"] == "Scheduled"]
        for job in due:
            job["JobState"] = "Completed"
        if layout.is_dell and not any(job["JobType"] == "BIOSConfiguration" for job in due):
            return
        pending, current = layout.pending, layout.current
        settings = {name: value for name, value in pending.items() if name != "links"}
        current |= {n: v for n, v in settings.items() if n not in self.ignored and not _problem(layout, n, v)}
        if current.get("EmbeddedUefiShell") == "Disabled" and "UefiShellScriptVerification" in current:
            current["UefiShellScriptVerification"] = "Disabled"
        self._apply_secure_boot(layout)
        for name in settings:
            del pending[name]
        pending |= {name: current[name] for name in settings if name in current and layout.hpe}  # iLO lists them all.
        if layout.hpe and not layout.is_ilo4:
            layout.bios["@Redfish.Settings"]["Messages"] = [{"MessageId": "Base.1.0.Success"}]

    def _apply_secure_boot(self, layout):
        switch = layout.secure_boot
        if "SecureBootEnable" not in switch:
            return
        if layout.is_dell:
            switch["SecureBootEnable"] = layout.current["SecureBoot"] == "Enabled"
        if "SecureBootStatus" in self.ignored:
            return
        is_on = switch["SecureBootEnable"] and switch.get("SecureBootMode") != "SetupMode"
        switch |= {"SecureBootCurrentState": is_on} if layout.is_ilo4 else {"SecureBootCurrentBoot": _word(is_on)}
        if "SecureBootStatus" in layout.current:
            layout.current["SecureBootStatus"] = _word(is_on)

    def _changeable(self):
        if self._service.host.phase == "post":
            is_ilo = self._service.layout().hpe
            raise (
                RefusalError(400, "UnableToModifyDuringSystemPOST", "iLO.2.15")
                if is_ilo
                else RefusalError(503, "ServiceTemporarilyUnavailable")
            )
        return self._service.layout(to_change=True)

    def _open_jobs(self, layout):
        jobs = [layout.tree[key_of(link["@odata.id"])] for link in layout.jobs["Members"]] if layout.is_dell else []
        return [job for job in jobs if job["JobState"] in _OPEN_JOBS]


def choices_for(value):
    pairs = (("Enabled", "Disabled"), ("Enable", "Disable"), ("Locked", "Unlocked"), ("Uefi", "LegacyBios"))
    return next((pair for pair in pairs if value in pair), ())


def _problem(layout, name, value):
    if name not in layout.current:
        return "PropertyUnknown"
    if name in READ_ONLY:
        return "PropertyNotWritable"
    if type(value) is not type(layout.current[name]):
        return "PropertyValueTypeError"
    choices = choices_for(layout.current[name])
    return "PropertyValueNotInList" if choices and value not in choices else None


def _word(switch):
    return "Enabled" if switch else "Disabled"
