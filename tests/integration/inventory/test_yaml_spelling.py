from ansible.parsing.vault import VaultLib, VaultSecret

from tests.lab.ansible import run_playbook

DAMAGED = """\
all:
  vars:
    nodes_stale_after: 12:30
    site_code: 7
    bmc_password: "{{ vault_password }}"
    metalpool_pools:
      - {name: north, labels: {country: NO}, match: {hardware.memory.gib: {ge: 0256}}}
  hosts:
    w1:
      bmc_address: 127.0.0.1:0
      node_labels: &shared
        rack: 010
        site: "{{ site_code }}"
        on: call
    w2:
      site_code: 1_0
      node_labels: {<<: *shared, backup: yes}
"""
SOUND = """\
all:
  vars:
    nodes_drain: no
    site_code: 7
    metalpool_pools:
      - {name: north, external: no, match: {node.ready: yes}, labels: {country: "NO", ssd: True}}
  hosts:
    w1:
      node_labels: {rack: "010", row: 10, site: "{{ site_code }}", time: 2h30}
"""


def test_what_yaml_has_changed_is_refused_with_its_line(cluster, environment, tmp_path):
    for name in ("w1", "w2"):
        cluster.add_node(name)
    hosts, before = tmp_path / "hosts.yml", cluster.versions()
    hosts.write_text(DAMAGED, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "key").write_text("open sesame")
    (tmp_path / "group_vars").mkdir()
    secret = VaultLib().encrypt("vault_password: 01234567", VaultSecret(b"open sesame"))
    (tmp_path / "group_vars" / "all.yml").write_bytes(secret)
    run = run_playbook(environment, "-i", hosts, "metalpool.k8s.nodes", "--vault-password-file", tmp_path / "key")
    for message in (
        f"w1, w2: nodes_stale_after: YAML reads 12:30 as 750 ({hosts}, line 3)",
        "metalpool_pools: YAML reads NO as false",
        "metalpool_pools: YAML reads 0256 as 174",
        f"w1, w2: node_labels: YAML reads 010 as 8 ({hosts}, line 12)",
        "w1: node_labels: YAML reads a key such as on or no",
        "w2: node_labels: YAML reads 1_0 as 10",
        "w2: node_labels: YAML reads yes as true",
        "w1: bmc_password: YAML reads this as another number",
    ):
        assert run.says(message), (message, run)
    assert not any(password in run.output for password in ("1234567", "342391"))
    assert cluster.versions() == before


def test_what_yaml_has_left_alone_arrives_as_typed(cluster, environment, tmp_path):
    cluster.add_node("w1")
    (tmp_path / "hosts.yml").write_text(SOUND)
    run = run_playbook(environment, "-i", tmp_path / "hosts.yml", "metalpool.k8s.nodes")
    wanted = {"country": "NO", "ssd": "true", "rack": "010", "row": "10", "site": "7", "time": "2h30"}
    assert wanted.items() <= cluster.labels("w1").items(), run
