"""The workflow's two jobs. As in AWX, the second gets the first's artifacts, and the survey's answers win over them."""

import pytest

from tests.lab.charts.sources import package_charts
from tests.lab.charts.workshop import workshop

FENCE = "repair:NoSchedule"
WORKFLOW = 'In AWX, launch "metalpool plan, approve, apply"'


def fenced(fleet):
    taints = {name: fleet.cluster.node(name)["spec"].get("taints", ()) for name in fleet.hosts}
    return [name for name, own in taints.items() if any(each["key"] == "repair" for each in own)]


def test_the_approval_lets_exactly_the_plans_held_changes_through(fleet, awx):
    fleet.add_server("c")
    assert awx.launch("nodes").code == 0
    fleet.vars["nodes_max_disruption"] = 0
    for name in "ab":
        fleet.hosts[name]["node_taints"] = [FENCE]
    answers = {"nodes_approve": "b", "nodes_drain": "false", "nodes_on_unreadable": "warn"}
    before = fleet.cluster.versions()

    plan = awx.launch("plan", answers)

    assert (plan.code, plan.artifacts["metalpool_plan_approve"]) == (0, ["a"]), plan  # b has the survey's.
    assert plan.says("nodes_max_disruption"), plan
    assert all(text in "\n".join(plan.artifacts["metalpool_plan_summary"]) for text in (FENCE, "nodes_max_disruption"))

    fleet.hosts["c"]["node_taints"] = [FENCE]
    refused = awx.launch("apply", plan.artifacts | answers)
    assert (refused.code, refused.says("the plan has changed since it was approved")) == (2, True), refused
    assert refused.next_commands == [WORKFLOW]
    assert (refused.failures, fleet.cluster.versions()) == ({"localhost": 1}, before)

    del fleet.hosts["c"]["node_taints"]
    applied = awx.launch("apply", plan.artifacts | answers)
    assert (applied.code, fenced(fleet)) == (0, ["a", "b"]), applied
    assert "WARNING" not in applied.output
    secrets = (*awx.tokens.values(), fleet.bmcs["a"].password)
    assert not any(secret in job.output + str(job.artifacts) for secret in secrets for job in (plan, refused, applied))


def test_it_covers_the_charts_and_helm_needs_nothing_but_the_clusters_credential(fleet, awx, tmp_path):
    fleet.hosts["a"]["node_pool"] = "operators"
    fleet.vars |= {
        "metalpool_pools": [{"name": "operators"}],
        "stackable_release": "26.3.0",
        "stackable_operators": ["nifi"],
        "stackable_chart_source": str(package_charts(tmp_path / "charts", ["26.3.0"], ["nifi"])),
        "stackable_base_operators": [],
        "stackable_operators_pool": "operators",
        "stackable_workload_pools": ["operators"],
    }
    with workshop(fleet.cluster, None, fleet.environment, None) as installed:
        as_reader = awx.launch("plan")
        assert (as_reader.code, as_reader.says("secrets")) == (2, True), as_reader

        awx.tokens |= dict.fromkeys(("plan", "cluster"), fleet.cluster.plane.tokens["admin"])
        plan = awx.launch("plan")
        assert (plan.code, installed.revisions()) == (0, {}), plan
        assert "nifi-operator" in "\n".join(plan.artifacts["metalpool_plan_summary"])

        applied = awx.launch("apply", plan.artifacts)
        assert (applied.code, installed.revisions()) == (0, {"nifi-operator.v1": "deployed"}), applied
        assert [pod["spec"]["nodeName"] for pod in fleet.cluster.api.list("pods", "stackable-operators")] == ["a"]

        answers = {"stackable_release": "26.3.0", "stackable_operators": "nifi", "metalpool_wait": "true"}
        alone = awx.launch("stackable", answers)
        assert (alone.code, alone.changed) == (0, False), alone
    assert awx.tokens["cluster"] not in plan.output + applied.output + alone.output


def test_a_workflow_that_plans_with_nodes_applies_that_plan_and_no_more(fleet, awx):
    """That is the workflow of those who have updated their project, and not run the set-up again."""
    fleet.vars["stackable_release"] = "not a release"  # It would stop site.
    plan = awx.launch("nodes", check=True)
    assert plan.artifacts["nodes_plan_summary"][-1] == "2 Nodes, 2 would change", plan

    before = fleet.cluster.versions()
    refused = awx.launch("apply", plan.artifacts | {"node_labels": {"added": "meanwhile"}})
    assert (refused.code, refused.next_commands, fleet.cluster.versions()) == (2, [WORKFLOW], before), refused

    applied = awx.launch("apply", plan.artifacts)
    assert (applied.code, [fleet.cluster.labels(name)["health"] for name in "ab"]) == (0, ["OK", "OK"]), applied


@pytest.mark.parametrize("artifacts", [{}, {"metalpool_plan_digest": " ", "nodes_plan_digest": " "}])
def test_apply_without_a_plan_writes_nothing(fleet, awx, artifacts):
    before = fleet.cluster.versions()
    job = awx.launch("apply", artifacts)
    assert job.code == 2, job
    assert job.says("There is no plan to apply. Launch the workflow instead Once"), job
    assert fleet.cluster.versions() == before
