"""Misspelt variables and tags, and cluster-wide variables under --limit, as a user meets them."""

import pytest

FENCE = "example.com/degraded:NoSchedule"
RULES = [{"name": "degraded", "match": {"hardware.health.components.storage": "Critical"}, "taints": [FENCE]}]
STOPPED = "Nothing was written"


def stops(fleet, *phrases, arguments=(), playbook="nodes"):
    before = fleet.cluster.versions()
    run = fleet.run(*arguments, playbook=f"metalpool.k8s.{playbook}")
    assert (run.code, fleet.cluster.versions()) == (2, before), run
    assert run.says(STOPPED, *phrases), run
    return run


def passes(fleet, *arguments):
    run = fleet.run(*arguments)
    assert run.code == 0, run
    return run


def settle(fleet):
    passes(fleet, "-e", "nodes_approve=all")


@pytest.mark.parametrize("settled", [False, True], ids=["first", "settled"])
@pytest.mark.parametrize(
    ("slip", "meant"),
    [("metalpool_rule", "metalpool_rules"), ("node_lables", "node_labels"), ("bmc_adress", "bmc_address")],
)
def test_a_slip_that_would_skip_or_remove_something_stops_the_run(fleet, cluster, slip, meant, settled):
    fleet.add_server("w1").fail("disk")
    host = fleet.hosts["w1"]
    host |= {"metalpool_rules": RULES, "node_labels": {"rack": "r1"}}
    if settled:
        settle(fleet)
        assert FENCE in cluster.taints("w1")
    host[slip] = host.pop(meant)
    stops(fleet, f"w1.example.com: {slip}: did you mean {meant}?")


def test_a_slip_for_a_safety_setting_stops_even_a_run_with_nothing_to_do(fleet):
    fleet.add_vm("vm")
    fleet.vars["node_labels"] = {"rack": "r1"}
    arguments = ("-e", "metalpool_clusterid=other node_max_disruption=1")
    phrases = (
        "metalpool_clusterid: did you mean metalpool_cluster_id? That is a safety setting",
        "node_max_disruption: did you mean nodes_max_disruption? That is a safety setting",
    )
    stops(fleet, *phrases, arguments=arguments)
    settle(fleet)
    stops(fleet, *phrases, arguments=arguments)


def test_a_misspelt_tag_stops_the_run_only_if_the_plan_would_differ(fleet):
    fleet.add_vm("vm")
    fleet.vars |= {"metalpool_pools": [{"name": "a"}, {"name": "b"}], "node_pool": "a"}
    stops(fleet, "pools is no tag: did you mean pool?", arguments=("--skip-tags", "pools"))
    stops(fleet, "nodse is no tag: did you mean nodes?", arguments=("--skip-tags", "nodse"))
    settle(fleet)
    assert passes(fleet, "--skip-tags", "pools").says("[WARNING]: pools is no tag of metalpool.k8s; did you mean pool?")
    fleet.vars["node_pool"] = "b"
    stops(fleet, "did you mean pool?", arguments=("--skip-tags", "pools"))


def test_slips_that_change_nothing_and_other_tools_variables_only_warn(fleet, cluster):
    fleet.add_server("w1")
    fleet.add_vm("vm")
    fleet.vars |= {"node_labels": {"rack": "r1"}}
    idle = {"metalpool_rule": RULES, "nodes_worker": 2, "bmc_timout": 5, "node_sitter_startup_tain": "example.com/new"}
    foreign = {"node_pools": ["a", "b"], "node_state": "drained", "node_taint": "{{ ansible_facts.hostname }}"}
    fleet.vars |= idle | foreign
    fleet.hosts["vm"] |= {"nodename": "rabbit1", "bmc_systems": "1"}
    run = passes(fleet)
    assert run.says(*(f"[WARNING]: {name} (" for name in (*idle, *foreign, "nodename", "bmc_systems"))), run
    assert (cluster.labels("w1")["health"], cluster.labels("vm")["rack"]) == ("OK", "r1")


def test_with_ours_set_too_if_only_to_null_nothing_is_said(fleet, cluster):
    fleet.add_vm("vm")
    fleet.vars |= {"node_lables": {"rack": "theirs"}, "node_labels": {"rack": "r1"}}
    fleet.vars |= {"node_owner": "theirs", "nodes_owner": None}
    assert "WARNING" not in passes(fleet).output
    assert cluster.labels("vm")["rack"] == "r1"


