"""Checks each deployment's configuration, and places its JobManagers and TaskManagers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from ..._charts.changes import identity, title
from ..._charts.target import Target
from ..._charts.values import Path, merged, nested, placed, without
from ..._common.documents import dig
from ..._common.errors import InvalidValueError, MetalpoolError
from ..._common.variables import Variables
from ..._model.node import Json
from ..._placement.fit import Subject
from ..._placement.manifests import pod_with, workloads_in
from .catalogue import BLUE_GREEN
from .configuration import Checker

GROUP = "flink.apache.org"
DEPLOYMENTS = "flink_deployments"
ROLES = ("jobManager", "taskManager")
CLUSTER, SESSION_JOB, BLUE_GREEN_KIND = "FlinkDeployment", "FlinkSessionJob", "FlinkBlueGreenDeployment"
SPECS = {CLUSTER: ("spec",), SESSION_JOB: ("spec",), BLUE_GREEN_KIND: ("spec", "template", "spec")}
POD = ("podTemplate", "spec")
PLACEMENT = (("nodeName",), ("nodeSelector",), ("affinity", "nodeAffinity"), ("tolerations",))


@dataclass(frozen=True)
class Deployment:
    """A manifest as it is to be applied. Only a Flink cluster has an `account`, and `pods`: one for each role."""

    manifest: Json = field(repr=False)
    pods: tuple[tuple[Subject, Target], ...] = ()
    account: str | None = None

    @property
    def is_run(self) -> bool:
        """Whether the operator validates it and runs it. A canary only tests that the operator is alive."""
        is_canary = str(dig(self.manifest, "metadata", "labels", f"{GROUP}/canary")).lower() == "true"
        return is_flinks(self.manifest) and self.manifest["kind"] in SPECS and not is_canary


@dataclass(frozen=True)
class Defaults:
    """`pools` are by role. None stands for a variable that is not set, and no pools for one that is wrong."""

    pools: Mapping[str, Target | None]
    parse_pools: Callable[[object], Target]
    account: str


def is_flinks(manifest: Json) -> bool:
    return bool(manifest["apiVersion"].startswith(f"{GROUP}/"))


def spec_of(manifest: Json) -> Json:
    return dig(manifest, *SPECS[manifest["kind"]]) or {}


def session_of(manifest: Json, home: str) -> Json | None:
    """A manifest that only names the cluster of a session job."""
    name = dig(manifest, "spec", "deploymentName")
    if not (name and is_flinks(manifest) and manifest["kind"] == SESSION_JOB):
        return None
    metadata = {"name": str(name), "namespace": identity(manifest, home)[1]}
    return {"apiVersion": manifest["apiVersion"], "kind": CLUSTER, "metadata": metadata}


def located(manifest: Json, home: str) -> str:
    return f"{title(manifest)} in {identity(manifest, home)[1]}"


def pools_variable(role: str) -> str:
    return f"flink_{role.lower()}_pools"


def read_deployment(variables: Variables, manifest: Json, checker: Checker, defaults: Defaults) -> Deployment:
    kind = manifest["kind"]
    if kind not in SPECS or not is_flinks(manifest):
        if _runs_pods(manifest):
            checker.warnings.append(
                f"{title(manifest)} in {DEPLOYMENTS} runs pods, which are neither placed on a pool nor checked. "
                "Give it a nodeSelector and tolerations of its own."
            )
        return Deployment(manifest)
    fields = replace(variables, within=f"{DEPLOYMENTS}[{title(manifest)}].")
    path = SPECS[kind]
    spec = dict(_block(manifest, path))
    if given := _block(spec, ("flinkConfiguration",)):
        spec["flinkConfiguration"] = checker.of_deployment(fields, "flinkConfiguration", given)
    if kind == BLUE_GREEN_KIND and (given := _block(manifest, ("spec", "configuration"))):
        checked = checker.of_deployment(fields, "configuration", given, BLUE_GREEN)
        manifest = _with(manifest, ("spec", "configuration"), checked)
    if kind == SESSION_JOB:  # It runs in the pods of its session cluster.
        return Deployment(_with(manifest, path, spec))

    pods = []
    result = merged(without(spec, ((*POD, *each) for each in PLACEMENT)), _replicas(spec))
    for role in ROLES:
        with fields.checking(role):
            target = _target(manifest, role, defaults)
            if target.pools:
                scheduling = placed(_own_placement(spec, role), target.scheduling())
                pods.append((_subject(manifest, role, scheduling), target))
                result = merged(result, nested((role, *POD), scheduling))
    account = str(spec.get("serviceAccount") or defaults.account)
    return Deployment(_with(manifest, path, result | {"serviceAccount": account}), tuple(pods), account)


def _runs_pods(manifest: Json) -> bool:
    try:
        return bool(workloads_in([manifest]))
    except MetalpoolError as error:
        raise InvalidValueError(str(error).partition(": ")[2]) from None


def _target(manifest: Json, role: str, defaults: Defaults) -> Target:
    annotation = f"metalpool.k8s/{role.lower()}-pools"
    named = dig(manifest, "metadata", "annotations", annotation)
    target = defaults.pools[role] if named is None else defaults.parse_pools(named)
    if target is None:
        raise InvalidValueError(f"has no pool; set {pools_variable(role)}, or the annotation {annotation}")
    return target


def _own_placement(spec: Json, role: str) -> Json:
    """That of the common template and the role's, to be kept in the role's alone.

    The operator merges the two templates' lists by position, which would blend unrelated tolerations and terms.
    """
    levels = [_block(spec, POD), _block(spec, (role, *POD))]
    own = merged(*(nested(path, dig(level, *path)) for level in levels for path in PLACEMENT if dig(level, *path)))
    common, specific = (level.get("tolerations") for level in levels)
    if isinstance(common, list) and isinstance(specific, list):
        own["tolerations"] = [*common, *(each for each in specific if each not in common)]
    return own


def _replicas(spec: Json) -> Json:
    """Once there is a `jobManager`, its replicas, 1 by default, override the option."""
    count = str(dig(spec, "flinkConfiguration", "kubernetes.jobmanager.replicas"))
    return {"jobManager": {"replicas": int(count)}} if count.isdecimal() and spec.get("jobManager") is None else {}


def _subject(manifest: Json, role: str, scheduling: Json) -> Subject:
    try:
        return replace(pod_with(f"{manifest['metadata']['name']} ({role})", scheduling), kind=manifest["kind"])
    except InvalidValueError as error:
        raise InvalidValueError(f"in its podTemplate, {error}") from None


def _block(tree: Json, path: Path) -> Json:
    for depth, key in enumerate(path, 1):
        tree = tree.get(key) or {}
        if not isinstance(tree, Mapping):
            raise InvalidValueError(f"{'.'.join(path[:depth])} must be a mapping")
    return tree


def _with(manifest: Json, path: Path, block: Json) -> Json:
    return merged(without(manifest, [path]), nested(path, block))
