"""The terms on which a server is taken out and brought back."""

from __future__ import annotations

from dataclasses import dataclass

from .._common import values
from .._common.errors import InvalidValueError
from .._common.text import printable
from .._common.variables import Variable, variable

END = "end"
_LONGEST_REASON = 500


@values.kind("list", elements="str")
def _named(value: object) -> frozenset[str]:
    names = frozenset({"all"} if isinstance(value, bool) else map(str.lower, values.names(value)))
    if "all" in names:
        raise InvalidValueError("it is given server by server; list the names of the Nodes")
    return names


def _reason(value: object) -> str:
    if len(text := printable(values.text(value))) > _LONGEST_REASON:
        raise InvalidValueError(f"it is kept on the Node; shorten it to {_LONGEST_REASON} characters")
    return text


def _timeout(value: object) -> int:
    if not (seconds := values.seconds(value)):
        raise InvalidValueError("must be above 0, such as 20m")
    return seconds


MAX_NODES = Variable(
    "maintenance_max_nodes",
    values.positive,
    1,
    "How many Nodes may be out in the cluster at once. A roll takes one at a time in any case.",
    on_slip="stop",
)


@dataclass(frozen=True)
class Terms:
    """Each host has its own."""

    reason: str | None = variable(
        "maintenance_reason", _reason, None, "Why the server is out. The Node records it.", on_slip="warn"
    )
    power_off: bool = variable(
        "maintenance_power_off",
        values.boolean,
        False,
        "Has C(start) shut the server down through its BMC, once it is drained.",
        on_slip="stop",
    )
    force_off: bool = variable(
        "maintenance_force_off",
        values.boolean,
        False,
        "Cuts the power of a server that has not shut down after 5 minutes, or after C(maintenance_timeout) if that "
        "is less.",
        on_slip="warn",
    )
    delete_emptydir: bool = variable(
        "maintenance_delete_emptydir",
        values.boolean,
        False,
        "Lets the drain evict pods that lose emptyDir data by it.",
        on_slip="warn",
    )
    approved: frozenset[str] = variable(
        "maintenance_approve",
        _named,
        [],
        "The Nodes to take out although the guards refuse. It overrides no PodDisruptionBudget.",
        on_slip="warn",
    )
    accepted: frozenset[str] = variable(
        "maintenance_accept",
        _named,
        [],
        "The Nodes to take back once they have booted and are Ready, whatever their hardware, BIOS settings, "
        "DaemonSet pods, static pods and CSI drivers.",
        on_slip="warn",
    )
    rebooted: bool = variable(
        "maintenance_rebooted",
        values.boolean,
        False,
        "Tells C(end) that tasks of your own have rebooted the server, so that it waits for a new C(bootID).",
        on_slip="stop",
    )
    timeout: int = variable(
        "maintenance_timeout",
        _timeout,
        "20m",
        "How long each wait may take: the drain, the shutdown, the return, and an absence of the API server.",
        on_slip="warn",
    )
    settle: int = variable(
        "maintenance_settle",
        values.seconds,
        "60s",
        "How long a Node must stay Ready, with its DaemonSet pods, static pods and CSI drivers, to count as back.",
        on_slip="stop",
    )
