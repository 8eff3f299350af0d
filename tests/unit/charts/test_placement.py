from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils._charts.judgement import judge
from plugins.module_utils._charts.release import Chart, Release, Rendered, Slot, Source
from plugins.module_utils._charts.target import Target
from plugins.module_utils._charts.values import placed
from plugins.module_utils._charts.wait import Watcher, rollouts_of
from plugins.module_utils._model.marks import Mark
from plugins.module_utils._model.node import Taint
from plugins.module_utils._model.ownership import Ownership, RecordedHold, with_ownership
from plugins.module_utils._model.pod import Constraints
from plugins.module_utils._pools.settings import Pool
from tests.unit.nodes.world import taken_out
from tests.unit.placement.objects import affinity, node

DATA = Pool("data", {"nodepool": "data"})
GPU = Pool("gpu", {"nodepool": "gpu"}, marks={Mark("gpu", "NoSchedule"): "yes", Mark("rack"): "r1"})
SPOT = Pool("spot", {"spot": "true", "zone": "a"}, marks={Mark("spot", "NoExecute"): ""}, external=True)
CHART = Chart("web", {"values.yaml": b"{nodeSelector: {}, tolerations: [{key: own}], agent: {nodeSelector: {}}}"})

VALUES = {"nodepool": ["data", "gpu", "other"], "spot": ["true", "false"], "zone": ["a", "b"]}
targets = st.lists(st.sampled_from([DATA, GPU, SPOT]), min_size=1, unique_by=id).map(lambda pools: Target(tuple(pools)))
labels = st.fixed_dictionaries({}, optional={key: st.sampled_from(values) for key, values in VALUES.items()})
requirements = st.sampled_from(list(VALUES)).flatmap(
    lambda key: st.tuples(st.just(key), st.sampled_from(["In", "NotIn"]), *[st.sampled_from(VALUES[key])] * 2)
)
terms = st.lists(st.lists(requirements, min_size=1, max_size=3), min_size=1, max_size=2)


def release(target, **fields):
    return Release("web", "web", "web", Source("."), slots=(Slot(target),), **fields)


def verdict(target, nodes, kind="Deployment", **spec):
    workload = {
        "apiVersion": "apps/v1",
        "kind": kind,
        "metadata": {"name": "web"},
        "spec": {"template": {"spec": spec}},
    }
    return judge(release(target), CHART, [workload], nodes)


def test_a_pool_whose_only_node_is_out_for_maintenance_is_a_warning():
    def judged(*taints):
        out = taken_out(node("a", DATA.selector, ["node.kubernetes.io/unreachable:NoSchedule", *taints], ready=False))
        return verdict(Target((DATA,)), [out], nodeSelector=DATA.selector)

    assert vars(judged()) == {
        "problems": [],
        "warnings": ["Deployment web has no Node until a is back from maintenance."],
    }
    assert "the taint other:NoSchedule is not tolerated" in judged("other:NoSchedule").problems[0]


@pytest.mark.parametrize(
    ("change", "is_for_it"),
    [
        ("nodepool old → data", True),
        ("+taint a:NoSchedule, +nodepool=data", True),
        ("nodepool old → database", False),
        ("rack old → data", False),
    ],
)
def test_an_empty_pool_names_the_held_move_into_it(change, is_for_it):
    record = Ownership("default", "a", held={"move": RecordedHold(change, ("budget",), 0)})
    [problem] = verdict(Target((DATA,)), [with_ownership(node("a"), record)], nodeSelector=DATA.selector).problems
    assert ("the budget guard holds the move of a into it" in problem, "run the nodes playbook" in problem) == (
        is_for_it,
        not is_for_it,
    )


@given(targets, labels)
def test_the_scheduling_selects_exactly_the_pools(target, marks):
    constraints = Constraints.from_api(target.scheduling())
    assert constraints.selects(node("n", marks)) == target.contains(node("n", marks))
    assert target.confines(constraints)
    for pool, taint in ((GPU, Taint("gpu", "yes", "NoSchedule")), (SPOT, Taint("spot", "", "NoExecute"))):
        assert constraints.tolerates(taint) == (pool in target.pools)
    assert all(map(constraints.tolerates, target.taints))


@given(targets, labels, terms, labels)
def test_what_is_confined_selects_no_node_outside(target, selector, wanted, marks):
    constraints = Constraints.from_api({"nodeSelector": selector, "affinity": affinity(*wanted)})
    if target.confines(constraints) and constraints.selects(node("n", marks)):
        assert target.contains(node("n", marks))


