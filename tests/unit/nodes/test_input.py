import datetime
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils._common.errors import InvalidInputError
from plugins.module_utils._common.syntax import slug
from plugins.module_utils._model.marks import SOURCES
from plugins.module_utils._nodes.planning.hardware_labels import hardware_labels
from plugins.module_utils._nodes.settings import sources_for_tags
from tests.unit.nodes.world import World, facts


def refusal(world, **settings):
    with pytest.raises(InvalidInputError) as caught:
        world.run(**settings)
    return str(caught.value)


@pytest.mark.parametrize(("value", "text"), [(8, "8"), (True, "true"), ("1.10", "1.10"), ("", ""), (" a ", "a")])
def test_label_values_become_text(value, text):
    world = World().add("a", node_labels={"x": value}).settle()
    assert world.labels("a")["x"] == text


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({"x": 1.10}, "put it in quotes"),
        ({"x": datetime.date(2026, 1, 2)}, "put it in quotes"),
        ({"x": None}, 'write ""'),
        ({"x": ["a"]}, "not a list"),
        ({"x": "two words"}, "not a valid value"),
        ({"x": "a" * 64}, "up to 63"),
        ({"x": "a\nb"}, "not a valid value"),
        ({"-x": "a"}, "not a valid key"),
        ({"Example.com/x": "a"}, "lower-case DNS name"),
        ({"a/b/c": "a"}, "not a valid key"),
        ({"kubernetes.io/hostname": "a"}, "belongs to Kubernetes"),
        ({"node.kubernetes.io/instance-type": "a"}, "belongs to Kubernetes"),
        (["x"], "expected a mapping"),
    ],
)
def test_bad_labels_name_host_variable_and_remedy(labels, expected):
    assert re.search(rf"- a: node_labels.*{re.escape(expected)}", refusal(World().add("a", node_labels=labels)))


@pytest.mark.parametrize("prefix", ["topology", "node-role", "node-restriction"])
def test_keys_meant_for_administrators_are_allowed(prefix):
    world = World().add("a", node_labels={f"{prefix}.kubernetes.io/x": "y"}).settle()
    assert world.labels("a")[f"{prefix}.kubernetes.io/x"] == "y"


@pytest.mark.parametrize(
    ("taints", "expected"),
    [
        (["db=yes:NoSchedule"], "db=yes:NoSchedule"),
        (["db:NoExecute"], "db:NoExecute"),
        (["db=:NoSchedule"], "db:NoSchedule"),
        ([{"key": "db", "value": True, "effect": "NoSchedule"}], "db=true:NoSchedule"),
        ([{"key": "db", "effect": "PreferNoSchedule"}], "db:PreferNoSchedule"),
        ("db=1:NoSchedule", "db=1:NoSchedule"),
        ('["db=1:NoSchedule"]', "db=1:NoSchedule"),
    ],
)
def test_taints_in_every_spelling(taints, expected):
    assert World().add("a", node_taints=taints).settle().taints("a") == {expected}


