"""The nodes playbook, run as a user runs it."""

import json
import re

import pytest
import yaml

from tests.lab.ansible import run_playbook


def test_check_diff_shows_what_a_real_run_does_and_a_second_run_writes_nothing(fleet, cluster):
    fleet.add_server("w1", gpus=2, node={"labels": {"health": "OK", "theirs": "1"}})
    fleet.add_server("w2", hardened=False).fail("disk")
    fleet.add_vm("vm")
    fleet.hosts["vm"]["node_labels"] = {"cores": 8, "virtual": True}
    # The playbook never logs in, so none of this may matter.
    fleet.vars |= {"ansible_become": True, "ansible_connection": "winrm", "ansible_python_interpreter": "/missing"}

    def diff(run):
        return re.findall(r"^[-+].*", run.output, re.MULTILINE)

    before = cluster.versions()
    checked = fleet.run("--check", "--diff")
    assert (checked.code, checked.changed, cluster.versions()) == (0, True, before), checked
    assert checked.says("+label health=OK  # adopted")

    applied = fleet.run("--diff")
    assert (applied.code, diff(applied)) == (0, diff(checked)), applied
    assert cluster.labels("w1").items() >= {"health": "OK", "hardware.metalpool/gpu-count": "2", "theirs": "1"}.items()
    assert cluster.labels("w2").items() >= {"health": "Degraded", "security": "Degraded"}.items()
    assert cluster.labels("vm") == {"kubernetes.io/hostname": "vm", "cores": "8", "virtual": "true"}
    assert applied.says("w2 Degraded Degraded +health=Degraded (storage Critical: drive in box 1 bay 1)")

    before = cluster.versions()
    again = fleet.run()
    assert (again.code, again.changed, cluster.versions()) == (0, False, before), again
    assert "WARNING" not in again.output

    assert fleet.run("-e", "nodes_state=absent").code == 0
    assert (cluster.labels("w1"), cluster.ownership("w1")) == ({"kubernetes.io/hostname": "w1", "theirs": "1"}, None)


def test_tags_and_limit_select_what_is_touched(fleet, cluster):
    bmc, other = fleet.add_server("w1"), fleet.add_server("w2")
    fleet.vars["node_labels"] = {"rack": "r1"}

    assert fleet.run("--tags", "custom", "--limit", "w1*").code == 0
    assert (list(cluster.ownership("w1")["owns"]), bmc.log) == (["custom"], [])
    assert fleet.run("--tags", "health", "--limit", "w1*").code == 0
    assert list(cluster.ownership("w1")["owns"]) == ["custom", "health"]
    assert (cluster.ownership("w2"), other.log) == (None, [])
    assert fleet.run("--skip-tags", "hardware,custom").code == 0
    assert list(cluster.ownership("w2")["owns"]) == ["health", "security"]
    assert fleet.run("--tags", "helth").says("[WARNING]: Nodes were left alone")


def test_every_problem_is_in_one_message_and_nothing_is_written(fleet, cluster):
    for name in ("w1", "w2", "w3", "w4", "w5"):
        fleet.add_server(name)
    fleet.hosts["w1"]["node_labels"] = {"version": 1.10, "kubernetes.io/os": "linux"}
    fleet.hosts["w2"]["bmc_address"] = "https://" + fleet.hosts["w1"]["bmc_address"]
    fleet.hosts["w3"] |= {"node_name": "w1", "node_taints": ["db=yes"]}
    fleet.hosts["w4"] |= {"bmc_password": "{{ vault_missing }}", "nodes_drain": True}
    before = cluster.versions()
    run = fleet.run()
    assert (run.code, cluster.versions()) == (2, before)
    assert run.says(
        "w1.example.com: node_labels[version]: YAML read this as the number 1.1",
        "w1.example.com: node_labels[kubernetes.io/os]: the label kubernetes.io/os belongs to Kubernetes",
        f"w2.example.com: bmc_address: {fleet.bmcs['w1'].address} is also the BMC of w1.example.com",
        "w3.example.com: node_name: Node w1 is already that of w1.example.com",
        "w3.example.com: node_taints: the taint db has no effect; write it as db=yes:NoSchedule",
        "w4.example.com: bmc_password: 'vault_missing' is undefined",
        "nodes_drain: holds for the whole cluster",
    ), run
    assert "bmc_password: is not set" not in run.output


def test_a_name_and_an_address_of_one_bmc_are_an_error(fleet, cluster):
    bmc = fleet.add_server("w1", node={"uuid": ""})
    fleet.add_vm("w2")
    fleet.hosts["w2"] = {"bmc_address": f"localhost:{bmc.port}", "bmc_fingerprint": bmc.fingerprint}
    run = fleet.run()
    assert run.says("is also the BMC of w1.example.com"), run
    assert cluster.ownership("w1") is None