@given(targets, terms, labels)
def test_the_users_affinity_narrows_the_pools(target, wanted, marks):
    own, candidate = {"affinity": affinity(*wanted)}, node("n", marks)
    both = Constraints.from_api(placed(own, target.scheduling()))
    assert both.selects(candidate) == (target.contains(candidate) and Constraints.from_api(own).selects(candidate))


def test_tolerations_of_the_chart_or_else_the_user_are_kept():
    ours = {"key": "gpu", "operator": "Equal", "value": "yes", "effect": "NoSchedule"}
    values = release(Target((GPU,))).own_values(CHART)
    assert (values["tolerations"], values["agent"]["tolerations"]) == ([{"key": "own"}, ours], [ours])
    mine = release(Target((GPU,)), values={"tolerations": [ours, {"key": "mine"}]})
    assert mine.own_values(CHART)["tolerations"] == [ours, {"key": "mine"}]


def test_a_workload_is_refused_even_if_every_node_of_today_is_in_the_pool():
    (problem,) = verdict(Target((DATA,)), [node("data1", DATA.selector)]).problems
    assert "on a Node that joins later" in problem


def test_a_value_that_overrides_the_pool_is_named():
    nodes = [node("data1", DATA.selector), node("other1", {"nodepool": "other"})]
    (problem,) = verdict(Target((DATA,)), nodes, nodeSelector={"nodepool": "other"}).problems
    assert "on other1: it asks only for nodepool=other" in problem
    assert "whether the values override" in problem


def test_an_empty_external_pool_is_judged_by_its_declared_taints():
    target, selector = Target((SPOT,)), {**SPOT.selector, "kubernetes.io/os": "linux"}
    assert verdict(target, [], nodeSelector=selector, **target.tolerations()).problems == []
    assert "the taint spot:NoExecute is not tolerated" in verdict(target, [], nodeSelector=selector).problems[0]


STOPPED = [
    {"ready": False},
    {"ready": False, "taints": ["node.kubernetes.io/unreachable:NoSchedule"]},
    {"cordoned": True},
]


@pytest.mark.parametrize("state", STOPPED)
def test_an_external_pool_of_stopped_nodes_counts_as_empty(state):
    target, nodes = Target((SPOT,)), [node("spot1", SPOT.selector, **state)]
    assert verdict(target, nodes, **target.scheduling()) == verdict(target, [], **target.scheduling())
    assert "is not tolerated" in verdict(target, nodes, nodeSelector=SPOT.selector).problems[0]

    spec = {"template": {"spec": target.scheduling()}}
    workload = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec}
    for known, awaited in ((nodes, False), ([*nodes, node("spot2", SPOT.selector)], True)):
        watcher = Watcher(Mock(), Mock(find=Mock(return_value=None)), {each.name: each for each in known})
        assert bool(watcher.unready(list(rollouts_of(release(target), [workload])))) == awaited


def test_a_pool_that_is_ours_or_partly_in_service_is_not_empty():
    ours, spot = Target((DATA,)), Target((SPOT,))
    assert verdict(ours, [node("data1", DATA.selector, cordoned=True)], **ours.scheduling()).problems
    nodes = [node("spot1", SPOT.selector, ready=False, cordoned=True), node("spot2", SPOT.selector, ["x:NoSchedule"])]
    assert verdict(spot, nodes, **spot.scheduling()).problems


def test_a_daemon_set_for_every_node_must_tolerate_our_taints_but_not_others():
    target = Target((DATA,), (Taint("fence", "", "NoSchedule"),), every_node=True)
    nodes = [node("data1", DATA.selector), node("data2", DATA.selector, ["fence:NoSchedule"])]
    assert "misses data2" in verdict(target, nodes, "DaemonSet", nodeSelector=DATA.selector).problems[0]

    nodes.append(node("data3", DATA.selector, ["repair:NoSchedule"]))
    found = verdict(target, nodes, "DaemonSet", **target.scheduling())
    assert found.problems == []
    assert "misses data3" in found.warnings[0]


@pytest.mark.parametrize("source", ["web/crds/a.yaml", "web/charts/db/crds/a.yaml", "crds/a.yaml"])
def test_crds_are_told_from_templates_by_their_folder(source):
    def crd(origin, name):
        metadata = f"metadata:\n  labels:\n    name: x.y\n  name: {name}\n"
        return f"---\n# Source: {origin}\nkind: CustomResourceDefinition\n{metadata}"

    rendered = Rendered.from_text(crd(source, "as.example.com") + crd("web/templates/crds/b.yaml", "bs.example.com"))
    assert rendered.crd_names == [each["metadata"]["name"] for each in rendered.crds] == ["as.example.com"]
    assert [each["metadata"]["name"] for each in rendered.objects] == ["bs.example.com"]
