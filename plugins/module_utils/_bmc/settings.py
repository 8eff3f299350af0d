"""How to reach one server's BMC, and how to judge what it says. Each message reads on from its variable's name."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from .._common import values
from .._common.errors import InvalidValueError, MetalpoolError, Problems
from .._common.variables import Variable, Variables, declared, variable
from .addresses import Proxy, authority, parse_address, parse_proxy
from .verdicts.health import COMPONENTS
from .verdicts.security import DEFAULT_BASELINE, Baseline
from .verdicts.spare_ports import is_mac

DEFAULT_TIMEOUT = 60
MAX_TIMEOUT = 3600
_ENVIRONMENT = {"bmc_username": "BMC_USERNAME", "bmc_password": "BMC_PASSWORD"}
# A worker holds one socket and nearly always waits for it, so this stays well within 1,024 open files.
WORKERS = Variable("bmc_workers", values.positive, 384, "How many BMCs are read at once.", on_slip="warn")


@values.kind("path")
def _ca_path(value: object) -> str:
    path = values.path(value)
    try:
        return str(path.resolve(strict=True))
    except (OSError, RuntimeError, ValueError):
        raise InvalidValueError(f"must be a PEM file or a directory on this machine: {path}") from None


def parse_fingerprint(value: object) -> str:
    digits = re.sub(r"^sha-?256( fingerprint)?[:=]|[:\s]", "", values.strict_text(value).lower())
    if not re.fullmatch(r"[0-9a-f]{64}", digits):
        raise InvalidValueError("must be a SHA-256 fingerprint: 64 hexadecimal digits, with or without colons")
    return bytes.fromhex(digits).hex(":").upper()


def _timeout(value: object) -> float:
    if not 0 < (timeout := values.duration(value)) <= MAX_TIMEOUT:
        raise InvalidValueError(f"must be above 0 and at most {MAX_TIMEOUT} seconds")
    return timeout


@values.kind("list", elements="str", choices=list(COMPONENTS))
def _components(value: object) -> tuple[str, ...]:
    names = [name.lower() for name in values.names(value)]
    unknown = "".join(f"; not {name!r}" for name in names if name not in COMPONENTS)
    if unknown or not names:
        raise InvalidValueError(f"must list some of {', '.join(COMPONENTS)}{unknown}")
    return tuple(name for name in COMPONENTS if name in names)


@values.kind("list", elements="str")
def _spare_ports(value: object) -> tuple[str, ...]:
    """A port's name may hold spaces, so in text only commas and lines separate names."""
    is_plain = isinstance(value, str) and not value.lstrip().startswith("[")
    entries = [entry.strip() for entry in re.split(r"[,\n]", str(value))] if is_plain else values.names(value)
    split = (entry.split() if all(map(is_mac, entry.split())) else [entry] for entry in entries)
    return tuple(port for ports in split for port in ports)


@values.kind("dict")
def _baseline(value: object) -> Baseline:
    settings = values.pairs(value)
    if not settings:
        raise InvalidValueError("must map BIOS settings to their wanted values, such as {SecureBootStatus: Enabled}")
    if bad := [str(name) for name, wanted in settings.items() if not isinstance(wanted, str | int) or wanted == ""]:
        raise InvalidValueError(f"needs one word or whole number as the wanted value of {', '.join(bad)}")
    return tuple((str(name).strip(), str(wanted).strip()) for name, wanted in settings.items())


ADDRESS = Variable(
    "bmc_address",
    lambda value: parse_address(values.strict_text(value)),
    None,
    "The BMC, as C(host), C(host:port), an IPv6 address or an https URL.",
)


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """Where a BMC is, and which certificate it must show."""

    name: str
    location: tuple[str, int] = ADDRESS.as_field()
    fingerprint: str | None = variable(
        "bmc_fingerprint",
        parse_fingerprint,
        None,
        "The SHA-256 fingerprint of the BMC's certificate, with or without colons. Only that certificate is then "
        "accepted, whatever else is set. The error for an untrusted certificate shows its fingerprint.",
        on_slip="stop",
    )
    proxy: Proxy | None = variable(
        "bmc_proxy",
        lambda value: parse_proxy(values.strict_text(value)),
        None,
        "The URL of an C(http), C(socks5) or C(socks5h) proxy, with credentials if it needs them. With C(socks5h) and "
        "C(http) the proxy resolves names. Proxy variables in the environment are ignored.",
        on_slip="warn",
        secret=True,
    )
    timeout: float = variable(
        "bmc_timeout",
        _timeout,
        DEFAULT_TIMEOUT,
        "The most time to spend on one BMC, in seconds or as in V(2m).",
        on_slip="warn",
    )
    via: str | None = variable(
        "bmc_via",
        values.text,
        None,
        "The inventory host that reads the BMC, over its own connection settings. It needs Python 3.11 and sushy. "
        "It is sent the BMC's credentials and CA certificates, and nothing of the cluster.",
        on_slip="warn",
    )

    @property
    def host(self) -> str:
        return self.location[0]

    @property
    def port(self) -> int:
        return self.location[1]

    @property
    def address(self) -> str:
        return authority(*self.location)

    def as_options(self) -> dict[str, Any]:
        """As an entry of a module's `servers`."""
        proxy = self.proxy.url if self.proxy else None
        return {"name": self.name, "address": self.address, "proxy": proxy, "timeout": self.timeout}