def test_unreadable_bmcs_keep_their_labels_and_fail_the_run_after_the_others_are_applied(fleet, cluster):
    for name in ("down", "slow", "refusing", "good"):
        fleet.add_server(name)
    pinned = fleet.add_server("unpinned", bmc={"self_signed": True})
    fleet.hosts["unpinned"]["bmc_fingerprint"] = pinned.fingerprint
    assert fleet.run().code == 0
    broken = ("down", "slow", "refusing", "unpinned")
    before = {name: cluster.labels(name) for name in broken}

    fleet.bmcs["down"].inject("down")
    fleet.bmcs["slow"].inject("hang")
    fleet.hosts["slow"]["bmc_timeout"] = 1
    fleet.hosts["refusing"]["bmc_password"] = "wrong"
    del fleet.hosts["unpinned"]["bmc_fingerprint"]
    fleet.bmcs["good"].fail("fan")
    run = fleet.run()
    assert run.code == 2
    assert run.says(*(f"- {name}.example.com: " for name in broken), "refused the login", pinned.fingerprint), run
    assert {name: cluster.labels(name) for name in broken} == before
    assert cluster.labels("good")["health"] == "Degraded"

    lenient = fleet.run("-e", "nodes_on_unreadable=warn")
    assert (lenient.code, lenient.changed) == (0, False), lenient
    assert lenient.says("[WARNING]: The BMC of 4 hosts could not be read")


def test_a_host_without_a_node_and_a_node_without_a_host_are_warnings(fleet):
    fleet.add_vm("gone")
    fleet.add_vm("stays")
    fleet.vars["node_labels"] = {"rack": "r1"}
    assert fleet.run().code == 0
    fleet.hosts = {"new": {}, "stays": {}}
    run = fleet.run()
    assert run.code == 0
    assert run.says("No Node yet for new.example.com", "no longer in the inventory: Node gone"), run


@pytest.mark.parametrize("arguments", [(), ("--limit", "anything")])
def test_an_empty_inventory_is_an_error(fleet, arguments):
    run = fleet.run(*arguments)
    assert run.code != 0
    assert run.says("The inventory has no hosts"), run


def test_no_secret_shows_in_the_output_or_on_a_node(fleet, cluster):
    # Ansible would blank this password out of every fact and name in a module's result.
    fleet.add_server("w1", bmc={"password": "ProLiant"})
    fleet.hosts["w1"]["bmc_password"] = "ProLiant"
    fleet.add_server("w2")
    fleet.add_server("w3")
    fleet.hosts["w3"]["bmc_password"] = "wrong-secret"
    token = cluster.plane.tokens["admin"]
    fleet.vars["metalpool_cluster"] = {
        "host": cluster.plane.url,
        "api_key": token,
        "ca_cert": str(cluster.plane.ca_path),
    }
    del fleet.environment["KUBECONFIG"]
    run = fleet.run("-vvvv", "--diff")
    assert cluster.labels("w1")["hardware.metalpool/model"].startswith("ProLiant"), run
    seen = run.output + json.dumps(cluster.api.list("nodes"))
    assert [secret for secret in (token, fleet.vars["bmc_password"], "wrong-secret") if secret in seen] == []


def test_a_password_that_looks_like_a_template_stays_secret(fleet):
    fleet.add_server("w1")
    fleet.vars |= {"bmc_password": "pass{{word-secret", "bmc_proxy": "http://u:{{proxy-secret@127.0.0.1:1"}
    fleet.vars["metalpool_cluster"] = {"api_key": "{%token-secret"}
    run = fleet.run("-vvvv")
    assert run.says("bmc_password: cannot be evaluated", "!unsafe"), run
    assert "-secret" not in run.output


def test_the_role_follows_ansibles_precedence_for_each_host(fleet, cluster, tmp_path):
    fleet.add_server("w1")
    fleet.add_vm("w2")
    fleet.add_vm("w3")
    password = fleet.vars["bmc_password"]
    fleet.vars |= {"bmc_password": "{{ from_the_play }}", "nodes_owner": "inventory"}
    fleet.hosts["w3"]["nodes_state"] = "absent"
    play = {
        "hosts": "all",
        "gather_facts": False,
        "environment": {"K8S_AUTH_KUBECONFIG": fleet.environment.pop("KUBECONFIG")},
        "vars": {
            "from_the_play": password,
            "nodes_owner": "play",
            "node_labels": {"me": "{{ inventory_hostname_short }}"},
        },
        "roles": ["metalpool.k8s.nodes"],
    }
    (tmp_path / "own.yml").write_text(yaml.safe_dump([play]))
    run = fleet.run(playbook=tmp_path / "own.yml")
    assert run.code == 0, run
    assert [cluster.labels(name).get("me") for name in ("w1", "w2", "w3")] == ["w1", "w2", None]
    assert [cluster.labels(name).get("health") for name in ("w1", "w2")] == ["OK", None]
    assert cluster.ownership("w1")["owner"] == "play"


