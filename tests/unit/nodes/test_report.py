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
    assert world.run()["table"][-1] == "100 Nodes, 100 changed, 60 not shown"
    world.report("n77", BAD_STORAGE)
    assert [line.split()[0] for line in world.run()["table"]] == ["NODE", "n77", "100"]


def test_text_from_a_bmc_cannot_steer_the_terminal():
    world = World().add("a", hardware=BAD_STORAGE | {"health.findings": [{"message": "x\x1b[2J\ny"}]})
    result = world.run(nodes_fail_on_degraded=True)
    texts = ["".join(result["table"]), "".join(result["failures"]), result["diff"][0]["after"]]
    assert [("x [2J y" in text, "\x1b" in text) for text in texts] == [(True, False)] * 3
