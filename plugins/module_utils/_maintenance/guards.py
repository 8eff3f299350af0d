"""Why servers may not be taken out now."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from .._common.text import counted, some
from .._drain.plan import plan_drain
from .._model.maintenance import DRAINING, UnreadableMaintenanceError, describe_out, is_out, read_maintenance
from .._model.node import CORDON_TAINT, Node
from .._model.pod import Pod
from .._model.uuids import canonical_uuid
from .._nodes.guards.pool_size import groups_served
from .._nodes.planning.survey import Survey
from .targets import Candidacy, Refusal

# From this many Nodes on, Kubernetes too takes a majority that is not Ready for an outage, and slows its evictions.
_OUTAGE = 3


def objections(servers: Sequence[Candidacy], survey: Survey, max_nodes: int) -> list[Refusal]:
    """Against taking all of `servers` out together, approved or not.

    A dead Node has nothing left to protect. But one that is not Ready may only be silent, unless its server is off.
    """
    nodes = survey.nodes
    living = [server for server in servers if nodes[server.name].ready]
    silent = [server for server in servers if not (nodes[server.name].ready or server.was_off)]
    found = [*_crowd(living, servers, nodes, max_nodes)]
    if any(each.kind == "crowd" for each in found):  # As without --limit. All else would follow from that.
        return found
    found += [*_signs_of_life(silent, nodes), *_control_plane([*living, *silent], servers, nodes)]
    return [*found, *_pools(living, survey), *_pods(living, survey)] if living else found


def to_evict(node: Node, pods: Sequence[Pod]) -> list[Pod]:
    """After a drain, a pod that tolerates the cordon is an evicted one's replacement, and would only come again."""
    record = read_maintenance(node)
    was_drained = record is not None and record.step != DRAINING and not record.dead
    ordinary = (pod for pod in pods if pod.is_ordinary and node.ready)
    return [pod for pod in ordinary if not (was_drained and pod.constraints.tolerates(CORDON_TAINT))]


def _crowd(
    living: Sequence[Candidacy], servers: Sequence[Candidacy], nodes: Mapping[str, Node], max_nodes: int
) -> Iterator[Refusal]:
    out = [node for node in nodes.values() if is_out(node)]
    new = [server for server in servers if not is_out(nodes[server.name])]
    if len(out) + len(new) <= max_nodes:
        return
    limit = f"maintenance_max_nodes is {max_nodes}"
    is_crowd = len(new) > max_nodes and not all(server.is_approved or server not in living for server in new)
    for server in living:
        if is_crowd:
            remedy = "Name the server with --limit, or give a play of your own `serial: 1`."
            why = f"this run would take {len(new)} Nodes out at once, and {limit}. {remedy}"
            yield server.refusal("crowd", why)
        elif server in new:
            already = "".join(f" {node.name} is {describe_out(node)}." for node in out[:3])
            why = f"{len(out) + len(new)} Nodes would be out, and {limit}.{already} Wait, or raise the limit."
            yield server.refusal("out", why, _hosts_of(out))


def _signs_of_life(silent: Sequence[Candidacy], nodes: Mapping[str, Node]) -> Iterator[Refusal]:
    if not silent:
        return
    ours = {server.name for server in silent}
    down = sum(name in ours or not (node.ready or is_out(node)) for name, node in nodes.items())
    ready = {canonical_uuid(node.info.get("systemUUID")): name for name, node in nodes.items() if node.ready}
    for server in silent:
        uuid = canonical_uuid(nodes[server.name].info.get("systemUUID"))
        if down >= _OUTAGE and down > len(nodes) / 2:
            why = (
                f"{down} of {len(nodes)} Nodes are not Ready, which points to the network or the control plane, so "
                "its pods may well be running. Find that fault first."
            )
            yield server.refusal("quorum", why)
        elif uuid and uuid in ready:
            why = (
                f"it is not Ready, but Node {ready[uuid]} is, and has the same system UUID, so its server may be in "
                "service under that name. If so, delete this Node and its host."
            )
            yield server.refusal("quorum", why)


def _pools(servers: Sequence[Candidacy], survey: Survey) -> Iterator[Refusal]:
    serving = {name: groups_served(node, survey) for name, node in survey.nodes.items()}
    leaving = {server.name for server in servers}
    left = Counter(group for name, groups in serving.items() if name not in leaving for group in groups)
    for server in servers:
        for group in sorted(serving[server.name]):
            if (pool := survey.policy.pool_named(group.name)) and left[group] < pool.min_nodes:
                why = (
                    f"pool {pool.name} would have {counted(left[group], 'Ready, schedulable, unfenced Node')}, under "
                    f"its min_nodes of {pool.min_nodes}. Add or repair a Node of the pool first."
                )
                yield server.refusal("quorum", why)
                break


def _control_plane(
    running: Sequence[Candidacy], servers: Sequence[Candidacy], nodes: Mapping[str, Node]
) -> Iterator[Refusal]:
    """etcd and the API server outlive their kubelet, so a Node that is not Ready may be what holds the quorum."""
    members = {name: node for name, node in nodes.items() if node.is_control_plane}
    leaving = {server.name for server in servers}
    out = {name: node for name, node in members.items() if is_out(node) or name in leaving}
    left, majority = sum(node.ready for name, node in members.items() if name not in out), len(members) // 2 + 1
    for server in (each for each in running if each.name in members):
        if others := [node for name, node in out.items() if name != server.name]:
            names = some(node.name for node in others)
            why = f"two control-plane Nodes are never out together. Let {names} come back first."
            yield server.refusal("out", why, _hosts_of(others))
        if left < majority:
            down = some(name for name, node in members.items() if not node.ready and name not in out)
            remedy = f"Repair {down} first." if down else "The cluster's API would stop while it is down."
            if not members[server.name].ready:
                remedy = "It is not Ready itself, but the API answers, so its etcd may be in use. Look at etcd first."
            why = f"{left} of {len(members)} control-plane Nodes would be Ready, and a majority is {majority}. {remedy}"
            yield server.refusal("quorum", why)


def _pods(servers: Sequence[Candidacy], survey: Survey) -> Iterator[Refusal]:
    by_node = {server.name: server for server in servers}
    own = [pod for name in by_node for pod in to_evict(survey.nodes[name], survey.workloads.pods_on(name))]
    if not own:
        return
    # The pods of another drain need room too.
    draining = [name for name, node in survey.nodes.items() if is_out(node) and node.ready and name not in by_node]
    others = [pod for name in draining for pod in survey.workloads.ordinary_pods(name)]
    nodes = [
        replace(node, cordoned=True) if name in by_node or is_out(node) else node for name, node in survey.nodes.items()
    ]
    staying = [pod for pod in (*others, *own) if not pod.terminating]
    for stuck in plan_drain(survey.workloads, staying, nodes, by_cordon=True, now=survey.now).stuck:
        if server := by_node.get(stuck.pod.node or ""):
            yield server.refusal("pod", f"pod {stuck.pod} cannot move: {stuck.reason}.")
    for pod in own:
        owner = by_node[pod.node or ""]
        if pod.empty_dirs and not (pod.terminating or owner.terms.delete_emptydir):
            yield owner.refusal("data", f"pod {pod} would lose its emptyDir data ({', '.join(pod.empty_dirs)}).")


def _hosts_of(nodes: Sequence[Node]) -> list[str]:
    hosts = []
    for node in nodes:
        with suppress(UnreadableMaintenanceError):
            hosts += [record.host] if (record := read_maintenance(node)) else []
    return hosts
