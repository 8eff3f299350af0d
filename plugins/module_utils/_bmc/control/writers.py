"""Every write to a BMC: sushy's own calls, and proliantutils' for iLO 4, inside our session."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ..errors import BmcError
from ..libraries import require
from ..readers.bios import bios_link, secure_boot_link
from ..readers.machine import Machine
from ..resources import Resource, link_path, parse_resource, related, text
from ..transport.ris import ris_operations
from ..transport.session import Session


class Writer:
    def __init__(self, session: Session, machine: Machine) -> None:
        self._session = session
        self._machine = machine
        self._connector = _Connector(session)

    def reset(self, reset_type: str) -> None:
        with _library_errors():
            if not self._machine.is_ilo4:
                self._system().reset_system(_sushy("").ResetType(reset_type))
            elif reset_type == "PushPowerButton":
                ris_operations(self._session).press_pwr_btn()
            else:
                ris_operations(self._session).set_host_power({"On": "ON", "ForceOff": "OFF"}[reset_type])

    def set_indicator(self, holder: Resource, keys: tuple[str, ...], value: object) -> None:
        """Neither library has a call for iLO 4's LED, or for the property that succeeds IndicatorLED."""
        with _library_errors():
            if keys == ("IndicatorLED",) and holder is self._machine.system and not self._machine.is_ilo4:
                self._system().set_indicator_led(_sushy("").IndicatorLED(value))
                return
            for key in reversed(keys):
                value = {key: value}
            self._connector.patch(_path_of(holder), value)

    def set_attributes(self, attributes: Mapping[str, object]) -> None:
        with _library_errors():
            if self._machine.is_ilo4:
                ris_operations(self._session).set_bios_settings(dict(attributes), only_allowed_settings=False)
                return
            bios = _sushy(".resources.system.bios").Bios(self._connector, link_path(bios_link(self._machine)))
            # Only with a time does iDRAC make the job without which it applies nothing.
            on_reset = _sushy("").ApplyTime.ON_RESET
            bios.set_attributes(dict(attributes), on_reset if on_reset in (bios.supported_apply_times or ()) else None)

    def set_secure_boot(self, enabled: bool) -> None:
        with _library_errors():
            if self._machine.is_ilo4:
                ris_operations(self._session).set_secure_boot_mode(enabled)
                return
            path = link_path(secure_boot_link(self._machine))
            _sushy(".resources.system.secure_boot").SecureBoot(self._connector, path).set_enabled(enabled)

    def _system(self) -> Any:
        return _sushy(".resources.system.system").System(self._connector, _path_of(self._machine.system))


class _Connector:
    """What sushy's resources ask of a connector."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def get(self, path: str) -> Any:
        return self._session.exchange("GET", path)

    def post(self, path: str, data: object) -> Any:
        return self._session.exchange("POST", path, data)

    def patch(self, path: str, data: object, etag: str | None = None) -> Any:
        if not etag:  # DGX insists on one.
            now = self.get(path)
            etag = now.headers.get("ETag") or text(parse_resource(path, now.content), "@odata.etag")
        return self._session.exchange("PATCH", path, data, etag=etag)


def _sushy(module: str) -> Any:
    return require(f"sushy{module}", "sushy", "Changing a server")


def _path_of(resource: Resource) -> str:
    if path := link_path(resource) or link_path(related(resource, "self")):
        return path
    raise BmcError("refused", "The BMC does not say where this server can be changed. Update its firmware.")


@contextmanager
def _library_errors() -> Iterator[None]:
    """The BMC's own refusals do not come this way: these are what a library finds amiss in a resource."""
    try:
        yield
    except Exception as error:
        library = type(error).__module__.partition(".")[0]
        if library not in ("sushy", "proliantutils"):
            raise
        cause = text(str(error)) or type(error).__name__
        remedy = "Update the BMC's firmware, or make this change on its web page."
        raise BmcError("refused", f"{library} cannot do this on this BMC: {cause.rstrip('.')}. {remedy}") from None
