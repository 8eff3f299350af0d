"""Whether a product runs, from what its operator reports and has made.

An operator's conditions do not say which generation of the product they are about, so its workloads must agree.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain

from ..._charts.changes import title
from ..._charts.readiness import shortfall
from ..._common.documents import dig
from ..._model.node import Json, Node
from ..._placement.manifests import workloads_in
from ..._placement.obstacles import admits
from .catalogue import operator_of
from .groups import RoleGroup, items, role_groups

_LABEL = "app.kubernetes.io/"
_HISTORY_SERVER = "SparkHistoryServer"
_APPS = {
    # Up to 25.3 it has the name label of a SparkApplication.
    _HISTORY_SERVER: f"{_LABEL}name in (spark-history,spark-k8s),{_LABEL}component=node",
    "SparkConnectServer": f"{_LABEL}name=spark-connect",
}


@dataclass(frozen=True)
class Sighting:
    """A live product and the workloads that it owns. `warnings` are the Warning Events of its namespace.

    `reports` says whether its kind has a status.
    """

    product: Json = field(repr=False)
    workloads: tuple[Json, ...] = field(default=(), repr=False)
    warnings: tuple[Json, ...] = field(default=(), repr=False)
    reports: bool = True

    @property
    def generation(self) -> int:
        return int(self.product["metadata"]["generation"])

    @property
    def revisions(self) -> dict[str, int]:
        """These change when the operator acts on its workloads."""
        return {each["metadata"]["uid"]: each["metadata"]["generation"] for each in self.workloads}

    @property
    def excuse(self) -> str | None:
        """Why its pods are not to be expected."""
        if self.product["kind"] == "SparkApplication":
            return f"a job, in the phase {dig(self.product, 'status', 'phase') or 'Unknown'}"
        operation = dig(self.product, "spec", "clusterOperation") or {}
        return "paused" if operation.get("reconciliationPaused") else "stopped" if operation.get("stopped") else None

    @property
    def complaint(self) -> str | None:
        """The operator's last error, unless the product or a workload has been written since."""
        writes = (
            entry for each in (self.product, *self.workloads) for entry in items(each, ("metadata", "managedFields"))
        )
        since = max((entry.get("time", "") for entry in writes if not entry.get("subresource")), default="")
        return self.warning_about(self.product, since)

    def warning_about(self, subject: Json, since: str = "") -> str | None:
        uid = subject["metadata"]["uid"]
        events = [each for each in self.warnings if each["involvedObject"].get("uid") == uid]
        last = max(events, key=_last_seen, default=None)
        return (
            f"{last.get('reason')}: {last.get('message')}" if last and _last_seen(last) >= _to_seconds(since) else None
        )

    def shortfall(self, nodes: Collection[Node]) -> str | None:
        """None once it is available."""
        groups = [group for group in role_groups(self.product) if group.name]
        # To its operator, a product with a role group of no replicas is never available.
        is_idle = bool(self.workloads) and any(group.levels[-1].get("replicas") == 0 for group in groups)
        # Another kind without a status may have workloads that we cannot find.
        if not (self.reports or self.workloads) and (self.complaint or self.product["kind"] == _HISTORY_SERVER):
            return "its operator has made no workload for it"
        objections = self._objections(is_idle) if self.reports else ()
        return next(chain(objections, self._unfinished(groups, nodes)), None)

    def lag(self, before: Sighting | None, is_upgraded: bool, is_early: bool) -> str | None:
        """Why it may be available only as it was `before` the run, which has written it or upgraded its operator.

        Some changes touch no workload, so the operator is given time only while it `is_early`.
        """
        is_first_report = self.reports and not (before and before.product.get("status"))
        if is_first_report or self.revisions != (before.revisions if before else {}):
            return None
        is_edited = before is None or before.generation != self.generation
        # Any other error may have passed by now, which no operator reports.
        if self.complaint and (is_edited or self.complaint.startswith("Invalid")):
            return "its operator rejects its spec"
        return "its operator has not acted on the change" if is_early and (is_edited or is_upgraded) else None

    def _objections(self, is_idle: bool) -> Iterator[str]:
        conditions = {each["type"]: each for each in items(self.product, ("status", "conditions"))}
        if "Available" not in conditions:
            yield "its operator has not reported on it"
        for name, good in (("Available", "True"), ("Stopped", "False"), ("ReconciliationPaused", "False")):
            if (found := conditions.get(name)) and found["status"] != good and not (is_idle and name == "Available"):
                message = " ".join(str(found.get("message") or found.get("reason") or "").split()).rstrip(".")
                yield ": ".join(filter(None, (f"its operator reports {name}={found['status']}", message)))

    def _unfinished(self, groups: Collection[RoleGroup], nodes: Collection[Node]) -> Iterator[str]:
        made = {_label(each, "role-group") for each in self.workloads} - {""}
        yield from (f"{group} has no workload yet" for group in groups if made and group.name not in made)
        for workload in self.workloads:
            constraints = workloads_in([workload])[0].constraints
            down = sum(not node.ready and admits(node, constraints) for node in nodes)
            if said := self._outdated(workload, groups) or shortfall(workload, down):
                yield f"{title(workload)}: {said}"

    def _outdated(self, workload: Json, groups: Collection[RoleGroup]) -> str | None:
        spec, version = self.product["spec"], _label(workload, "version")
        wanted = str(dig(spec, "image", "productVersion") or "")
        if version and not version.startswith(wanted):
            return f"its operator has not moved it from {version} to {wanted}"
        asked = next((group.levels[-1].get("replicas") for group in groups if group.made(workload)), None)
        replicas = workload["spec"].get("replicas")
        if workload["kind"] == "StatefulSet" and asked and asked != replicas and not spec.get("objectOverrides"):
            return f"its operator has not scaled it from {replicas} to {asked}"
        return None


def selector_of(product: Json) -> str:
    """The label selector of its workloads and pods."""
    app = _APPS.get(product["kind"]) or f"{_LABEL}name={operator_of(product['apiVersion'])}"
    return f"{app},{_LABEL}instance={product['metadata']['name']}"


def _label(workload: Json, name: str) -> str:
    return str(dig(workload, "metadata", "labels", _LABEL + name) or "")


def _last_seen(event: Json) -> str:
    return _to_seconds(dig(event, "series", "lastObservedTime") or event.get("lastTimestamp") or event.get("eventTime"))


def _to_seconds(time: str | None) -> str:
    """The API's times are all in UTC, so as text they sort."""
    return (time or "")[: len("2000-01-01T00:00:00")]
