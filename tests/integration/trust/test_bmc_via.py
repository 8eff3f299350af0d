import json
import signal
from pathlib import Path

import trustme
import yaml

from tests.lab.ansible import finish, run_playbook
from tests.lab.bmc.proxies import Proxy
from tests.lab.jump_host import deaf_port
from tests.lab.processes import wait_for

VIA = {"bmc_via": "bastion.example.com"}


def hardware_labels(cluster, name):
    return {key: value for key, value in cluster.labels(name).items() if "kubernetes.io" not in key}


def test_one_call_reads_what_a_direct_run_reads_and_carries_no_secret_astray(fleet, cluster, jump_host, tmp_path):
    fleet.add_server("direct")
    for name, password in {"w1": "Degraded", "w2": "{{ 6 * 7 }}-s3cret"}.items():
        fleet.add_server(name, bmc={"password": password}).fail("disk")
        fleet.hosts[name] |= VIA | {"bmc_password": {"__ansible_unsafe": password}}
    fleet.bmcs["direct"].fail("disk")
    fleet.hosts["bastion"] = jump_host.variables
    # The first host's settings are the ones that Ansible gives to the task.
    fleet.hosts["direct"] |= {"ansible_host": "127.0.0.1", "ansible_user": "nobody", "ansible_port": 1}
    kubeconfig = yaml.safe_load(Path(fleet.environment.pop("KUBECONFIG")).read_text())
    token = kubeconfig["users"][0]["user"]["token"]
    fleet.vars |= {"ansible_become": True, "metalpool_cluster": {"kubeconfig": kubeconfig}}
    trustme.CA().private_key_pem.write_to_path(fleet.farm.ca_path, append=True)
    hosts = {f"{name}.example.com": variables for name, variables in fleet.hosts.items()}
    (tmp_path / "fleet.json").write_text(json.dumps({"all": {"vars": fleet.vars, "hosts": hosts}}))
    play = {"hosts": "all", "gather_facts": False, "run_once": True, "roles": ["metalpool.k8s.nodes"]}
    (tmp_path / "play.yml").write_text(yaml.safe_dump([play | {"environment": {"K8S_AUTH_API_KEY": token}}]))

    run = run_playbook(fleet.environment, "-i", tmp_path / "fleet.json", tmp_path / "play.yml", "-vvvv")

    assert run.code == 0, run
    assert cluster.labels("direct")["health"] == "Degraded"
    assert hardware_labels(cluster, "w1") == hardware_labels(cluster, "w2") == hardware_labels(cluster, "direct")
    [sent] = jump_host.sessions()
    assert [name for name, bmc in fleet.bmcs.items() if bmc.address in sent] == ["w1", "w2"]
    assert "BEGIN CERTIFICATE" in sent
    assert '"_ansible_no_log": true' in sent
    for secret in (token, "K8S_AUTH", cluster.api.url, "PRIVATE KEY", fleet.bmcs["direct"].password):
        assert secret not in sent
    assert "s3cret" not in run.output
    assert not run.says("No Node yet")
    assert [bmc.sessions for bmc in fleet.bmcs.values()] == [{}] * 3


def test_a_jump_host_in_trouble_costs_only_its_own_bmcs_also_under_a_limit(fleet, cluster, jump_host):
    routes = {"w1": "bastion", "w2": "down", "w3": "bare", "w4": "bastion", "outside": "bastion"}
    for name, via in routes.items():
        fleet.add_server(name)
        fleet.hosts[name]["bmc_via"] = f"{via}.example.com"
    fleet.add_server("w5")
    fleet.bmcs["w4"].inject("down")
    with deaf_port() as port:
        fleet.hosts["bastion"] = jump_host.variables
        fleet.hosts["down"] = jump_host.variables | {"ansible_port": port}
        fleet.hosts["bare"] = jump_host.variables | {"ansible_python_interpreter": "/no/such/python"}
        run = fleet.run("--limit", "w*")
    assert run.code == 2, run
    unread = dict.fromkeys(("w2", "w3", "w4"), "Unknown")
    expected = {"w1": "OK", "w5": "OK", "outside": None} | unread
    assert {name: cluster.labels(name).get("health") for name in fleet.bmcs} == expected
    assert run.says("The jump host down.example.com (bmc_via) cannot be reached", "Connection refused"), run
    assert run.says("The jump host bare.example.com (bmc_via) could not run", "/no/such/python"), run
    assert run.says(f"From bastion.example.com: Cannot connect to {fleet.bmcs['w4'].address}"), run
    assert [fleet.bmcs[name].connections for name in ("w2", "w3", "outside")] == [0, 0, 0]


def test_the_command_lines_login_and_a_discovered_python_are_used(fleet, jump_host):
    bmc = fleet.add_server("w1", bmc={"self_signed": True})
    fleet.hosts["w1"] |= VIA
    fleet.hosts["bastion"] = own = dict(jump_host.variables)
    own["ansible_interpreter_python_fallback"] = [own.pop("ansible_python_interpreter")]
    login = ["--user", own.pop("ansible_user"), "--private-key", own.pop("ansible_private_key_file")]
    run = fleet.run(*login, "--check", playbook="metalpool.k8s.trust")
    assert (run.code, run.says(bmc.fingerprint)) == (0, True), run


def test_trust_and_nodes_take_the_jump_host_and_the_proxy(fleet, cluster, jump_host, tmp_path):
    with Proxy("http", ("bob", "p@ss/s3cret")) as proxy:
        through = {"bmc_proxy": f"http://bob:p%40ss%2Fs3cret@{proxy.address}"}
        for name, route in {"w1": VIA, "w2": VIA | through, "w3": through}.items():
            fleet.add_server(name, bmc={"self_signed": True})
            fleet.hosts[name] |= route
        fleet.hosts["bastion"] = jump_host.variables
        trusted = fleet.run("-vvvv", playbook="metalpool.k8s.trust")
        assert trusted.code == 0, trusted
        [sent] = jump_host.sessions()
        assert [name for name, bmc in fleet.bmcs.items() if bmc.address in sent] == ["w1", "w2"]
        assert fleet.bmcs["w1"].password not in sent
        assert "s3cret" not in trusted.output
        assert {port for _, port in proxy.tunnels} == {fleet.bmcs["w2"].port, fleet.bmcs["w3"].port}
        run = fleet.run()
    assert run.code == 0, run
    assert [cluster.labels(name)["health"] for name in fleet.bmcs] == ["OK"] * 3


def test_a_cancelled_job_leaves_no_session_on_a_bmc_behind_a_jump_host(fleet, jump_host):
    bmc = fleet.add_server("w1", bmc={"latency": 0.2})
    fleet.hosts["w1"] |= VIA
    fleet.hosts["bastion"] = jump_host.variables
    process = fleet.start()
    try:
        wait_for(lambda: bmc.sessions, "the login")
    finally:
        process.send_signal(signal.SIGTERM)
        run = finish(process)
    assert run.code != 0, run
    wait_for(lambda: not bmc.sessions, "the logout", timeout=30)


def test_a_misspelt_jump_host_is_refused_before_any_bmc_is_read(fleet):
    bmc = fleet.add_server("w1")
    fleet.hosts["w1"]["bmc_via"] = "bastoin.example.com"
    fleet.hosts["bastion"] = {}
    run = fleet.run()
    assert run.says("bmc_via: bastoin.example.com is not a host of the inventory; did you mean bastion.example.com?")
    assert (run.code, bmc.connections) == (2, 0)
