"""What the operator's DefaultValidator would reject. Without the webhook, it says so only in a deployment's status.

Each rule is one of its releases 1.10 to 1.15, or more lenient: what gets through here is reported by the wait.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..._common.documents import dig
from ..._model.node import Json
from .catalogue import PREFIX, Series, find_option, series_of
from .configuration import OPERATOR_CONFIGURATION, flat
from .deployments import BLUE_GREEN_KIND, ROLES, SESSION_JOB, spec_of
from .status import last_spec

Options = Mapping[str, str]
_LONGEST_NAME = 45
_OLDEST_FLINK = (1, 15)
_LOG_FILES = ("log4j-console.properties", "logback-console.xml")
# Flink takes the first of an option's names that is set. A message gives the one that every Flink knows.
_CHECKPOINTS = ("execution.checkpointing.dir", "state.checkpoints.dir", "state.backend.fs.checkpointdir")
_SAVEPOINTS = ("execution.checkpointing.savepoint-dir", "state.savepoints.dir", "savepoints.state.backend.fs.dir")
_HIGH_AVAILABILITY = ("high-availability.type", "recovery.mode", "high-availability")
# The options of any one entry stand in for `resource.memory`.
_MEMORY = {
    "jobManager": (
        *(("memory.process.size",), ("memory.flink.size",), ("memory.heap.size",)),
        *(("heap.size",), ("heap.mb",)),
    ),
    "taskManager": (
        *(("memory.process.size",), ("memory.flink.size",)),
        *(("memory.task.heap.size", "memory.managed.size"), ("memory.task.heap.size", "memory.size")),
    ),
}
_SIZE = re.compile(r"\+?[0-9.]+(e[-+]?[0-9]+)?([kmgtpe]?i?b?|(kibi|mebi|gibi|tebi)?bytes)", re.IGNORECASE)
_SCHEMES = f"{PREFIX}user.artifacts.allowed-schemes"
_TURN_ON_HA = "set high-availability.type and high-availability.storageDir in flinkConfiguration"


@dataclass(frozen=True)
class Validator:
    """`defaults` are the operator's own configuration. If that is unknown, the rules that read options are left out."""

    series: Series
    defaults: Options | None

    def rejections(self, manifest: Json, namespace: str, live: Json | None, session: Json | None) -> Iterator[str]:
        """`session` is the cluster of a session job, if there is one."""
        spec = spec_of(manifest)
        if manifest["kind"] == SESSION_JOB:
            yield from self._of_session_job(spec, namespace, session and spec_of(session))
        else:
            # The operator validates the two deployments that it makes of a blue-green one.
            suffix = "-green" if manifest["kind"] == BLUE_GREEN_KIND else ""
            yield from _of_name("its name", manifest["metadata"]["name"], _LONGEST_NAME - len(suffix))
            yield from _of_cluster(spec)
            if (options := self._options(namespace, spec)) is not None:
                yield from _of_cluster_options(spec, options)
                yield from _of_directories(spec, options)
        if live and manifest["kind"] != BLUE_GREEN_KIND and (before := last_spec(live)):
            yield from _of_session_change(before, spec) if manifest["kind"] == SESSION_JOB else _of_change(before, spec)

    def _of_session_job(self, spec: Json, namespace: str, session: Json | None) -> Iterator[str]:
        yield from _of_name("deploymentName", str(spec.get("deploymentName") or ""), _LONGEST_NAME)
        if spec.get("job") is None:
            yield "it has no job; add spec.job"
            return
        if self.series >= (1, 15) and self.defaults is not None and (uri := dig(spec, "job", "jarURI")):
            allowed = re.findall(r"[-+.\w]+", self.defaults.get(_SCHEMES, "https").lower())
            if str(uri).partition(":")[0].lower() not in allowed:
                yield (
                    f"job.jarURI must have the scheme {' or '.join(allowed)}; "
                    f"list others in {_SCHEMES} of {OPERATOR_CONFIGURATION}"
                )
        if session is None:
            return
        if session.get("job") is not None:
            yield f"{spec['deploymentName']} runs a job of its own; name a FlinkDeployment that has no spec.job"
        yield from _of_parallelism(spec)
        if (options := self._options(namespace, session, spec)) is not None:
            yield from _of_directories(spec, options)

    def _options(self, namespace: str, cluster: Json, job: Json | None = None) -> Options | None:
        """From weak to strong: the operator's, its defaults for the namespace and the Flink version, and the specs'."""
        if self.defaults is None:
            return None
        version = str(cluster.get("flinkVersion"))
        named = {found[1] for key in self.defaults if (found := re.search(r"\.flink-version\.(v\d+_\d+)\+\.", key))}
        reached = [each for each in named if self.series >= (1, 11) and _flink(each) <= _flink(version)]
        versions = [*(f"{each}+" for each in sorted(reached, key=_flink)), version]
        options = dict(self.defaults)
        for scope in (f"namespace.{namespace}", *(f"flink-version.{each}" for each in versions)):
            prefix = f"{PREFIX}default-configuration.{scope}."
            options |= {key.removeprefix(prefix): text for key, text in self.defaults.items() if key.startswith(prefix)}
        return options | flat(cluster.get("flinkConfiguration")) | flat(dig(job, "flinkConfiguration"))


def _of_name(what: str, name: str, longest: int) -> Iterator[str]:
    if len(name) > longest:
        yield f"{what} has {len(name)} characters; shorten it to {longest}"
    elif not re.fullmatch(r"[a-z]([-a-z0-9]*[a-z0-9])?", name):
        yield f"{what} must start with a letter, and have only lower-case letters, digits and hyphens"


