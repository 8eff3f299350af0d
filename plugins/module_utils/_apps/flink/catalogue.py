"""The `kubernetes.operator.*` options of the operator's releases 1.10 to 1.15, and where each takes effect."""

from __future__ import annotations

import re
from dataclasses import dataclass

PREFIX = "kubernetes.operator."
Series = tuple[int, int]
OLDEST: Series = (1, 10)
NEWEST: Series = (1, 15)
JOB, OPERATOR, BLUE_GREEN = "job", "operator", "blue-green"

# A line has the name, the type or the choices, and the release that brought it, if that is not the oldest.
_TABLES = {
    JOB: """
checkpoint.trigger.grace-period                               duration
checkpoint.type                                               FULL|INCREMENTAL|UNKNOWN
cluster.health-check.checkpoint-progress.enabled              boolean
cluster.health-check.checkpoint-progress.window               duration
cluster.health-check.enabled                                  boolean
cluster.health-check.restarts.threshold                       integer
cluster.health-check.restarts.window                          duration
deployment.readiness.timeout                                  duration
deployment.rollback.enabled                                   boolean
jm-deployment-recovery.enabled                                boolean
jm-deployment.shutdown-ttl                                    duration
jm-deployment.startup.probe.enabled                           boolean
job.drain-on-savepoint-deletion                               boolean
job.restart.failed                                            boolean
job.savepoint-on-deletion                                     boolean
job.upgrade.ignore-pending-savepoint                          boolean
job.upgrade.inplace-scaling.enabled                           boolean
job.upgrade.last-state-fallback.enabled                       boolean
job.upgrade.last-state.job-cancel.enabled                     boolean
job.upgrade.last-state.max.allowed.checkpoint.age             duration
periodic.checkpoint.interval                                  schedule
periodic.savepoint.interval                                   schedule
pod-template.merge-arrays-by-name                             boolean
savepoint.cleanup.enabled                                     boolean
savepoint.dispose-on-delete                                   boolean
savepoint.format.type                                         CANONICAL|NATIVE
savepoint.history.max.age                                     duration
savepoint.history.max.count                                   integer
savepoint.trigger.grace-period                                duration
session.deletion.block-on-session-jobs                        boolean   1.15
session.deletion.block-on-unmanaged-jobs                      boolean   1.15
snapshot.resource.enabled                                     boolean
user.artifacts.http.header                                    map
""",
    OPERATOR: """
cluster.resource-view.refresh-interval                        duration
config.cache.size                                             integer
config.cache.timeout                                          duration
dynamic.config.check.interval                                 duration
dynamic.config.enabled                                        boolean
dynamic.namespaces.enabled                                    boolean
events.exceptions.limit-per-reconciliation                    integer   1.12
events.exceptions.stacktrace-lines                            integer   1.12
exception.field.max.length                                    integer
exception.label.mapper                                        map
exception.stacktrace.enabled                                  boolean
exception.stacktrace.max.length                               integer
exception.throwable.list.max.count                            integer
flink.client.cancel.timeout                                   duration
flink.client.timeout                                          duration
health.canary.resource.timeout                                duration
health.probe.enabled                                          boolean
health.probe.port                                             integer
ingress.manage                                                boolean   1.13
job.submission.timeout                                        duration  1.14
josdk.metrics.enabled                                         boolean
jvm.metrics.enabled                                           boolean
kubernetes.client.metrics.enabled                             boolean
kubernetes.client.metrics.http.response.code.groups.enabled   boolean
kubernetes.client.metrics.slow.request.threshold              duration  1.11
label.selector                                                text
leader-election.enabled                                       boolean
leader-election.lease-duration                                duration
leader-election.lease-name                                    text
leader-election.renew-deadline                                duration
leader-election.retry-period                                  duration
metrics.histogram.sample.size                                 integer
metrics.scope.k8soperator.resource                            text
metrics.scope.k8soperator.resourcens                          text
metrics.scope.k8soperator.system                              text
observer.progress-check.interval                              duration
observer.rest-ready.delay                                     duration
rate-limiter.limit                                            integer
rate-limiter.refresh-period                                   duration
reconcile.interval                                            duration
reconcile.parallelism                                         integer
resource.cleanup.timeout                                      duration
resource.deletion.propagation                                 Orphan|Background|Foreground
resource.lifecycle.metrics.enabled                            boolean
resource.lifecycle.namespace.histograms.enabled               boolean
resource.metrics.enabled                                      boolean
retry.initial.interval                                        duration
retry.interval.multiplier                                     number
retry.max.attempts                                            integer
retry.max.interval                                            duration
savepoint.history.max.age.threshold                           duration
savepoint.history.max.count.threshold                         integer
startup.stop-on-informer-error                                boolean
termination.timeout                                           duration
user.artifacts.allowed-schemes                                text      1.15
user.artifacts.base.dir                                       text
user.artifacts.disallow-restricted-hosts                      boolean   1.15
watched.namespaces                                            text
""",
    BLUE_GREEN: """
bluegreen.abort.grace-period                                  duration  1.14
bluegreen.deployment-deletion.delay                           duration  1.14
bluegreen.reconciliation.reschedule-interval                  duration  1.14
""",
}
_RENAMED = {
    "observer.flink.client.timeout": "flink.client.timeout",
    "observer.savepoint.trigger.grace-period": "savepoint.trigger.grace-period",
    "reconciler.flink.cancel.job.timeout": "flink.client.cancel.timeout",
    "reconciler.flink.cluster.shutdown.timeout": "resource.cleanup.timeout",
    "reconciler.jm-deployment-recovery.enabled": "jm-deployment-recovery.enabled",
    "reconciler.max.parallelism": "reconcile.parallelism",
    "reconciler.reschedule.interval": "reconcile.interval",
    "session.block-on-unmanaged-jobs": "session.deletion.block-on-unmanaged-jobs",
}
# Old names that came after the oldest release. The option's own release is that of its present name.
_RENAMED_SINCE = {f"{PREFIX}session.block-on-unmanaged-jobs": (1, 13)}
# Under these, any name is possible.
_FAMILIES = {
    "default-configuration.": OPERATOR,
    "job.autoscaler.": JOB,
    "metrics.": OPERATOR,
    "plugins.": OPERATOR,
}


@dataclass(frozen=True)
class Option:
    key: str
    scope: str
    kind: str = "text"
    since: Series = OLDEST


def series_of(version: str) -> Series | None:
    found = re.match(r"v?([0-9]+)\.([0-9]+)", version)
    return (int(found[1]), int(found[2])) if found else None


def spelled(series: Series) -> str:
    return f"{series[0]}.{series[1]}"


def _option(scope: str, name: str, kind: str, since: str = "") -> Option:
    return Option(PREFIX + name, scope, kind, series_of(since) or OLDEST)


_LISTED = [_option(scope, *line.split()) for scope, table in _TABLES.items() for line in table.strip().splitlines()]
OPTIONS = {option.key: option for option in _LISTED}


def first_release(key: str, option: Option) -> Series:
    """The first that takes the option under this name."""
    return _RENAMED_SINCE.get(key, option.since)


def find_option(key: str) -> Option | None:
    """An old name gives the option that it stands for, and so does one entry of a map."""
    if not key.startswith(PREFIX):
        return None
    name = key.removeprefix(PREFIX)
    if option := OPTIONS.get(PREFIX + _RENAMED.get(name, name)):
        return option
    for option in _LISTED:
        if option.kind == "map" and key.startswith(f"{option.key}."):
            return Option(option.key, option.scope, "text", option.since)
    return next((Option(key, scope) for family, scope in _FAMILIES.items() if name.startswith(family)), None)
