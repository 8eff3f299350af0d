"""The life of a site with every part: planned, applied, upgraded, renamed and removed."""

import json
import shlex
from pathlib import Path

import pytest

from tests.lab.__main__ import running_lab


class Site:
    def __init__(self, fleet):
        self.fleet, self.api, self.vars = fleet, fleet.cluster.api, fleet.vars
        self.files = {form: fleet.directory / f"plan.{form}" for form in ("json", "markdown")}
        self.vars |= {f"metalpool_plan_{form}": str(path) for form, path in self.files.items()}

    def run(self, *arguments, playbook="site", **given):
        return self.fleet.run(*arguments, "-e", json.dumps(given), playbook=f"metalpool.k8s.{playbook}")

    @property
    def plan(self):
        return json.loads(self.files["json"].read_text())

    def part(self, name):
        return next(part for part in self.plan["parts"] if part["name"] == name)

    def changes(self):
        changes = (each for part in self.plan["parts"] for each in part["changes"])
        return {(each["kind"], each["name"], each["action"], each["key"]) for each in changes}

    def releases(self):
        return {each["metadata"]["name"] for each in self.api.list("secrets", labelSelector="owner=helm")}

    def state(self):
        return self.fleet.cluster.versions(), self.releases()

    def follow(self, command):
        """Runs a command that a run has printed."""
        words = shlex.split(command)
        return self.fleet.run(*words[words.index("metalpool.k8s.site") + 1 :], playbook="metalpool.k8s.site")


@pytest.fixture
def site():
    with running_lab(Path(__file__).with_name("lab.yml")) as fleet:
        yield Site(fleet)


def install_as_planned(site):
    before = site.state()
    checked = site.run("--check", metalpool_fail_on_changes=True)
    assert (checked.code, site.state()) == (2, before), checked
    assert checked.says("This would change, and metalpool_fail_on_changes is set: Nodes (3 changes), Control plane")
    planned, digest = site.changes(), site.plan["digest"]
    assert {
        ("Node", "data1", "add", "taint dedicated:NoSchedule"),
        ("Node", "control1", "update", None),
        ("Release", "node-sitter", "install", None),
        ("Release", "nifi-operator", "install", None),
        ("Namespace", "products", "create", None),
        ("NifiCluster", "flows", "create", None),
        ("FlinkDeployment", "orders", "create", None),
    } <= planned
    assert all(each["reason"] for part in site.plan["parts"] for each in part["changes"])
    assert not any("only-for-the-lab" in path.read_text() for path in site.files.values())

    applied = site.follow(next(each for each in checked.next_commands if digest in each))
    assert applied.code == 0, applied
    assert (site.plan["digest"], {part["status"] for part in site.plan["parts"]}) == (digest, {"applied"})
    assert site.changes() <= planned


def test_nothing_is_written_until_all_is_checked_and_only_the_approved_plan_is(site):
    install_as_planned(site)
    settled = site.state()
    calm = site.run("--check", metalpool_fail_on_changes=True)
    assert (calm.code, calm.changed, site.plan["changed"]) == (0, False, False), calm
    digest = site.plan["digest"]

    upgrade = {"stackable_release": "26.3.0"}
    alone = site.run("--check", playbook="stackable", **upgrade, metalpool_fail_on_changes=True)
    assert (alone.code, alone.says("metalpool_fail_on_changes is set: Stackable (4 changes)")) == (2, True), alone
    assert "`upgrade nifi-operator 26.3.0`" in site.files["markdown"].read_text()

    mistyped = site.run(**upgrade, flink_operator_pool="servises", nodes_max_disruption="many")
    assert mistyped.says("Nothing was written", "flink_operator_pool: servises", "nodes_max_disruption"), mistyped
    assert (site.plan["digest"], site.plan["parts"], len(site.plan["failures"])) == (None, [], 1)

    site.fleet.hosts["data1"]["node_labels"] = {"rack": "r1"}
    unfetched = site.run(**upgrade, flink_chart_source=str(site.fleet.directory))
    assert unfetched.says("Nothing was changed", "There is no chart flink", "only the Nodes in line meanwhile"), (
        unfetched
    )
    del site.fleet.hosts["data1"]["node_labels"]

    site.vars["stackable_products"][0]["stringData"]["admin"] = "another-password"
    unapproved = site.run(metalpool_apply_digest=digest, flink_values={"replicas": 2}, control_plane_workloads="allow")
    assert unapproved.says("changed since it was approved, in: Control plane, Stackable, Flink."), unapproved
    assert digest not in unapproved.next_commands[-1]
    assert (mistyped.code, unfetched.code, unapproved.code, site.state()) == (2, 2, 2, settled)

    [nodes_digest] = {site.run("--check", "-vvv", playbook="nodes").output.split('"digest": "')[1].split('"')[0]}
    beside = site.run(**upgrade, nodes_apply_digest=nodes_digest)
    assert beside.code == 0, beside
    assert beside.says("nodes_apply_digest covers only the Nodes, and this run also changes: Stackable.")
    assert ("Release", "nifi-operator", "upgrade", None) in site.changes()
    assert {each["reason"] for each in site.part("stackable")["changes"] if each["kind"] == "Secret"} == {
        "it differs in data.admin"
    }


