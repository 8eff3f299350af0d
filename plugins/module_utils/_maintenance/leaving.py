"""Takes servers out: the guards and the cordon under the Lease, then the drain."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from .._common.errors import MetalpoolError
from .._common.text import counted, some
from .._drain.eviction import evict
from .._drain.run import Drain
from .._kube.workloads import list_pods
from .._model.maintenance import DRAINED, DRAINING, REBOOT, UnreadableMaintenanceError, is_out
from .._model.node import CORDON_TAINT
from .._model.pod import Pod
from .._model.roll import Roll, with_roll
from .._nodes.planning.survey import Survey
from .guards import to_evict
from .job import Job
from .outcome import RefusedError, SetbackError, TakenOverError
from .outing import ATTEMPTS, Outing
from .plan import clash, judge, new_record
from .power import darken, light
from .rolls import first_boot
from .signs import boot_of, released, taken_out
from .targets import Candidacy

_REMEDY = "Nothing overrides a PodDisruptionBudget. Let the pods leave, or raise maintenance_timeout."


def claim(job: Job, outings: Sequence[Outing], roll: Roll | None = None) -> Survey | None:
    """Returns what the guards saw, or None for a server that another run has rebooted in the meantime."""
    with job.lease() as lease:
        for _attempt in range(ATTEMPTS):
            survey = job.survey()
            if job.operation == REBOOT and _has_rebooted(outings[0].server, survey):
                return None
            _guard(job, [each.server for each in outings], survey)
            for outing in outings:
                outing.turn.node = node = survey.nodes[outing.server.name]
                wanted = taken_out(node, new_record(job.operation, outing.server, survey, job.run))
                if not outing.write(with_roll(wanted, roll) if roll else wanted, lease.check):
                    break
            else:
                return survey
    raise outing.contended()


def empty(outing: Outing, judged: Collection[Pod]) -> None:
    """Drains the Node and lights the LED. A first drain that fails is undone, but for the pods that have left."""
    try:
        drain(outing, judged)
    except MetalpoolError as error:
        if not isinstance(error, TakenOverError):
            outing.look()
            if outing.record.step == DRAINING:
                darken(outing)
                outing.edit(released)
                outing.turn.events.append("left cordoned, as it was" if outing.node.cordoned else "cordon lifted")
        raise
    light(outing)
    record = outing.record
    is_dead = not outing.node.ready and (record.dead or record.step == DRAINING)
    outing.note(step=DRAINED if record.step == DRAINING else record.step, dead=is_dead)


def drain(outing: Outing, judged: Collection[Pod] = ()) -> None:
    """The guards are asked again about any pod that they have not `judged`."""
    job, name = outing.job, outing.server.name
    draining = Drain(_Evictions(outing), name, outing.server.terms.timeout, _REMEDY)
    while True:
        outing.look()
        pods = to_evict(outing.node, list_pods(job.client, name))
        returned = [pod for pod in pods if draining.evicted and pod.constraints.tolerates(CORDON_TAINT)]
        if not (pods := [pod for pod in pods if pod not in returned]):
            break
        if not {pod.uid for pod in pods} <= {pod.uid for pod in judged}:
            guard_again(outing)
        outing.say(f"draining {counted(len(pods), 'pod')}")
        try:
            draining.evict(pods)
        except MetalpoolError as error:
            outing.look()  # It may have been taken over.
            raise SetbackError(str(error), "Its Node could not be drained") from None
    if returned:
        job.warn(f"{some(map(str, returned))} came back to {name}, by tolerating its cordon, and will go down with it.")


def guard_again(outing: Outing) -> None:
    _guard(outing.job, [outing.server], outing.job.survey())


def _guard(job: Job, servers: Sequence[Candidacy], survey: Survey) -> None:
    refusals = []
    for server in servers:
        try:
            if server.name not in survey.nodes:
                refusals.append(server.refusal("identity", "its Node has been deleted."))
            elif refusal := clash(job.operation, server, survey.nodes[server.name]):
                refusals.append(refusal)
        except UnreadableMaintenanceError as error:
            refusals.append(server.refusal("identity", str(error)))
    if refusals := refusals or judge(job.operation, servers, survey, job.max_nodes)[0]:
        raise RefusedError(refusals)


def _has_rebooted(server: Candidacy, survey: Survey) -> bool:
    node = survey.nodes.get(server.name)
    return node is not None and not is_out(node) and boot_of(node) != first_boot(server.node)


@dataclass(frozen=True)
class _Evictions:
    outing: Outing

    def now(self) -> int:
        return int(self.outing.job.client.now())

    def evict(self, pods: Sequence[Pod], timeout: float) -> None:
        job, turn = self.outing.job, self.outing.turn
        evict(
            job.client,
            pods,
            timeout=timeout,
            check=self.outing.look,
            progress=job.progress,
            on_evicted=turn.pods.append,
        )