def test_the_role_touches_only_the_hosts_that_its_play_lets_through(fleet, cluster, tmp_path):
    for name in ("w1", "w2", "w3"):
        fleet.add_vm(name)
    role = {"name": "metalpool.k8s.nodes"}

    def labelling(value, **keywords):
        return {"include_role": role, "vars": {"node_labels": {"by": value}}, "tags": ["k8s"], **keywords}

    def labels_after(*tasks, **play):
        (tmp_path / "own.yml").write_text(
            yaml.safe_dump([{"hosts": "all", "gather_facts": False, "tasks": tasks, **play}])
        )
        fleet.run("--tags", "k8s", playbook=tmp_path / "own.yml")
        return [cluster.labels(name).get("by") for name in fleet.hosts]

    not_w2 = "inventory_hostname_short != 'w2'"
    assert labels_after(labelling("when", when=not_w2)) == ["when", None, "when"]
    assert labels_after({"meta": "end_host", "when": not_w2, "tags": ["k8s"]}, labelling("end")) == [
        "when",
        "end",
        "when",
    ]
    assert labels_after(labelling("canary"), {"fail": {}, "tags": ["k8s"]}, serial=1) == ["canary", "end", "when"]


def test_another_cluster_is_refused(fleet, cluster):
    fleet.add_server("w1")
    actual = cluster.api.get("namespaces", "kube-system")["metadata"]["uid"]
    run = fleet.run("-e", "metalpool_cluster_id=11111111-2222-3333-4444-555555555555")
    assert (run.code, cluster.ownership("w1")) == (2, None)
    assert run.says(f"is the cluster {actual}")
    assert fleet.run("-e", f"metalpool_cluster_id={actual}").changed


def test_the_modules_work_together(fleet, cluster, tmp_path):
    fleet.add_server("prod-1", gpus=1)
    cluster.set_csi_drivers("prod-1", ["disk.example.com"])
    cluster.add_deployment("web")
    cluster.wait_running("web")
    kubeconfig = json.loads(cluster.plane.kubeconfig().read_text().replace('"lab"', '"prod"'))
    servers = [{"name": "prod-1", "address": fleet.bmcs["prod-1"].address}]
    login = {name.removeprefix("bmc_"): value for name, value in fleet.vars.items()}
    state = {
        "nodes": [{"name": "prod-1", "labels": {"rack": 8}, "taints": ["slow:PreferNoSchedule"]}],
        "hardware": "{{ bmcs.servers }}",
        "hardware_errors": "{{ bmcs.errors }}",
        "pools": [{"name": "gpu", "match": {"hardware.gpu.count": {"ge": 1}}}],
    }
    tasks = [
        {"metalpool.k8s.hardware_info": {"servers": servers, **login}, "register": "bmcs"},
        {"metalpool.k8s.node_state": state | {"kubeconfig": kubeconfig}, "register": "first"},
        {"metalpool.k8s.node_state": state, "register": "second"},
        {
            "metalpool.k8s.node_state": {"nodes": state["nodes"]},
            "register": "partial",
            "failed_when": "partial.changed or partial.failures != []",
        },
        {
            "metalpool.k8s.node_state": {"nodes": [{"name": "prod-1", "labels": {"a": 1.1}}]},
            "register": "bad",
            "ignore_errors": True,
        },
        {"metalpool.k8s.node_info": {"kubeconfig": kubeconfig}, "register": "info"},
        {"copy": {"content": "{{ [first, second, bad, info] | to_json }}", "dest": str(tmp_path / "out")}},
    ]
    (tmp_path / "own.yml").write_text(yaml.safe_dump([{"hosts": "localhost", "gather_facts": False, "tasks": tasks}]))
    run = run_playbook(fleet.environment, tmp_path / "own.yml", "-vvvv")
    assert run.code == 0, run
    assert cluster.plane.tokens["admin"] not in run.output

    first, second, bad, info = json.loads((tmp_path / "out").read_text())
    assert (first["changed"], first["nodes"]["prod-1"]["pool"], second["changed"]) == (True, "gpu", False)
    assert "prod-1: labels[a]: YAML read this" in bad["msg"]
    node = info["nodes"]["prod-1"]
    assert (node["role"], node["ready"], node["health"], node["csi_drivers"]) == (
        "worker",
        True,
        "OK",
        ["disk.example.com"],
    )
    assert (node["labels"]["rack"], node["taints"]) == ("8", [{"key": "slow", "effect": "PreferNoSchedule"}])
    assert info["pools"] == {
        "gpu": {"nodes": ["prod-1"], "pods": ["default/" + cluster.pods("web")[0]["metadata"]["name"]]}
    }
