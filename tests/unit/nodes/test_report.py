from dataclasses import replace

from plugins.module_utils._common.commands import Invocation
from plugins.module_utils._model.ownership import ANNOTATION
from plugins.module_utils._nodes.result import fleet_report
from tests.unit.nodes.world import BAD_STORAGE, World


def test_the_table_says_what_changed_and_why():
    world = World().add("a", "b").add("vm", hardware=None).settle()
    world.report("a", BAD_STORAGE)
    assert world.run()["table"] == [
        "NODE  HEALTH    SECURITY  CHANGES",
        "a     Degraded  OK        health OK → Degraded (storage Critical)",
        "b     OK        OK        -",
        "vm    -         -         -",
        "3 Nodes, 1 changed",
    ]


def test_a_large_fleet_shows_only_its_news():
    world = World().add(*(f"n{number}" for number in range(100)))
    first = world.run()["table"]
    assert (first[1].split()[:2], first[-2].strip()) == (["100", "Nodes"], "these are n0, n1, n10 and 97 more")
    world.report("n77", BAD_STORAGE)
    assert [line.split()[0] for line in world.run()["table"]] == ["NODE", "n77", "100"]
    assert world.run()["table"][1:] == [
        "n77   Degraded  OK        -",
        "100 Nodes, 0 changed, 99 not shown (-v shows all)",
    ]
    assert len(fleet_report(world.outcome, False, False, whole=True)["whole"]) == 102


def test_a_fault_is_not_crowded_out_by_routine_changes():
    world = World().add(*(f"n{number}" for number in range(100))).settle()
    for name, variables in world.hosts.items():
        variables["node_labels"] = {"slot": name}
    world.report("n77", BAD_STORAGE)
    table = world.run()["table"]
    assert table[1].startswith("n77 ")
    assert table[-2:] == [
        "... and 80 more with changes or faults",
        "100 Nodes, 100 changed, 80 not shown (-v shows all)",
    ]


def test_a_reason_that_says_nothing_is_kept_in_the_result_but_not_shown():
    result = World().add("a").run()
    reasons = {change["reason"] for change in result["nodes"]["a"]["changes"]}
    assert "the BMC reports nothing wrong" in reasons
    assert "the BMC" not in "".join(result["table"]) + result["diff"][0]["after"]


def test_only_a_selected_source_gives_advice():
    pools = [{"name": "fast", "match": {"hardware.storage.nvme": {"ge": 2}}}]
    pools.append({"name": "fit", "match": {"node.labels.health": "OK"}})

    def warnings(tags):
        world = World(metalpool_pools=pools).add("a", hardware={"storage.nvme": None})
        return " ".join(world.run(tags=tags)["warnings"])

    assert ["exists: true" in warnings("pool"), "never sees it" in warnings("pool")] == [True, True]
    assert warnings("health") == ""


def test_text_from_a_bmc_cannot_steer_the_terminal():
    world = World().add("a", hardware=BAD_STORAGE | {"health.findings": [{"message": "x\x1b[2J\ny"}]})
    result = world.run(nodes_fail_on_degraded=True)
    texts = ["".join(result["table"]), "".join(result["failures"]), result["diff"][0]["after"]]
    assert [("x [2J y" in text, "\x1b" in text) for text in texts] == [(True, False)] * 3


def test_each_failure_names_its_hosts_and_its_next_run():
    world = World().add("a", "b", "c").settle()
    world.report("b", BAD_STORAGE)
    world.nodes["c"] = replace(world.nodes["c"], annotations={ANNOTATION: "{"})
    world.run(nodes_fail_on_degraded=True)
    damaged, degraded = fleet_report(world.outcome, False, False)["failures"]
    assert (damaged.hosts, degraded.hosts) == (
        {"c": "Its Node's annotation is damaged"},
        {"b": "It has become Degraded"},
    )
    assert degraded.ending(Invocation())[-1] == "  ansible-playbook metalpool.k8s.report --limit b"
