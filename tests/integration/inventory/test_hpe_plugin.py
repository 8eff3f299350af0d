import json
import shutil

import pytest
from ansible.parsing.vault import VaultLib, VaultSecret

from plugins.plugin_utils._hpe.document import MAX_FILE_MIB
from tests.lab.binaries import ROOT


@pytest.fixture
def hosts(tmp_path):
    return shutil.copytree(ROOT / "inventories" / "hpe", tmp_path / "hpe") / "hosts.json"


def vaulted(data):
    return VaultLib().encrypt(data, VaultSecret(b"open sesame"))


def test_a_directory_vaulted_and_saved_on_windows_lists_the_same(hosts, listing, tmp_path):
    (hosts.parent / "config.json").write_text('{"kubeconfig_path": " admin.conf "}', encoding="utf-16")
    clean = listing("-i", hosts)
    assert clean["hpe_hosts"] == {"hosts": ["worker1.example.com", "192.0.2.12"]}
    assert clean["_meta"]["hostvars"]["192.0.2.12"]["metalpool_cluster"] == {"kubeconfig": f"{hosts.parent}/admin.conf"}
    hosts.write_text(vaulted(hosts.read_text().encode("utf-16")).decode(), encoding="utf-8-sig", newline="\r\n")
    hosts.chmod(0o755)  # As on a Windows share, which would make it a script to Ansible.
    (tmp_path / "key").write_text("open sesame")
    assert listing("-i", hosts.parent, "--vault-password-file", tmp_path / "key") == clean


DAMAGE = {
    "server1: custom_label_required": lambda data: data.replace(b'"yes"', b'"perhaps"'),
    "is not valid JSON at line 6": lambda data: data.replace(b'change-me",', b'change-me" x'),
    "--ask-vault-pass": vaulted,
    f"larger than {MAX_FILE_MIB} MiB": lambda data: data.ljust((MAX_FILE_MIB << 20) + 1),
}


@pytest.mark.parametrize(("message", "damage"), DAMAGE.items(), ids=list(DAMAGE))
def test_a_mistake_ends_the_run_instead_of_passing_for_no_hosts(message, damage, hosts, listing):
    hosts.write_bytes(damage(hosts.read_bytes()))
    run = listing("-i", hosts)
    assert (run.code, run.says(message), "change-me" in run.output) == (4, True, False), run


def test_a_mistake_in_config_json_ends_the_run_too(hosts, listing):
    (hosts.parent / "config.json").write_text('{"kubeconfig_path": "~no-such-user/config"}')
    assert listing("-i", hosts).says("config.json: kubeconfig_path: the home directory")


def test_an_inventory_in_ansibles_own_json_is_left_to_ansible(hosts, listing):
    hosts.write_text(json.dumps({"web": {"hosts": {"web1.example.com": {"host_fqdn": "web1.example.com"}}}}))
    assert listing("-i", hosts)["web"] == {"hosts": ["web1.example.com"]}


def test_two_sources_that_name_different_clusters_are_refused(hosts, listing, tmp_path):
    other = shutil.copytree(hosts.parent, tmp_path / "other")
    (other / "config.json").write_text('{"kubeconfig_path": "other.conf"}')
    assert listing("-i", hosts, "-i", other).says("names another cluster")
