"""Damaged replies give no traceback, no OK without evidence, and no count that is too low."""

import contextlib
import copy
import json
import random

import pytest

from plugins.module_utils._bmc.errors import BmcError, ResourceError
from tests.lab.bmc import build_server
from tests.lab.bmc.parts import PARTS, with_failures
from tests.unit.bmc.support import SYSTEM, read

pytestmark = pytest.mark.sweep

GENERATIONS = [4, 5, 6, None]
JUNK = [None, True, -1, 1e999, 10**30, "", "junk", "{{ 7 * 7 }}", [], [None], ["junk"], {}, {"junk": []}]
DELETE = object()
COUNTS = [("cpu", "sockets"), ("cpu", "cores"), ("cpu", "threads"), ("memory", "gib"), ("gpu", "count")] + [
    ("storage", kind) for kind in ("hdd", "ssd", "nvme")
]


def server(generation, **options):
    # Through JSON, so that no two places share one object.
    return json.loads(json.dumps(build_server("a", generation=generation, gpus=2, hdd=1, nvme=1, **options)))


def places(node):
    """(container, key) of every value."""
    for key, value in list(node.items() if isinstance(node, dict) else enumerate(node)):
        yield node, key
        if isinstance(value, dict | list):
            yield from places(value)


def readings(tree, seed, rounds=200, changes=3):
    """The facts of `tree` after each of many sets of random changes."""
    chance = random.Random(seed)
    spots = list(places(tree))
    for _ in range(rounds):
        chosen = [(node, key, node[key]) for node, key in chance.sample(spots, changes)]
        for node, key, _ in chosen:
            value = chance.choice([*JUNK, DELETE, DELETE] if isinstance(node, dict) else JUNK)
            if value is DELETE:
                del node[key]
            else:
                node[key] = copy.deepcopy(value)
        with contextlib.suppress(BmcError, ResourceError):
            yield read(tree, serving={"expand": chance.random() < 0.5})
        for node, key, value in chosen:
            node[key] = value


def without(tree, words):
    """Leaves no trace of these values."""
    for node, key in places(tree):
        if node[key] in words:
            node[key] = None
    return tree


@pytest.mark.parametrize("generation", GENERATIONS)
def test_any_reading_is_plain_json_and_explains_what_is_not_ok(generation):
    statuses = set()
    for facts in readings(server(generation), seed=1, changes=8):
        assert json.loads(json.dumps(facts, allow_nan=False)) == facts
        for verdict in (facts["health"], facts["security"]):
            assert bool(verdict["findings"]) == (verdict["status"] != "OK")
            statuses.add(verdict["status"])
    assert {"OK", "Unknown"} <= statuses


@pytest.mark.parametrize("generation", GENERATIONS)
def test_damage_makes_no_bad_server_ok(generation):
    tree = with_failures(server(generation, hardened=False), dict.fromkeys(PARTS, "Critical"))
    statuses = {facts[name]["status"] for facts in readings(tree, seed=2) for name in ("health", "security")}
    assert "Degraded" in statuses
    assert "OK" not in statuses


@pytest.mark.parametrize("generation", GENERATIONS)
def test_nothing_is_ok_without_evidence(generation):
    tree = without(server(generation), ("OK", "Locked"))
    tree.pop(f"{SYSTEM}/secureboot", None)  # Its evidence is a bare true, which is also among the junk.
    statuses = {facts[name]["status"] for facts in readings(tree, seed=3) for name in ("health", "security")}
    assert "Unknown" in statuses
    assert "OK" not in statuses


@pytest.mark.parametrize("generation", GENERATIONS)
def test_a_count_is_true_or_unknown_whichever_resource_is_unreadable(generation):
    tree = server(generation)
    truth = read(tree)
    unknown = set()
    for path in tree:
        with contextlib.suppress(ResourceError):
            facts = read({key: value for key, value in tree.items() if key != path})
            assert all(facts[group][name] in (truth[group][name], None) for group, name in COUNTS), path
            assert facts["storage"]["raid_levels"] in (["RAID1"], None), path
            unknown |= {group for group, name in COUNTS if facts[group][name] is None}
    assert unknown >= {"cpu", "gpu", "storage"}


@pytest.mark.parametrize("generation", GENERATIONS)
def test_a_count_is_never_too_low_whichever_value_is_null(generation):
    tree = server(generation)
    truth = read(tree)
    known = set()
    for node, key in places(tree):
        value, node[key] = node[key], None
        with contextlib.suppress(BmcError, ResourceError):
            facts = read(tree, sections=["hardware"])
            low = [
                name
                for group, name in COUNTS
                if facts[group][name] is not None and facts[group][name] < truth[group][name]
            ]
            assert not low, (key, value)
            known |= {(group, name) for group, name in COUNTS if facts[group][name]}
        node[key] = value
    assert known == set(COUNTS)