def _of_cluster(spec: Json) -> Iterator[str]:
    if not spec.get("flinkVersion"):
        yield "flinkVersion is not set; set it to that of the image, such as v1_20"
    elif (0, 0) < _flink(str(spec["flinkVersion"])) < _OLDEST_FLINK:
        yield f"flinkVersion {spec['flinkVersion']} is no longer supported; use v1_15 or later"
    if spec.get("ingress") is not None and dig(spec, "ingress", "template") is None:
        yield "ingress.template is not set; set it, or leave ingress out"
    for name in flat(spec.get("logConfiguration")).keys() - _LOG_FILES:
        yield f"logConfiguration cannot have {name}; use {' or '.join(_LOG_FILES)}"
    for role in ROLES:
        if _number(dig(spec, role, "replicas"), 1) < 1:
            yield f"{role}.replicas must be at least 1; to stop a job, set job.state: suspended"
        memory = dig(spec, role, "resource", "memory")
        if memory is not None and not _SIZE.fullmatch("".join(str(memory).split())):
            yield f"{role}.resource.memory cannot be {memory!r}; give a size such as 2048m or 2Gi"
    if spec.get("job") is not None and dig(spec, "taskManager", "replicas") is None:
        yield from _of_parallelism(spec)


def _of_parallelism(spec: Json) -> Iterator[str]:
    if _number(dig(spec, "job", "parallelism"), 0) < 1:
        yield "job.parallelism has no default, and must be at least 1; set it"


def _of_cluster_options(spec: Json, options: Options) -> Iterator[str]:
    for role in ROLES:
        # `resources` comes after 1.15, and the CRD refuses it before.
        places = (("resource",), ("resources", "requests"), ("resources", "limits"))
        in_spec = any(dig(spec, role, *place, "memory") is not None for place in places)
        if not in_spec and not any(all(f"{role.lower()}.{key}" in options for key in keys) for keys in _MEMORY[role]):
            yield f"{role}.resource.memory is not set; give a size such as 2048m"
    if _first(options, _HIGH_AVAILABILITY, "none").lower() in ("none", "standalone"):
        if _number(dig(spec, "jobManager", "replicas"), 1) > 1:
            yield f"standby JobManagers need high availability; {_TURN_ON_HA}, or jobManager.replicas to 1"
        if _switch(options, "deployment.rollback.enabled") == "true":
            yield f"{PREFIX}deployment.rollback.enabled needs high availability; {_TURN_ON_HA}"
    health_check, recovery = "cluster.health-check.enabled", "jm-deployment-recovery.enabled"
    if (_switch(options, health_check), _switch(options, recovery)) == ("true", "false"):
        yield f"{PREFIX}{health_check} needs {PREFIX}{recovery}; turn that on"


def _of_directories(spec: Json, options: Options) -> Iterator[str]:
    if spec.get("job") is None:
        return
    mode = dig(spec, "job", "upgradeMode")
    if mode in ("savepoint", "last-state") and not _first(options, _CHECKPOINTS):
        yield f"upgradeMode: {mode} needs a checkpoint directory; set {_CHECKPOINTS[1]} in flinkConfiguration"
    periodic = ("periodic.savepoint.interval", "job.upgrade.last-state.max.allowed.checkpoint.age")
    needs = {
        "upgradeMode: savepoint": mode == "savepoint",
        "job.savepointTriggerNonce": dig(spec, "job", "savepointTriggerNonce") is not None,
        **{PREFIX + name: PREFIX + name in options for name in periodic},
    }
    if not _first(options, _SAVEPOINTS) and (cause := next(filter(needs.get, needs), None)):
        yield f"{cause} needs a savepoint directory; set {_SAVEPOINTS[1]} in flinkConfiguration"


def _of_change(before: Json, spec: Json) -> Iterator[str]:
    anew = "give it another name, or remove it first with state: absent"
    old, new = before.get("job"), spec.get("job")
    if (old is None) != (new is None):
        yield f"it cannot {'gain' if old is None else 'lose'} its job once it is deployed; {anew}"
    if (mode := before.get("mode") or "native") != (spec.get("mode") or "native"):
        yield f"its mode cannot change from {mode}; {anew}"
    nonce = dig(new, "savepointRedeployNonce")
    if old and nonce not in (None, old.get("savepointRedeployNonce")) and not dig(new, "initialSavepointPath"):
        yield "a new job.savepointRedeployNonce needs job.initialSavepointPath; set it"
    if (
        (dig(old, "state"), dig(old, "upgradeMode")) == ("suspended", "last-state")
        and dig(new, "upgradeMode") in ("savepoint", "last-state")
        and before.get("flinkVersion") != spec.get("flinkVersion")
    ):
        yield f"it was suspended with last-state; resume it on {before.get('flinkVersion')}, then change flinkVersion"


def _of_session_change(before: Json, spec: Json) -> Iterator[str]:
    if before.get("deploymentName") != spec.get("deploymentName"):
        yield f"it cannot move from {before.get('deploymentName')}; give it another name, and remove this one"


def _flink(version: str) -> Series:
    return series_of(version.replace("_", ".")) or (0, 0)


def _number(value: object, default: int) -> int:
    """What is no number is for the CRD to refuse, and passes here."""
    return default if value is None else value if isinstance(value, int) else 1


def _first(options: Options, names: tuple[str, ...], default: str = "") -> str:
    return next((options[name].strip() for name in names if name in options), default)


def _switch(options: Options, name: str) -> str:
    old_names = (key for key in options if (option := find_option(key)) and option.key == PREFIX + name)
    return _first(options, (PREFIX + name, *old_names)).lower()
