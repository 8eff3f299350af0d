import pytest

from plugins.module_utils._common.errors import InvalidInputError
from tests.unit.nodes.world import World, facts, node

UUID = "36383150-3630-584d-5132-333930524857"
SWAPPED = "50313836-3036-4D58-5132-333930524857"
OTHER = "11111111-2222-3333-4444-555555555555"


def world_with(host, *nodes, uuid=None, **variables):
    world = World()
    world.nodes = {each.name: each for each in nodes}
    world.hosts[host], world.readings[host] = variables, facts({"uuid": uuid, "serial": "S1"})
    return world


@pytest.mark.parametrize(
    ("host", "variables", "nodes", "expected"),
    [
        ("w1.example.com", {}, [node("w1.example.com"), node("w1")], "w1.example.com"),
        ("W1.example.com", {}, [node("w1")], "w1"),
        ("w1", {}, [node("w1.example.com")], "w1.example.com"),
        ("w1", {"kube_override_hostname": "k1"}, [node("w1"), node("k1")], "k1"),
        ("w1", {"node_name": "n1", "kube_override_hostname": "k1"}, [node("n1"), node("k1")], "n1"),
        ("192.0.2.1", {}, [node("192"), node("n1", addresses=("192.0.2.1",))], "n1"),
        ("w1", {"ansible_host": "2001:DB8:0::1"}, [node("n1", addresses=("2001:db8::1",))], "n1"),
        ("w1", {}, [node("n1", info={"systemUUID": SWAPPED})], "n1"),
        ("w1.a.example.com", {}, [node("w1.b.example.com")], ""),
        ("w1", {"node_name": "n1"}, [node("w1")], ""),
    ],
)
def test_finds_the_node(host, variables, nodes, expected):
    world = world_with(host, *nodes, uuid=UUID, **variables)
    warnings = world.run()["warnings"]
    assert world.having("health=OK") == expected
    assert any(f"No Node yet for {host}" in warning for warning in warnings) == (not expected)


def test_a_node_found_by_uuid_is_found_again_while_its_bmc_is_down():
    world = world_with("w1", node("n1", info={"systemUUID": UUID}), uuid=UUID).settle()
    world.report("w1", "it is down")
    assert list(world.run()["nodes"]) == ["n1"]


def test_two_candidates_are_an_error():
    world = world_with("w1", node("w1.a.example.com"), node("w1.b.example.com"))
    with pytest.raises(InvalidInputError, match=r"w1: node_name: .* w1\.a\.example\.com or w1\.b\.example\.com"):
        world.run()


@pytest.mark.parametrize("limit", [None, "b"])
def test_two_hosts_on_one_node_are_an_error(limit):
    world = World().add("a").settle()
    world.hosts["b"] = {"node_name": "a"}
    with pytest.raises(InvalidInputError, match="b: node_name: Node a is already that of a"):
        world.run(limit=limit)


def test_two_addresses_of_one_bmc_are_an_error():
    world = world_with("a", node("a", info={"systemUUID": UUID}), node("b"), uuid=UUID)
    world.hosts["b"], world.readings["b"] = {}, world.readings["a"]
    with pytest.raises(InvalidInputError, match=r"b: bmc_address: .* as that of a"):
        world.run()


def test_twin_boards_are_only_a_warning():
    world = world_with("a", *(node(name, info={"systemUUID": UUID}) for name in "ab"), uuid=UUID)
    world.hosts["b"], world.readings["b"] = {}, world.readings["a"]
    assert "same UUID and serial" in world.run()["warnings"][0]
    assert world.having("health=OK") == "a b"


def test_another_machines_bmc_is_an_error_for_that_host_with_an_override():
    world = world_with("a", node("a", info={"systemUUID": OTHER}), uuid=UUID).add("b")
    assert "different machines" in world.run()["failures"][0]
    assert world.having("health=OK") == "b"
    assert world.run(nodes_verify_uuid=False)["failures"] == []
    assert world.having("health=OK") == "a b"


@pytest.mark.parametrize(
    "uuids", [[SWAPPED], [""], ["0" * 32], ["03000200-0400-0500-0006-000700080009"], [OTHER, OTHER]], ids=str
)
def test_uuids_that_prove_nothing_are_no_error(uuids):
    world = world_with("n0", *(node(f"n{n}", info={"systemUUID": each}) for n, each in enumerate(uuids)), uuid=UUID)
    assert world.run()["failures"] == []
    assert world.having("health=OK") == "n0"
