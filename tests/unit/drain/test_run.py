"""Draining knows nothing of labels, guards or who asks."""

import pytest

from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._drain.eviction import EvictionError
from plugins.module_utils._drain.plan import plan_drain
from plugins.module_utils._drain.run import Drain
from plugins.module_utils._model.pod import Constraints, Pod, Toleration
from plugins.module_utils._model.workloads import Workloads
from tests.unit.nodes.world import node

WEB, DB = (Pod("default", name, node="a", controller="ReplicaSet") for name in ("web", "db"))


class SlowCluster:
    """Each round takes 40 s, and db never leaves."""

    def __init__(self):
        self.timeouts = []

    def now(self):
        return 40 * len(self.timeouts)

    def evict(self, pods, timeout):
        self.timeouts.append(timeout)
        if DB in pods:
            raise EvictionError({DB: "blocked"}, timeout)


def test_any_pods_are_sorted_into_those_that_can_move_and_those_that_cannot():
    anywhere = Pod(
        "default",
        "agent",
        node="a",
        controller="ReplicaSet",
        constraints=Constraints(tolerations=(Toleration(operator="Exists"),)),
    )
    pods, nodes = (WEB, anywhere), [node("a"), node("b")]
    assert plan_drain(Workloads(pods), pods, nodes, by_cordon=False).movable == pods
    assert plan_drain(Workloads(pods), pods, nodes, by_cordon=True).movable == (WEB,)
    assert plan_drain(Workloads(pods), pods, nodes, nodes[:1], by_cordon=False).movable == ()


def test_all_rounds_share_one_deadline_and_what_has_left_is_known():
    cluster = SlowCluster()
    drain = Drain(cluster, "a", 60, "Try later.")
    drain.evict([])
    with pytest.raises(MetalpoolError, match=r"(?s)drain of a was given up.*default/db: blocked\nTry later"):
        drain.evict([WEB, DB])
    assert (cluster.timeouts, drain.evicted) == ([60, 20], [WEB])
