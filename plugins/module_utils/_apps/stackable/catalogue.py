"""Stackable's releases and operators."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from ..._common import values
from ..._common.errors import InvalidValueError

BASE = ("commons", "secret", "listener")
PRODUCTS = (
    *("airflow", "druid", "hbase", "hdfs", "hive", "kafka", "nifi"),
    *("opa", "opensearch", "spark-k8s", "superset", "trino", "zookeeper"),
)
DRIVERS = {"secret": "secrets.stackable.tech", "listener": "listeners.stackable.tech"}
CA_SECRET = "secret-provisioner-tls-ca"
_DOMAIN = ".stackable.tech"
_GROUPS = {
    "authentication": "commons",
    "s3": "commons",
    "secrets": "secret",
    "listeners": "listener",
    "spark": "spark-k8s",
}
# The minor versions of Kubernetes 1 that each release supports.
_KUBERNETES = {
    (24, 11): (29, 31),
    (25, 3): (30, 32),
    (25, 7): (30, 33),
    (25, 11): (31, 34),
    (26, 3): (31, 35),
    (26, 7): (31, 36),
}
_DEV = "0.0.0-dev"
_MAIN = (999, 0)


@dataclass(frozen=True, order=True)
class Version:
    """A build from the main branch counts as newer than any release."""

    series: tuple[int, int]
    patch: int = 0
    text: str = field(default="", compare=False)

    def __str__(self) -> str:
        return self.text

    @classmethod
    def find(cls, text: str) -> Version | None:
        found = re.fullmatch(r"(\d+)\.(\d+)\.(\d+)(-[\w.]+)?", text)
        if not found:
            return None
        return cls(_MAIN if text.startswith("0.0.0-") else (int(found[1]), int(found[2])), int(found[3]), text)

    @property
    def is_dev(self) -> bool:
        return self.series == _MAIN

    @property
    def is_unknown(self) -> bool:
        return self.series > max(_KUBERNETES)

    @property
    def splits_drivers(self) -> bool:
        """Whether the CSI operators place their controller apart from their node driver."""
        return self.series >= (25, 11)

    @property
    def operators(self) -> tuple[str, ...]:
        return tuple(name for name in (*BASE, *PRODUCTS) if name != "opensearch" or self.series >= (25, 11))

    @property
    def default_source(self) -> str:
        if self.series < (25, 3):
            return "https://repo.stackable.tech/repository/helm-stable"
        return "oci://oci.stackable.tech/sdp-charts"

    def caveat(self, kubernetes: str) -> str | None:
        """`kubernetes` is the cluster's version."""
        if self.series not in _KUBERNETES:
            newest = "{}.{}".format(*max(_KUBERNETES))
            unknown = (
                f"Stackable {self} is newer than {newest}, so it gets that layout, which the placement check tests."
            )
            return unknown if self.is_unknown and self.text != _DEV else None
        oldest, latest = _KUBERNETES[self.series]
        minor = re.match(r"v1\.(\d+)", kubernetes)
        if minor and not oldest <= int(minor[1]) <= latest:
            return f"Stackable {self} supports Kubernetes 1.{oldest} to 1.{latest}, but the cluster has {kubernetes}."
        return None


def parse_version(value: object) -> Version:
    version = Version.find(str(value).strip())
    if version is None:
        raise InvalidValueError(f"expected a whole version such as 26.3.0, or {_DEV}, not {value!r}")
    if version.series < min(_KUBERNETES):
        raise InvalidValueError(f"{version} is too old; use 24.11.0 or later")
    return version


def parse_operators(version: Version, value: object) -> tuple[str, ...]:
    """A release that we do not know may have operators that we do not know."""
    names = [name.removesuffix("-operator") for name in values.names(value)]
    if names == ["all"]:
        return version.operators
    for name in names:
        if name in PRODUCTS and name not in version.operators:
            raise InvalidValueError(f"Stackable {version} has no {name} operator; use a newer release")
        if not (version.is_unknown and re.fullmatch(r"[a-z][a-z0-9-]*", name)):
            values.one_of(*version.operators)(name)
    return tuple(dict.fromkeys(names))


def chart_of(operator: str) -> str:
    return f"{operator}-operator"


def left_by(operator: str) -> tuple[str, ...]:
    """Patterns for its CRDs, and for the CA that the secret operator generates."""
    groups = [group for group, owner in _GROUPS.items() if owner == operator] or [operator]
    return (*(f"*.{group}{_DOMAIN}" for group in groups), *[CA_SECRET] * (operator == "secret"))


def operator_of(api_version: str) -> str | None:
    """The operator that defines the kinds of an API group, if it is Stackable's."""
    group = api_version.partition("/")[0]
    name = group.removesuffix(_DOMAIN)
    return _GROUPS.get(name, name) if group.endswith(_DOMAIN) else None
