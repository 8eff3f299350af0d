import pytest

from plugins.module_utils._bmc.facts import Facts
from plugins.module_utils._common.errors import Problems
from plugins.module_utils._common.variables import Variables
from plugins.module_utils._pools.fields import FIELDS, node_fields
from plugins.module_utils._pools.match import Candidate, read_match
from tests.unit.nodes.world import facts, node

NODE = node_fields(node("w1", {"topology.kubernetes.io/zone": "a", "rack": "12"}), ())
HARDWARE = facts({"gpu.count": 2, "gpu.models": ["NVIDIA L40S"], "bmc.firmware": "2.72", "power_state": "On"})


def parse(match):
    problems = Problems()
    return read_match(Variables({"match": match}, problems)), [problem.message for problem in problems.found]


def judge(match, hardware=HARDWARE, has_bmc=True):
    parsed, problems = parse(match)
    assert problems == []
    verdict = parsed.judge(Candidate(NODE, hardware, has_bmc))
    return verdict.holds, verdict.firm


@pytest.mark.parametrize(
    ("match", "holds"),
    [
        ({}, True),
        ({"hardware.gpu.count": 2}, True),
        ({"hardware.gpu.count": "2"}, True),
        ({"hardware.gpu.count": [1, 4]}, False),
        ({"hardware.gpu.count": {"gt": 2}}, False),
        ({"hardware.gpu.count": {"ge": 2, "lt": 3}}, True),
        ({"hardware.gpu.count": {"le": 1}}, False),
        ({"hardware.storage.nvme": {"lt": 1}}, True),
        ({"hardware.storage.nvme": {"ge": 0}}, True),
        ({"hardware.gpu.count": {"not": [0, 1]}}, True),
        ({"hardware.gpu.count": {"not": {"ge": 1}}}, False),
        ({"hardware.model": {"regex": "DL3[68]0"}}, True),
        ({"hardware.gpu.models": {"regex": "L40"}}, True),
        ({"hardware.storage.raid_levels": "RAID1"}, True),
        ({"hardware.storage.raid_levels": {"not": "RAID1"}}, False),
        ({"hardware.bmc.firmware": {"lt": "2.100"}}, True),
        ({"hardware.bmc.firmware": {"ge": "2.72.0"}}, True),
        ({"hardware.power_state": True}, True),
        ({"length(hardware.gpu.models)": {"ge": 1}}, True),
        ({"hardware.gpu.models[0]": "NVIDIA L40S"}, True),
        ({"hardware.health.findings[?component == 'fans'] | length(@)": 0}, True),
        ({'node.labels."topology.kubernetes.io/zone"': "a"}, True),
        ({"node.labels.rack": 12}, True),
        ({"node.labels.rack": {"gt": 9}}, True),
        ({"node.labels.other": {"exists": False}}, True),
        ({"node.labels.other": {"not": "x"}}, True),
        ({"node.labels.other": "x"}, False),
        ({"hardware.gpu.count": 2, "node.name": "w2"}, False),
        ([{"hardware.gpu.count": 0}, {"node.name": "w1"}], True),
    ],
)
def test_known_facts_give_a_firm_verdict(match, holds):
    assert judge(match) == (holds, True)


@pytest.mark.parametrize("bound", [2, "2", "2.0", "2.00.00"])
def test_a_whole_number_bounds_a_version(bound):
    match = {"hardware.bmc.firmware": {"lt": bound}}
    verdicts = [judge(match, facts({"bmc.firmware": each}))[0] for each in ("1.14.00", "1.14", "2.00.00", "10.1.0")]
    assert verdicts == [True, True, False, False]


@pytest.mark.parametrize(
    ("match", "verdict"),
    [
        ({"hardware.gpu.count": {"ge": 1}}, (None, False)),
        ({"hardware.health.status": {"not": "OK"}}, (None, False)),
        ({"hardware.health.status": "OK"}, (None, False)),
        ({"hardware.health.components.fans": {"not": "OK"}}, (None, False)),
        ({"hardware.model == 'x'": True}, (None, False)),
        ({"length(hardware.gpu.models)": 0}, (None, False)),
        ({"length(hardware.health.findings)": 0}, (None, False)),
        ({"hardware.health.status": "Unknown"}, (True, False)),
        ({"hardware.gpu.count": {"exists": False}}, (True, False)),
        ({"hardware.gpu.count": {"exists": True, "ge": 1}}, (False, False)),
        ({"hardware.gpu.count": 1, "node.name": "w2"}, (False, True)),
        ([{"hardware.gpu.count": 1}, {"node.name": "w1"}], (True, True)),
    ],
)
def test_unknown_facts_are_not_false(match, verdict):
    assert judge(match, Facts().as_json()) == verdict


@pytest.mark.parametrize("wanted", [0, {"not": 0}, {"exists": True}, {"exists": False}])
def test_an_unread_bmc_decides_nothing(wanted):
    assert judge({"hardware.gpu.count": wanted}, None) == (None, False)


@pytest.mark.parametrize(("wanted", "holds"), [(0, False), ({"not": 0}, False), ({"exists": False}, True)])
def test_a_host_without_a_bmc_does_not_match_on_hardware(wanted, holds):
    assert judge({"hardware.gpu.count": wanted}, None, has_bmc=False) == (holds, True)


@pytest.mark.parametrize(
    ("match", "expected"),
    [
        ({"hardware.gpu.cuont": 1}, "did you mean hardware.gpu.count?"),
        ({"gpu.count": 1}, "did you mean hardware.gpu.count?"),
        ({"hardware.memory.gb": 1}, "did you mean hardware.memory.gib?"),
        ({"length(hardware.gpu.modles)": 1}, "did you mean hardware.gpu.models?"),
        ({"hardware.gpu.count": {"gte": 1}}, "is not an operator; did you mean"),
        ({"hardware.health.components.storage": "critical"}, "did you mean Critical?"),
        ({"hardware.memory.gib": {"ge": "256Gi"}}, "without a unit"),
        ({"hardware.bmc.firmware": {"lt": 2.80}}, "put it in quotes"),
        ({"hardware.model": {"regex": "("}}, "not a regular expression"),
        ({"hardware.model": None}, "{exists: false}"),
        ({"hardware.model": []}, "matches nothing"),
        ({"hardware.gpu": 1}, "compare one field"),
        ({"hardware.network.sriov": {"gt": 0}}, "holds neither"),
        ({"node.labels.topology.kubernetes.io/zone": "a"}, "quote a key"),
        ({"node.labels.example.com": "a"}, "quote a key"),
        ({"lenght(hardware.gpu.models)": 1}, "Unknown function"),
        ("hardware.gpu.count > 0", "expected a mapping"),
    ],
)
def test_a_match_that_could_never_work_is_refused(match, expected):
    assert expected in parse(match)[1][0]


def test_the_fields_are_those_that_the_facts_have():
    def shape(tree):
        return {key: shape(value) for key, value in tree.items()} if isinstance(tree, dict) else None

    assert shape(FIELDS["hardware"]) == shape(Facts().as_json())
    assert FIELDS["node"].keys() == NODE.keys()