def test_a_renamed_pool_waits_for_its_approval_and_then_everything_leaves_in_one_run(site):
    installed = site.run()
    assert installed.code == 0, installed
    before = site.state()
    site.vars["metalpool_pools"][0]["name"] = site.fleet.hosts["services1"]["node_pool"] = "platform"
    site.vars |= dict.fromkeys(
        ("stackable_operators_pool", "flink_operator_pool", "flink_jobmanager_pools"), "platform"
    )
    held = site.run()
    assert (held.code, site.state()) == (2, before), held
    assert held.says(
        "running pods guard holds the move of services1 into it", "services1: nodepool services → platform"
    )
    assert not held.says("run the nodes playbook first")
    assert not held.says("went through")
    assert "nodes_approve=services1" in held.next_commands[-1]

    asked = site.run("--check", metalpool_plan_for_approval=True)
    assert (asked.code, site.plan["approve"]) == (0, ["services1"]), asked
    assert {(each["node"], each["planned"]) for each in site.part("nodes")["holds"]} == {("services1", True)}
    approved = site.run(metalpool_apply_digest=site.plan["digest"])
    assert approved.code == 0, approved
    assert site.api.get("nodes", "services1")["metadata"]["labels"]["nodepool"] == "platform"

    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    for kind, name, namespace, labels, rest in (
        ("persistentvolumeclaims", "flows-0", "products", {"app.kubernetes.io/instance": "flows"}, {"spec": claim}),
        ("persistentvolumeclaims", "unrelated", "products", {}, {"spec": claim}),
        ("secrets", "nifi-key", "products", {}, {}),
        ("secrets", "secret-provisioner-tls-ca", "stackable-operators", {}, {}),
    ):
        site.api.request(
            "POST",
            f"/api/v1/namespaces/{namespace}/{kind}",
            json={"metadata": {"name": name, "labels": labels}, **rest},
        )
    site.vars |= {f"{role}_state": "absent" for role in ("nodes", "node_sitter", "stackable", "flink")}
    for each in (*site.vars["stackable_products"], *site.vars["flink_deployments"]):
        each["state"] = "absent"
    checked = site.run("--check")
    assert checked.code == 0, checked
    foreseen = site.part("stackable")["stays"]
    left = site.run(metalpool_apply_digest=site.plan["digest"])
    assert (left.code, site.releases()) == (0, set()), left
    assert [part["name"] for part in site.plan["parts"]] == [
        "flink",
        "stackable",
        "node_sitter",
        "nodes",
        "control_plane",
    ]
    assert not any("nodepool" in node["metadata"]["labels"] for node in site.api.list("nodes"))
    assert site.part("stackable")["stays"] == foreseen
    stays = {(each["kind"], each["name"]) for part in site.plan["parts"] for each in part["stays"]}
    assert {each for each in stays if each[0] in ("PersistentVolumeClaim", "Secret")} == {
        ("PersistentVolumeClaim", "flows-0"),
        ("Secret", "nifi-key"),
        ("Secret", "secret-provisioner-tls-ca"),
    }
    crds = site.api.request("GET", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions").json()["items"]
    assert {name for kind, name in stays if kind == "CustomResourceDefinition"} == {
        each["metadata"]["name"] for each in crds
    }
    assert {name for kind, name in stays if kind == "Namespace"} >= {"products", "stackable-operators", "flink"}
    assert left.says("These stay on purpose:", "products/flows-0")

    again = site.run()
    assert (again.code, again.changed) == (0, False), again
