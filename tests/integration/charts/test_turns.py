import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from plugins.module_utils._charts.any_chart import read_release
from plugins.module_utils._kube.client import connect
from plugins.module_utils._kube.lease import held_lease
from plugins.module_utils._kube.objects import core_object
from tests.integration.nodes.support import kubectl
from tests.lab.ansible import run_playbook
from tests.lab.charts.workshop import Workshop


def test_runs_that_start_together_install_once(lab):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: lab.converge(), range(3)))
    assert sorted(result["changed"] for result in results) == [False, False, True]
    assert lab.revisions() == {"web.v1": "deployed"}


def test_a_run_that_is_overtaken_between_two_writes_plans_again_and_reports_the_first(lab):
    """The flink role makes namespaces before it installs."""
    lab.vars["metalpool_wait"] = False

    def read_with_a_rival(variables, settings):
        release = read_release(variables, settings)

        def job(run):
            plans = run.plan([release])
            run.apply([core_object("Namespace", lab.namespace)])
            lab.converge()
            run.carry_out(plans)

        return job

    result = Workshop(lab.cluster, lab.client, lab.environment, read_with_a_rival).converge(**lab.vars)
    assert result["lines"] == [f"create Namespace {lab.namespace}", f"{lab.namespace}/web: web 1.0.0 is up to date"]
    assert (result["changed"], lab.revisions()) == (True, {"web.v1": "deployed"})


def test_only_a_run_that_writes_waits_for_the_lease(lab):
    lab.vars |= {"metalpool_lease_wait": 1, "metalpool_wait": False}
    lab.converge()
    with held_lease(lab.client, "kube-system", 5, print):
        assert not lab.converge()["changed"]
        assert lab.converge(check=True, chart_values={"replicas": 1})["changed"]
        assert "still holds the Lease kube-system/metalpool" in lab.run(chart_values={"replicas": 1})["msg"]
    assert lab.revisions() == {"web.v1": "deployed"}


def test_an_account_that_may_not_take_the_lease_goes_on_with_a_warning(lab):
    name, account = lab.namespace, f"--serviceaccount={lab.namespace}:deployer"
    for words in (
        ["namespace", name],
        ["serviceaccount", "deployer"],
        ["clusterrole", name, "--verb=get,list", "--resource=nodes,namespaces"],
        ["clusterrolebinding", name, f"--clusterrole={name}", account],
        ["rolebinding", name, "--clusterrole=cluster-admin", account],
    ):
        kubectl(lab.cluster, "create", f"--namespace={name}", *words)
    token = lab.cluster.token("deployer", name)
    with connect({"kubeconfig": str(lab.cluster.plane.kubeconfig()), "api_key": token}, {}) as lab.client:
        result = lab.converge(metalpool_wait=False, chart_crds="skip")
    assert (result["changed"], "may not take the Lease" in result["warnings"][0]) == (True, True)


@pytest.mark.parametrize("pools", ["services", "spare"])
def test_hosts_that_ask_for_the_same_share_one_run(lab, tmp_path, pools):
    hosts = {f"host{number}.example.com": {} for number in range(7)}
    hosts["host0.example.com"], hosts["host6.example.com"] = {"left_out": True}, {"chart_release": "shop"}
    inventory = {"all": {"hosts": hosts, "vars": lab.vars | {"chart_pools": pools, "metalpool_wait": False}}}
    role = {"role": "metalpool.k8s.chart", "when": "left_out is undefined"}
    (tmp_path / "inventory.json").write_text(json.dumps(inventory))
    (tmp_path / "play.yml").write_text(json.dumps([{"hosts": "all", "gather_facts": False, "roles": [role]}]))
    run = run_playbook(lab.environment, "-i", tmp_path / "inventory.json", tmp_path / "play.yml")
    if pools == "services":
        assert (run.code, run.output.count("changed=1"), run.output.count("is up to date")) == (0, 2, 0), run
        assert lab.revisions() == {"web.v1": "deployed", "shop.v1": "deployed"}
    else:
        assert (run.output.count("failed=1"), run.output.count("Deployment web fits no Node")) == (6, 1), run


def test_a_host_with_an_unusable_variable_does_not_share_the_run_of_one_without_it(lab, tmp_path):
    hosts = {"sound.example.com": {}, "broken.example.com": {"chart_values": "{{ nowhere }}"}}
    play = {"hosts": "all", "gather_facts": False, "vars": lab.vars, "roles": ["metalpool.k8s.chart"]}
    (tmp_path / "inventory.json").write_text(json.dumps({"all": {"hosts": hosts}}))
    (tmp_path / "play.yml").write_text(json.dumps([play]))
    run = run_playbook(lab.environment, "-i", tmp_path / "inventory.json", tmp_path / "play.yml", "--check")
    assert (run.output.count("failed=1"), run.output.count("changed=1"), run.says("nowhere")) == (1, 1, True), run
