"""All that a user with no ansible.cfg sees in the main cases, and that the commands in it work."""

from tests.integration.output.expected import expect
from tests.lab.charts.sources import package_charts

FENCE = {"name": "fence", "match": {"hardware.health.status": "Degraded"}, "taints": ["broken:NoSchedule"]}


def test_a_first_run_and_a_refused_login(on_each_release, three, paste):
    expect("nodes-first-run", three.run(), three)
    three.bmcs["third"].inject("refuse-login")
    three.hosts["second"]["node_labels"] = {"rack": "r2"}
    expect("nodes-refused-login-check", three.run("--check", "--diff"), three)
    refused = expect("nodes-refused-login", three.run(), three)
    three.bmcs["third"].clear()
    expect("nodes-one-host", paste(*refused.next_commands), three)


def test_mistakes_in_the_inventory(on_each_release, three):
    (three.directory / "group_vars").mkdir()
    pools = "metalpool_pools:\n  - name: data\n  - name: gpu\n    taints: [gpu]\n"
    (three.directory / "group_vars/all.yml").write_text(pools)
    three.hosts["second"]["node_labels"] = {"rack": "r1", "row": "a b"}
    (three.directory / "more.ini").write_text("[data]\nthird.example.com node_pool=dta\n")
    run = three.run("-i", three.directory / "more.ini", playbook="metalpool.k8s.site")
    expect("site-bad-inventory", run, three)


def test_held_changes_and_their_approval(three, paste):
    three.vars |= {"metalpool_rules": [FENCE], "nodes_max_disruption": 1}
    three.run()
    for name in ("second", "third"):
        three.bmcs[name].fail("fan")
    held = expect("nodes-held", three.run(), three)
    expect("nodes-approved", paste(*held.next_commands), three)


def test_from_an_untrusted_bmc_to_a_changed_certificate(fleet, paste):
    fleet.add_server("first")
    fleet.add_server("second", bmc={"self_signed": True})
    trust, again = expect("nodes-untrusted", fleet.run(), fleet).next_commands
    expect("trust-new", paste(trust), fleet)
    assert paste(again).code == 0

    pins = fleet.directory / "bmc_fingerprints.txt"
    pins.write_text(pins.read_text().rstrip()[:-95] + ":".join(["00"] * 32) + "\n")
    changed = expect("trust-changed", fleet.run(playbook="metalpool.k8s.trust"), fleet)
    assert paste(*changed.next_commands).says("1 accepted")


def test_a_large_fleet(fleet):
    names = [f"vm{number:02}" for number in range(25)]
    fleet.cluster.add_idle_nodes(names)
    fleet.hosts |= {name: {"node_labels": {"rack": "r1"}} for name in names[:22]} | {name: {} for name in names[22:]}
    fleet.add_server("worker1").fail("disk")
    expect("nodes-large-fleet", fleet.run(), fleet)
    expect("nodes-large-fleet-verbose", fleet.run("-v", "--tags", "custom"), fleet)


def test_site_fails_for_a_bmc_after_its_charts_and_a_chart_for_its_pool(fleet, tmp_path):
    fleet.add_vm("first")
    fleet.add_server("second").inject("down")
    fleet.hosts["first"]["node_pool"] = "services"
    fleet.vars |= {
        "metalpool_pools": [{"name": "services"}, {"name": "empty"}],
        "stackable_release": "26.3.0",
        "stackable_chart_source": str(package_charts(tmp_path / "charts", ["26.3.0"], ["nifi"])),
        "stackable_operators": ["nifi"],
        "stackable_base_operators": [],
        "stackable_operators_pool": "services",
        "stackable_workload_pools": ["services"],
    }
    expect("site-check", fleet.run("--check", playbook="metalpool.k8s.site"), fleet)
    run = fleet.run("-e", "stackable_operators_pool=empty", playbook="metalpool.k8s.stackable")
    expect("stackable-refused", run, fleet)


def test_explain(fleet):
    fleet.add_vm("first")
    fleet.cluster.add_pod("lost", nodeSelector={"nodepool": "gpu"})
    expect("explain", fleet.run(playbook="metalpool.k8s.explain"), fleet)


def test_an_empty_inventory(fleet, paste):
    run = expect("nodes-empty-inventory", fleet.run(), fleet)
    assert paste(*run.next_commands).says("@all:")