@pytest.mark.parametrize(
    ("taints", "expected"),
    [
        (["db=yes"], "write it as db=yes:NoSchedule"),
        ([{"key": "db"}], "write it as db:NoSchedule"),
        ([{"db=yes": "NoSchedule"}], "db=yes:NoSchedule"),
        (["db:noschedule"], "did you mean NoSchedule?"),
        (["db:NoSchedule-"], "leave it out"),
        ([{"key": "db", "efect": "NoSchedule"}], "did you mean effect?"),
        (["node.kubernetes.io/unreachable:NoExecute"], "belongs to Kubernetes"),
        (["db=1:NoSchedule", "db=2:NoSchedule"], "given twice"),
    ],
)
def test_bad_taints_show_the_right_form(taints, expected):
    assert expected in refusal(World().add("a", node_taints=taints))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"metalpool_pools": {"gpu": {}}}, "metalpool_pools: expected a list"),
        ({"metalpool_pools": [{"match": {}}]}, "entry 1 has no name"),
        ({"metalpool_pools": [{"name": "a"}, {"name": "a"}]}, "is used twice"),
        ({"metalpool_pools": [{"name": "a b"}]}, "not a valid value"),
        ({"metalpool_pools": [{"name": "a", "taint": []}]}, "did you mean taints?"),
        ({"metalpool_pools": [{"name": "a", "min_nodes": -1}]}, "metalpool_pools[a].min_nodes"),
        ({"metalpool_pools": [{"name": "a", "selector": {"x": "y"}}]}, "only an external pool"),
        ({"metalpool_pools": [{"name": "a", "external": True, "match": {}}]}, "use selector"),
        ({"metalpool_pools": [{"name": "a", "labels": {"nodepool": "b"}}]}, "is the pool label"),
        ({"metalpool_rules": [{"name": "a", "labels": {"x": "y"}}]}, "write {} to match every Node"),
        ({"metalpool_rules": [{"name": "a", "match": {}}]}, "needs labels or taints"),
        ({"nodes_max_disruption": 0.25}, "such as 25%"),
        ({"nodes_max_disruption": "120%"}, "up to 100%"),
        ({"nodes_stale_after": "soon"}, "such as 30m"),
        ({"nodes_drain": "maybe"}, "true or false"),
        ({"nodes_approve": True}, "Node names, or all"),
        ({"nodes_state": "absnet"}, "did you mean absent?"),
        ({"nodes_health_label": "security"}, "three different keys"),
        ({"node_pool": "gpus", "metalpool_pools": [{"name": "gpu"}]}, "did you mean gpu?"),
        ({"node_pool": "spot", "metalpool_pools": [{"name": "spot", "external": True}]}, "never written"),
    ],
)
def test_bad_settings(settings, expected):
    assert expected in refusal(World().add("a"), **settings)


def test_one_message_lists_every_problem_and_a_shared_one_once():
    world = World().add("a", "b", node_labels={"x": 1.5}).add("c", node_taints=["db"])
    lines = refusal(world, nodes_drain="maybe").splitlines()
    assert [line.split(":")[0] for line in lines[1:]] == ["- nodes_drain", "- a, b", "- c"]


def test_survey_answers_arrive_as_text():
    answers = {"nodes_drain": "yes", "nodes_approve": "a, b\nc", "nodes_stale_after": "2h", "nodes_owner": ""}
    policy = World().add("a").fleet(**answers).policy
    assert (policy.drain, policy.approved, policy.stale_after, policy.owner) == (True, {*"abc"}, 7200, "default")


@pytest.mark.parametrize(
    ("run", "skip", "expected"),
    [
        (["all"], [], SOURCES),
        (["health", "custom"], [], ["health", "custom"]),
        (["all"], ["hardware"], set(SOURCES) - {"hardware"}),
        (["nodes"], [], SOURCES),
        (["flink"], [], []),
        (["always"], [], []),
    ],
)
def test_tags_select_sources(run, skip, expected):
    assert sources_for_tags(run, skip, own=["always", "nodes"]) == set(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("U46 v2.34 (03/11/2025)", "U46-v2.34-03-11-2025"),
        ("ProLiant DL380a Gen11 -- SIMULATED", "ProLiant-DL380a-Gen11-SIMULATED"),
        ("Intel(R) Xeon® Gold", "Intel-Xeon-Gold"),
        ("Dell Inc.", "Dell-Inc"),
    ],
)
def test_hardware_text_becomes_a_readable_value(text, expected):
    assert slug(text) == expected


@given(st.text() | st.text("ab -._", min_size=60, max_size=90))
def test_any_hardware_text_becomes_a_valid_value(text):
    assert re.fullmatch(r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?", slug(text))


def test_long_texts_stay_distinct():
    assert slug("x" * 70 + "1") != slug("x" * 70 + "2")


def test_hardware_labels():
    changes = {"gpu.count": 2, "gpu.models": ["NVIDIA L40S"], "storage.raid_levels": ["RAID1", "RAID1Triple"]}
    labels = {key.split("/")[1]: value for key, (value, _) in hardware_labels(facts(changes), {}).items()}
    assert {key: value for key, value in labels.items() if value is not None} == {
        "model": "ProLiant-DL380-Gen10",
        "memory-gib": "128",
        "gpu": "true",
        "gpu-count": "2",
        "gpu-model": "NVIDIA-L40S",
        "nvme": "false",
        "raid1": "true",
        "raid1triple": "true",
        **dict.fromkeys(("raid0", "raid5", "raid6", "raid10", "raid50", "raid60"), "false"),
    }
