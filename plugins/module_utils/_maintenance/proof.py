"""Whether a server is back, and no worse than when it left."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from .._bmc.verdicts.health import FAULTS, SYSTEM
from .._common.documents import dig
from .._common.text import some
from .._model.maintenance import Maintenance, Soundness
from .._model.marks import DEGRADED, UNKNOWN
from .._model.node import Json, Node
from .._model.pod import Pod
from .._model.storage import DaemonSet
from .._placement.obstacles import admits
from .signs import boot_of

# A part that the BIOS no longer sees is no fault to the BMC. Each amount is a sum of facts.
_AMOUNTS = {
    "processors": ("cpu.sockets",),
    "GiB of memory": ("memory.gib",),
    "GPUs": ("gpu.count",),
    "drives": ("storage.hdd", "storage.ssd", "storage.nvme"),
}


def awaited_of_node(node: Node, record: Maintenance) -> str | None:
    if record.reboots and boot_of(node) == record.boot_id:
        return "its Node to report a new bootID"
    return "its Node to be Ready" if node.is_down else None


def awaited_of_daemons(
    node: Node, record: Maintenance, pods: Sequence[Pod], daemon_sets: Sequence[DaemonSet], drivers: Collection[str]
) -> str | None:
    """Static pods count too: a roll must not go on to the next control-plane Node while this one's etcd is down."""
    daemons = [pod for pod in pods if (pod.controller == "DaemonSet" or pod.static) and not pod.terminating]
    present = {(pod.namespace, pod.controller_name) for pod in daemons}
    missing = [each for each in daemon_sets if (each.namespace, each.name) not in present]
    awaited = [f"the pod {pod} to be Ready" for pod in daemons if not pod.ready]
    awaited += [f"a pod of DaemonSet {each}" for each in missing if admits(node, each.constraints)]
    awaited += [f"the CSI driver {driver} to register" for driver in record.drivers if driver not in drivers]
    return some(awaited, 4) or None


def soundness(facts: Json) -> Soundness:
    parts = {name: [dig(facts, *path.split(".")) for path in paths] for name, paths in _AMOUNTS.items()}
    return Soundness(
        health=facts["health"]["status"],
        faults=tuple(map(_key, _faults(facts))),
        security=facts["security"]["status"],
        insecure=tuple(unmet_settings(facts)),
        amounts={name: sum(each) for name, each in parts.items() if None not in each},
    )


def unmet_settings(facts: Json | None) -> dict[str, Json]:
    """The findings of the settings that are known to differ from the baseline."""
    findings = dig(facts, "security", "findings") or ()
    return {each["setting"]: each for each in findings if each["value"] is not None}


def unknowns(before: Soundness | None, facts: Json) -> str | None:
    """What could be read at the start, and cannot yet. A BMC takes stock of the parts some time after a boot."""
    if before is None:
        return None
    now = soundness(facts)
    lost = [name for name in ("health", "security") if getattr(now, name) == UNKNOWN != getattr(before, name)]
    lost += [f"the {name}" for name in before.amounts if name not in now.amounts]
    return f"its BMC to report {' and '.join(lost)} again" if lost else None


def deteriorations(before: Soundness, facts: Json) -> Iterator[str]:
    """A lesser fault in the place of a graver one, such as an array that rebuilds, is a repair under way."""
    present = set(map(_key, _faults(facts)))
    mended = {component for component, _part, status in set(before.faults) - present if status == "Critical"}
    for finding in _faults(facts):
        if _key(finding) not in before.faults and not (
            finding["status"] == "Warning" and finding["component"] in mended
        ):
            yield finding["message"]
    if before.security != UNKNOWN:
        yield from (each["message"] for name, each in unmet_settings(facts).items() if name not in before.insecure)
    for name, amount in soundness(facts).amounts.items():
        if amount < before.amounts.get(name, 0):
            yield f"{name}: {amount}, down from {before.amounts[name]}"


def _faults(facts: Json) -> list[Any]:
    """Without the BMC's remark on a Warning that no component explains."""
    findings = facts["health"]["findings"] if facts["health"]["status"] == DEGRADED else ()
    return [each for each in findings if each["status"] in FAULTS and _key(each) != (SYSTEM, "", "Warning")]


def _key(finding: Json) -> tuple[str, str, str]:
    return finding["component"] or "", finding["part"] or "", finding["status"]