def test_a_slip_with_a_wrong_value_too_is_still_ours_by_its_prefix(fleet):
    fleet.add_vm("vm")
    fleet.vars |= {"metalpool_rule": "degraded", "node_labels": {"rack": "r1"}}
    stops(fleet, "metalpool_rule: did you mean metalpool_rules?")


def test_a_slip_that_cannot_be_evaluated_stops_a_removal(fleet):
    fleet.add_vm("vm")
    fleet.hosts["vm"] = {"node_labels": {"rack": "r1"}}
    settle(fleet)
    fleet.hosts["vm"] = {"node_lables": {"rack": "{{ missing }}"}}
    stops(fleet, "node_lables: did you mean node_labels?")


def test_a_slip_for_node_name_stops_the_run_if_it_names_a_node(fleet):
    fleet.add_vm("vm")
    fleet.hosts = {"other": {"node_nmae": "vm", "node_labels": {"rack": "r1"}}}
    stops(fleet, "node_nmae: did you mean node_name?")


def test_the_errors_that_slips_cause_come_with_the_hints_and_without_a_secret(fleet):
    fleet.add_server("w1")
    del fleet.vars["bmc_password"]
    fleet.vars |= {"bmc_pasword": "hunter2-secret", "metalpool_pool": [{"name": "a"}], "node_pool": "a"}
    run = stops(fleet, "did you mean bmc_password?", "did you mean metalpool_pools?", arguments=["-vvv"])
    assert "hunter2" not in run.output


@pytest.mark.parametrize(
    ("playbook", "slip", "value", "meant"),
    [
        ("control_plane", "control_plane_workload", "allow", "control_plane_workloads"),
        ("stackable", "stackable_operator", ["kafka"], "stackable_operators"),
    ],
)
def test_a_slip_does_not_pass_for_a_part_that_is_not_configured(fleet, playbook, slip, value, meant):
    fleet.add_vm("vm")
    fleet.vars[slip] = value
    stops(fleet, f"{slip}: did you mean {meant}?", playbook=playbook)


def test_limit_does_not_hide_rules_that_only_some_hosts_have(fleet, cluster):
    fleet.add_vm("data1")
    fleet.add_server("data2").fail("disk")
    refusal = "metalpool_rules: holds for the whole cluster, but data1.example.com has it and data2.example.com another"
    fleet.hosts["data1"]["metalpool_rules"] = RULES
    stops(fleet, refusal, arguments=("--limit", "data2*"))

    fleet.hosts["data1"]["node_labels"] = {"rack": "r1"}
    fleet.hosts["data2"]["metalpool_rules"] = RULES
    settle(fleet)
    assert FENCE in cluster.taints("data2")
    del fleet.hosts["data2"]["metalpool_rules"]
    for limit in ("data2*", "data1*"):
        stops(fleet, refusal, arguments=("--limit", limit))

    # Neither a template that fails nor a cluster id on the same group makes data1 another cluster's.
    fleet.hosts["data1"] |= {"metalpool_rules": "{{ missing }}", "metalpool_cluster_id": "some-id"}
    stops(fleet, refusal, arguments=("--limit", "data2*"))


def test_limit_still_chooses_between_clusters_and_owners_and_leaves_out_other_hosts(fleet, cluster):
    for name in ("vm", "team", "twin", "unmanaged"):
        fleet.add_vm(name)
    theirs = {"metalpool_pools": [{"name": "theirs"}]}
    fleet.hosts |= {
        "vm": {"metalpool_pools": [{"name": "a"}], "node_pool": "a"},
        "team": {"nodes_owner": "team", **theirs},
        "unmanaged": {"node_labels": {"role": "control"}},
        "twin": {},
        "twin.staging": theirs,
        "vm.staging": theirs,  # KUBECONFIG chooses its cluster.
        "edge": {"metalpool_cluster": {"context": "edge"}, **theirs},
        "vaulted": {"metalpool_cluster": "{{ vault_missing }}", **theirs},
        "storage": {"bmc_address": "127.0.0.1:1"},
        "bastion": {},
    }
    assert passes(fleet, "--limit", "vm.example.com").changed
    passes(fleet, "--limit", "team*")
    assert not passes(fleet, "--limit", "vm.example.com").changed
    assert list(cluster.ownership("vm")["owns"]) == ["pool"]
