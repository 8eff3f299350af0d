"""Finds what a POST or PATCH is for, and whether its sender may."""

from typing import NamedTuple

from .firmware import SIMPLE_UPDATE, UPDATE_SERVICE
from .replies import RefusalError, Reply, json_reply
from .trees import key_of


class Write(NamedTuple):
    """`what` is a ResetType, "locator", "bios", "secure-boot" or "firmware". A `status` from 400 up is a refusal."""

    what: str
    body: dict
    username: str
    status: int


def route(service, method, path, body):
    """(what it is, the privilege that it takes, what does it), or None if nothing takes this request."""
    layout = service.layout()
    reset_path = layout.system_path if layout.is_ilo4 else key_of(layout.reset_action.get("target", "none"))
    if (method, path) == ("POST", reset_path):
        kind = _ilo4_reset_type(body) if layout.is_ilo4 else body.get("ResetType")
        return kind, "power", lambda: service.host.reset(kind) or Reply(204)
    if (method, path) == ("POST", key_of(SIMPLE_UPDATE)) and key_of(UPDATE_SERVICE) in layout.tree:
        return "firmware", "config", lambda: service.firmware.update(body)
    if method != "PATCH":
        return None
    if path == layout.settings_path:
        return "bios", "bios", lambda: service.bios.patch(body)
    if path == layout.secure_boot_path:
        return "secure-boot", "bios", lambda: service.bios.patch_secure_boot(body)
    if path == layout.system_path or layout.tree.get(path, {}).get("@odata.type", "").startswith("#Chassis."):
        return "locator", "config", lambda: _set_locator(service.layout(to_change=True), path, body)
    return None


def is_lit(layout):
    holders = [layout.system, *(each for each in layout.tree.values() if "#Chassis." in each.get("@odata.type", ""))]
    lit = ("Blinking",) if layout.is_dell else ("Lit", "Blinking")
    return any(each.get("LocationIndicatorActive") or each.get("IndicatorLED") in lit for each in holders)


def _ilo4_reset_type(body):
    if body.get("Action") == "PowerButton" and body.get("Target") == "/Oem/Hp":
        return {"Press": "PushPowerButton", "PressAndHold": "ForceOff"}.get(body.get("PushType"))
    return body.get("ResetType") if body.get("Action") == "Reset" else None


def _set_locator(layout, path, body):
    holder = layout.tree[path]
    words = ("Blinking", "Lit") if layout.is_dell else ("Lit", "Off")
    allowed = {"IndicatorLED": words, "LocationIndicatorActive": (True, False)}
    for name, value in body.items():
        if name not in allowed or holder.get(name) is None:
            raise RefusalError(400, "PropertyNotWritable")
        if value not in allowed[name]:
            raise RefusalError(400, "PropertyValueNotInList")
        place = allowed[name].index(value)
        holder |= {key: values[place] for key, values in allowed.items() if holder.get(key) is not None}
    return json_reply({})