@dataclass(frozen=True, kw_only=True)
class Server(Endpoint):
    username: str = variable(
        "bmc_username",
        values.strict_text,
        None,
        "The BMC account, which only needs to log in. By default, E(BMC_USERNAME).",
        on_slip="warn",
    )
    password: str = variable(
        "bmc_password",
        values.password,
        None,
        "The BMC's password, in quotes if YAML would take it for a number or a boolean. By default, E(BMC_PASSWORD).",
        on_slip="warn",
        secret=True,
    )
    ca_path: str | None = variable(
        "bmc_ca_path",
        _ca_path,
        None,
        "A PEM file, or a hashed directory, with the CAs to trust in place of the system's. The roles read it on the "
        "controller.",
        on_slip="warn",
    )
    validate_certs: bool = variable(
        "bmc_validate_certs",
        values.boolean,
        True,
        "If V(false), the password goes to whoever answers. Prefer a fingerprint.",
        on_slip="warn",
    )
    system: str | None = variable(
        "bmc_system",
        values.strict_text,
        None,
        "The Id of the System to read, where a BMC has several. By default, the host system.",
    )
    health_components: tuple[str, ...] = variable(
        "nodes_health_components", _components, list(COMPONENTS), "The components that decide C(health.status)."
    )
    spare_ports: tuple[str, ...] = variable(
        "nodes_spare_ports",
        _spare_ports,
        [],
        "The network ports that are meant to have no cable, each as a name, a MAC address or a pattern such as "
        "V(port 2 of *). They do not count for C(network).",
    )
    security_baseline: Baseline = variable(
        "nodes_security_baseline",
        _baseline,
        dict(DEFAULT_BASELINE),
        "BIOS settings and their wanted values, which decide C(security.status). It replaces the default whole. "
        "C(SecureBootStatus) and C(ProcAes) are also understood on servers that name them otherwise.",
    )

    def as_options(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in SERVER_OPTIONS}
        lists = {"health_components": list(self.health_components), "spare_ports": list(self.spare_ports)}
        return {**own, **super().as_options(), **lists, "security_baseline": dict(self.security_baseline)}


@dataclass(frozen=True)
class AdminLogin:
    username: str | None = variable(
        "bmc_admin_username",
        values.strict_text,
        None,
        "The BMC account for power, the locator LED and the BIOS. By default, E(BMC_ADMIN_USERNAME), or else the "
        "account that reads.",
        on_slip="warn",
    )
    password: str | None = variable(
        "bmc_admin_password",
        values.password,
        None,
        "That account's password. By default, E(BMC_ADMIN_PASSWORD).",
        on_slip="warn",
        secret=True,
    )


def read_admin(variables: Variables, environ: Mapping[str, str]) -> AdminLogin:
    """Both are set, or neither: one account's name must never be tried with another's password."""
    pair = declared(AdminLogin)
    fallback = {variables.name(each): environ.get(each.name.upper()) for each in pair if variables.raw(each) is None}
    merged = replace(variables, given={**variables.given, **fallback})
    for each, other in (pair, pair[::-1]):
        if merged.raw(each) is None and merged.raw(other) is not None:
            where = f"and neither is {each.name.upper()} in the environment"
            variables.reject(each, f"is not set, {where}; set it, or unset {variables.name(other)} too")
    return merged.load(AdminLogin)


def as_admin(server: Server, variables: Variables, environ: Mapping[str, str]) -> Server:
    """The server with the login for writing, where there is one."""
    admin = read_admin(variables, environ)
    return (
        replace(server, username=admin.username, password=admin.password)
        if admin.username and admin.password
        else server
    )


def with_admin_login(variables: Variables, environ: Mapping[str, str]) -> Variables:
    """For work that needs no other login, which then need not be set."""
    admin = read_admin(variables, environ)
    login = {variables.name("bmc_username"): admin.username, variables.name("bmc_password"): admin.password}
    return replace(variables, given={**variables.given, **login}) if all(login.values()) else variables


SERVER_OPTIONS = {each.option: each for each in declared(Server) if each.name not in ("bmc_address", "bmc_via")}
_Parsed = TypeVar("_Parsed", bound=Endpoint)


def read_bmc(kind: type[_Parsed], name: str, variables: Variables, environ: Mapping[str, str]) -> _Parsed | None:
    """None if something is wrong, which `variables` then has among its problems."""
    known, given = len(variables.problems.found), dict(variables.given)
    for each in declared(kind):
        if variables.raw(each) is None and (source := _ENVIRONMENT.get(each.name)):
            given[variables.name(each)] = environ.get(source)
            if values.is_unset(environ.get(source)):
                variables.reject(each, f"is not set, and neither is {source} in the environment")
        elif variables.raw(each) is None and each is ADDRESS:
            variables.reject(each, "is not set")
    found = replace(variables, given=given).load(kind, name=name)
    return found if found.location and len(variables.problems.found) == known else None


class InvalidServerError(MetalpoolError):
    def __init__(self, problems: Problems) -> None:
        self.problems = [(each.variable, each.message) for each in problems.found]
        super().__init__("; ".join(map(" ".join, self.problems)))


def parse_options(kind: type[_Parsed], name: str, options: Mapping[str, object], environ: Mapping[str, str]) -> _Parsed:
    variables = Variables(options, Problems(), spelling={each.name: each.option for each in declared(kind)})
    if found := read_bmc(kind, name, variables, environ):
        return found
    raise InvalidServerError(variables.problems)


def parse_server(name: str, options: Mapping[str, object], environ: Mapping[str, str]) -> Server:
    return parse_options(Server, name, options, environ)


def parse_admin_server(name: str, options: Mapping[str, object], environ: Mapping[str, str]) -> Server:
    spelling = {each.name: each.option for each in declared(Server, AdminLogin)}
    variables = with_admin_login(Variables(options, Problems(), spelling=spelling), environ)
    if variables.problems.found:
        raise InvalidServerError(variables.problems)
    return parse_server(name, variables.given, environ)
