"""Persistent volumes, and DaemonSets, some of which run CSI drivers."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .node import Json
from .pod import Constraints
from .selector import Affinity

# A node driver announces itself through the kubelet's plugin registry, usually with this sidecar.
_CSI_SIGNS = ("plugins_registry", "kubelet-registration-path", "driver-registrar")


@dataclass(frozen=True)
class Volume:
    name: str
    driver: str | None = None
    affinity: Affinity | None = None

    @classmethod
    def from_api(cls, volume: Json) -> Volume:
        metadata, spec = volume["metadata"], volume["spec"]
        migrated_to = (metadata.get("annotations") or {}).get("pv.kubernetes.io/migrated-to")
        return cls(
            metadata["name"],
            (spec.get("csi") or {}).get("driver", migrated_to),
            Affinity.from_api((spec.get("nodeAffinity") or {}).get("required")),
        )


@dataclass(frozen=True)
class DaemonSet:
    """Only a CSI driver's has `words`. Nothing in the API links it to its driver, whose name is usually among them."""

    namespace: str
    name: str
    constraints: Constraints
    words: frozenset[str] = frozenset()

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    @classmethod
    def from_api(cls, daemon_set: Json) -> DaemonSet:
        metadata, spec = daemon_set["metadata"], daemon_set["spec"]["template"]["spec"]
        texts = [volume["hostPath"]["path"] for volume in spec.get("volumes") or () if "hostPath" in volume]
        for container in (*(spec.get("initContainers") or ()), *spec["containers"]):
            texts += [container["name"], container.get("image", "")]
            texts += [*(container.get("command") or ()), *(container.get("args") or ())]
            texts += [variable.get("value", "") for variable in container.get("env") or ()]
        text = " ".join(texts)
        words = frozenset(re.findall(r"[\w.-]+", text) if any(sign in text for sign in _CSI_SIGNS) else ())
        return cls(metadata["namespace"], metadata["name"], Constraints.of_daemon_set(spec), words)
