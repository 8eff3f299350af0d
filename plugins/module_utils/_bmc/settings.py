"""How to reach one server's BMC, and how to judge what it says."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .addresses import Proxy, authority, parse_address, parse_proxy
from .verdicts.health import COMPONENTS
from .verdicts.security import DEFAULT_BASELINE, Baseline, as_switch

DEFAULT_TIMEOUT = 60.0
MAX_TIMEOUT = 3600
ENDPOINT_OPTIONS = ("address", "proxy", "timeout")


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """Where a BMC is. `via` is the inventory host that can reach it, if this machine cannot."""

    name: str
    host: str
    port: int
    proxy: Proxy | None = None
    timeout: float = DEFAULT_TIMEOUT
    via: str | None = None

    @property
    def address(self) -> str:
        return authority(self.host, self.port)

    def as_options(self) -> dict[str, Any]:
        """As an entry of a module's `servers`."""
        proxy = self.proxy.url if self.proxy else None
        return {"name": self.name, "address": self.address, "proxy": proxy, "timeout": self.timeout}


@dataclass(frozen=True, kw_only=True)
class Server(Endpoint):
    username: str
    password: str = field(repr=False)
    ca_path: str | None = None
    fingerprint: str | None = None
    validate_certs: bool = True
    system: str | None = None
    health_components: tuple[str, ...] = COMPONENTS
    security_baseline: Baseline = DEFAULT_BASELINE

    def as_options(self) -> dict[str, Any]:
        unchanged = ("username", "password", "ca_path", "fingerprint", "validate_certs", "system")
        return {
            **super().as_options(),
            **{option: getattr(self, option) for option in unchanged},
            "health_components": list(self.health_components),
            "security_baseline": None if self.security_baseline == DEFAULT_BASELINE else dict(self.security_baseline),
        }


class InvalidServerError(ValueError):
    """`problems` holds (option, message) pairs. Each message reads on from the option's name."""

    def __init__(self, problems: list[tuple[str, str]]) -> None:
        super().__init__("; ".join(f"{option} {message}" for option, message in problems))
        self.problems = problems


def parse_server(name: str, options: Mapping[str, object], environ: Mapping[str, str]) -> Server:
    """Takes values as an inventory or a survey gives them. None and empty text stand for the default."""
    return Server(name=name, **_parse(_PARSERS, options, environ))


def parse_endpoint(name: str, options: Mapping[str, object]) -> Endpoint:
    return Endpoint(name=name, **_parse(ENDPOINT_OPTIONS, options, {}))


def _parse(wanted: Iterable[str], options: Mapping[str, object], environ: Mapping[str, str]) -> dict[str, Any]:
    given: dict[str, object] = {option: environ[name] for option, name in _ENVIRONMENT.items() if environ.get(name)}
    given |= {option: value for option, value in options.items() if value is not None and value != ""}
    parsed: dict[str, Any] = {}
    problems = []
    for option in wanted:
        if option in given:
            try:
                parsed[option] = _PARSERS[option](given[option])
            except ValueError as error:
                problems.append((option, str(error)))
        elif option in _ENVIRONMENT:
            problems.append((option, f"is not set, and neither is {_ENVIRONMENT[option]} in the environment"))
        elif option == "address":
            problems.append((option, "is not set"))
    if problems:
        raise InvalidServerError(problems)
    parsed["host"], parsed["port"] = parsed.pop("address")
    return parsed


def _verbatim(value: object) -> str:
    if isinstance(value, bool | float):
        raise ValueError("must be text, but YAML has read it as something else: put it in quotes")
    if not isinstance(value, str | int):
        raise ValueError("must be text")
    return str(value)


def _text(value: object) -> str:
    if text := _verbatim(value).strip():
        return text
    raise ValueError("must not be blank")


def _boolean(value: object) -> bool:
    switch = as_switch(str(value).strip())
    if switch is None:
        raise ValueError("must be true or false")
    return switch


def _ca_path(value: object) -> str:
    text = _text(value)
    try:
        return str(Path(text).expanduser().resolve(strict=True))
    except (OSError, RuntimeError):
        raise ValueError(f"must be a PEM file or a directory on this machine: {text}") from None


def parse_fingerprint(value: object) -> str:
    digits = re.sub(r"^sha-?256( fingerprint)?[:=]|[:\s]", "", _text(value).lower())
    if not re.fullmatch(r"[0-9a-f]{64}", digits):
        raise ValueError("must be a SHA-256 fingerprint: 64 hexadecimal digits, with or without colons")
    return bytes.fromhex(digits).hex(":").upper()


def _timeout(value: object) -> float:
    text = str(value).strip()
    if not re.fullmatch(r"\d+(\.\d+)?", text) or not 0 < float(text) <= MAX_TIMEOUT:
        raise ValueError(f"must be a number of seconds, above 0 and at most {MAX_TIMEOUT}")
    return float(text)


def _from_survey(value: object) -> object:
    """Text stands for JSON, or for a list that commas or lines separate."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except ValueError:
        return [item.strip() for item in re.split(r"[,\n]", value) if item.strip()]


def _components(value: object) -> tuple[str, ...]:
    items = _from_survey(value)
    names = [str(item).strip().lower() for item in items] if isinstance(items, Sequence) else []
    unknown = [name for name in names if name not in COMPONENTS]
    if unknown or not names:
        raise ValueError(f"must list some of {', '.join(COMPONENTS)}" + "".join(f"; not {name!r}" for name in unknown))
    return tuple(name for name in COMPONENTS if name in names)


def _baseline(value: object) -> Baseline:
    settings = _from_survey(value)
    if isinstance(settings, list) and all(isinstance(item, str) and re.search("[=:]", item) for item in settings):
        settings = dict(re.split("[=:]", item, maxsplit=1) for item in settings)
    if not isinstance(settings, Mapping) or not settings:
        raise ValueError("must map BIOS settings to their wanted values, such as {SecureBootStatus: Enabled}")
    if bad := [str(name) for name, wanted in settings.items() if not isinstance(wanted, str | int) or wanted == ""]:
        raise ValueError(f"needs one word or whole number as the wanted value of {', '.join(bad)}")
    return tuple((str(name).strip(), str(wanted).strip()) for name, wanted in settings.items())


_ENVIRONMENT = {"username": "BMC_USERNAME", "password": "BMC_PASSWORD"}
_PARSERS: dict[str, Callable[[object], object]] = {
    "address": lambda value: parse_address(_text(value)),
    "username": _text,
    "password": _verbatim,
    "ca_path": _ca_path,
    "fingerprint": parse_fingerprint,
    "validate_certs": _boolean,
    "proxy": lambda value: parse_proxy(_text(value)),
    "system": _text,
    "timeout": _timeout,
    "health_components": _components,
    "security_baseline": _baseline,
}
