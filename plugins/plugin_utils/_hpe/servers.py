"""Turns the entries of HPE's hosts.json into inventory hosts."""

from __future__ import annotations

import difflib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...module_utils._bmc.addresses import parse_address, parse_host
from ...module_utils._common import values
from ...module_utils._common.errors import InvalidValueError, Problems
from ...module_utils._common.syntax import label_value, own_mark
from ...module_utils._common.variables import Variables
from .document import JsonObject

_BMC_VARIABLE_OF = {"ilo_ip": "bmc_address", "username": "bmc_username", "password": "bmc_password"}
_REQUIRED, _LABELS = "custom_label_required", "custom_labels"
_SERVER_FIELDS = ("host_fqdn", *_BMC_VARIABLE_OF, _REQUIRED, _LABELS)
_LABEL_FIELDS = ("label_name", "label_val")
_UNDECODED = re.compile("[\ud800-\udfff]")


@dataclass
class HpeHosts:
    variables: dict[str, dict[str, object]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def read_hpe_hosts(document: JsonObject, problems: Problems) -> HpeHosts:
    hosts = HpeHosts()
    for server in document.repeated:
        problems.add(None, server, "is the key of two entries; rename one")
    for server, entry in document.items():
        with problems.at(None, server):
            _add_server(hosts, server, _fields(entry, _SERVER_FIELDS), problems)
    if not hosts.variables and not problems.found:
        problems.add(None, "host_fqdn", "no entry has one; fill in at least one server")
    return hosts


def read_kubeconfig_path(config: JsonObject, problems: Problems) -> Path | None:
    with problems.at(None, "config.json"):
        fields = Variables(_fields(config, ("kubeconfig_path",)), problems, "config.json")
        return fields.read("kubeconfig_path", lambda value: values.path(_text(value)), None)
    return None


def _add_server(hosts: HpeHosts, server: str, given: dict[str, object], problems: Problems) -> None:
    fields = Variables(given, problems, server)
    bmc = {
        "ilo_ip": fields.read("ilo_ip", lambda value: _checked(value, parse_address), None),
        "username": fields.read("username", _text, None),
        "password": fields.read("password", _verbatim, None),
    }
    labels = _wanted_labels(fields)
    if fields.raw("host_fqdn") is None:
        if labels or any(bmc.values()):
            fields.reject("host_fqdn", "is empty; give the Node's name or address, or empty the whole entry")
        return
    if fields.raw("ilo_ip") is None and any(bmc.values()):
        fields.reject("ilo_ip", "is empty; give it, or empty username and password too if this server has no iLO")
    if (password := bmc["password"]) and (password != password.strip() or not password.isprintable()):
        hosts.warnings.append(f"{server}: password has an outer space or an invisible character, taken as part of it")

    name = fields.read("host_fqdn", lambda value: parse_host(_checked(value, parse_host)), None)
    if name in hosts.variables:
        fields.reject("host_fqdn", f"{name} is also that of {hosts.variables[name]['hpe_server']}; correct one of them")
    elif name:
        hosts.variables[name] = {
            "hpe_server": server,
            **{_BMC_VARIABLE_OF[key]: value for key, value in bmc.items() if value},
            **({"node_labels": labels} if labels else {}),
        }


def _wanted_labels(fields: Variables) -> dict[str, str]:
    required = fields.read(_REQUIRED, _yes_or_no, None)
    labels: dict[str, str] = {}
    if required is False:
        return labels
    for key, entry in fields.read(_LABELS, _entries, {}).items():
        with fields.checking(f"{_LABELS}.{key}"):
            within = f"{_LABELS}.{key}."
            _add_label(labels, Variables(_fields(entry, _LABEL_FIELDS), fields.problems, fields.host, within=within))
    if labels and fields.raw(_REQUIRED) is None:
        fields.reject(_REQUIRED, f"is empty, but there are {_LABELS}; say yes or no")
    return labels


def _add_label(labels: dict[str, str], fields: Variables) -> None:
    name = fields.read("label_name", lambda value: own_mark(_text(value)).key, None)
    value = fields.read("label_val", lambda value: label_value(_text(value)), "")
    if fields.raw("label_name") is None and value:
        fields.reject("label_name", "is empty, but label_val is not; name the label, or empty both")
    elif name and fields.given.get("label_val") is None:
        fields.reject("label_val", 'is missing; write "" for an empty value')
    elif name and labels.setdefault(name, value) != value:
        fields.reject("label_name", f"{name} is given twice, with different values; keep one")


def _entries(value: object) -> dict[str, object]:
    if isinstance(value, list):
        return {str(number): entry for number, entry in enumerate(value, 1)}
    if not isinstance(value, JsonObject):
        raise InvalidValueError('expected entries such as {"label1": {"label_name": "a", "label_val": "b"}}')
    if value.repeated:
        raise InvalidValueError(f"{value.repeated[0]} is the key of two entries; rename one")
    return value


def _fields(entry: object, known: Sequence[str]) -> dict[str, object]:
    """Like the script, this passes over other fields, unless one looks like a missing field misspelt."""
    if values.is_unset(entry):
        return {}
    if not isinstance(entry, JsonObject):
        raise InvalidValueError(f"expected an object with the fields {', '.join(known)}")
    fields = JsonObject([(key.lower(), value) for key, value in entry.items()])
    if repeated := [key for key in (*entry.repeated, *fields.repeated) if key.lower() in known]:
        raise InvalidValueError(f"{repeated[0]} is given twice, with different values; keep one")
    missing = [name for name in known if name not in fields]
    for key in fields:
        if key not in known and (nearest := difflib.get_close_matches(key, missing, n=1, cutoff=0.75)):
            raise InvalidValueError(f"{key} is not a field; did you mean {nearest[0]}?")
    return fields


def _verbatim(value: object) -> str:
    if not isinstance(value, str):
        raise InvalidValueError("expected text; put it in quotes")
    if _UNDECODED.search(value):
        raise InvalidValueError("holds a character in an unknown encoding; save the file as UTF-8")
    return value


def _text(value: object) -> str:
    text = values.text(value if isinstance(value, bool) else _verbatim(value))
    if not text.isprintable():
        raise InvalidValueError("holds an invisible character; type it again, and double each backslash")
    return text


def _checked(value: object, check: Callable[[str], object]) -> str:
    text = _verbatim(value).strip()
    try:
        check(text)
    except ValueError as error:
        raise InvalidValueError(str(error)) from None
    return text


def _yes_or_no(value: object) -> bool:
    word = _text(value).lower()
    try:
        return word == "y" if word in ("y", "n") else values.boolean(word)
    except InvalidValueError:
        raise InvalidValueError(f"expected yes or no, not {word!r}") from None
