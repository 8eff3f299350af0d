import pytest

from plugins.module_utils._trust.pin_file import load_pins
from tests.lab.bmc import build_server


@pytest.fixture
def file(tmp_path):
    return tmp_path / "bmc_fingerprints.txt"


def trust(fleet, *arguments):
    return fleet.run(*arguments, playbook="metalpool.k8s.trust")


def recorded(file):
    return {host.partition(".")[0]: pin.fingerprint for host, pin in load_pins(file).items()}


def shown(fleet):
    return {name: bmc.fingerprint for name, bmc in fleet.bmcs.items()}


def replace_board(fleet, name):
    fleet.bmcs[name] = fleet.farm.add(build_server(name), self_signed=True)
    fleet.hosts[name]["bmc_address"] = fleet.bmcs[name].address


def test_self_signed_bmcs_are_recorded_without_credentials_or_cluster_and_then_read(fleet, cluster, file):
    bmcs = [fleet.add_server(name, bmc={"self_signed": True}) for name in ("w1", "w2")]
    fleet.add_vm("vm1")
    unusable = ["-e", '{"bmc_password": "{{ not_loaded }}", "metalpool_cluster": {"kubeconfig": "/no/such/file"}}']

    rehearsal = trust(fleet, "--check", "--diff", *unusable)
    assert rehearsal.says(f"+w1.example.com {bmcs[0].address} {bmcs[0].fingerprint}"), rehearsal
    assert (rehearsal.changed, file.exists()) == (True, False)

    run = trust(fleet, *unusable)
    assert (run.code, run.changed, recorded(file)) == (0, True, shown(fleet)), run
    assert [bmc.requests for bmc in bmcs] == [0, 0]

    assert fleet.run().code == 0
    assert [cluster.labels(name)["health"] for name in ("w1", "w2")] == ["OK", "OK"]

    written = file.stat()
    again = trust(fleet)
    assert (again.code, again.changed, file.stat().st_ino) == (0, False, written.st_ino), again


def test_a_changed_certificate_gets_no_password_until_it_is_accepted_by_name(fleet, file):
    for name in ("w1", "w2", "w3", "outside"):
        fleet.add_server(name, bmc={"self_signed": True})
    assert trust(fleet).code == 0
    first = shown(fleet)
    for name in ("w1", "w2", "outside"):
        replace_board(fleet, name)
    fleet.bmcs["w3"].inject("down")
    fleet.add_server("w4", bmc={"self_signed": True})

    run = trust(fleet, "--limit", "w*", "-e", "trust_accept=w1.example.com")
    assert run.code == 2, run
    assert run.says(f"w2.example.com: recorded {first['w2']}, now {shown(fleet)['w2']}", "trust_accept=w2.example.com")
    assert run.says("w3.example.com: Cannot connect")
    assert recorded(file) == first | {name: shown(fleet)[name] for name in ("w1", "w4")}

    nodes = fleet.run("-e", "bmc_validate_certs=false")
    assert nodes.says("not the pinned one", "trust_accept=w2.example.com"), nodes
    assert (fleet.bmcs["w1"].logins, fleet.bmcs["w2"].requests) == (1, 0)


def test_a_file_from_a_newer_release_and_accepting_all_are_refused(fleet, file):
    bmc = fleet.add_server("w1")
    file.write_text("version 2\n")
    run = trust(fleet, "-e", "trust_accept=all")
    assert run.says("has version 2", "upgrade metalpool.k8s", "all is no host of this run"), run
    assert fleet.run().says("bmc_trust_file", "has version 2")
    assert (file.read_text(), bmc.connections) == ("version 2\n", 0)
