"""Every declared variable takes each spelling of its kind, with the same result."""

import json

import pytest
import yaml

from plugins.module_utils._apps.flink.settings import read_flink
from plugins.module_utils._apps.node_sitter.settings import read_node_sitter
from plugins.module_utils._apps.stackable.settings import read_platform
from plugins.module_utils._charts.settings import read_settings
from plugins.module_utils._common import values
from plugins.module_utils._common.errors import Problems
from plugins.module_utils._common.variables import Variables
from plugins.module_utils._nodes.settings import read_policy
from tests.docs.declared import all_variables

DECLARED = all_variables()
# JSON writes the first as 1e-05, which to YAML is text, and the second as two escapes that YAML refuses.
NESTED = {"a": {"rate": 0.00001, "icon": "\N{ROCKET}", "list": [1, True, None]}}
MANIFEST = {"apiVersion": "v1", "kind": "Example", "metadata": {"name": "a"}, "spec": NESTED}


def as_json(value):
    return [value, json.dumps(value), json.dumps(value, indent="\t") + "\n"]


def text(value):
    return [value, f" {value}\n"]


def number(value):
    return [value, *text(str(value))]


def words(*items):
    return [*as_json(list(items)), *(separator.join(items) for separator in (",", ", ", " ", "\n"))]


def pairs(**items):
    listed = [f"{key}={value}" for key, value in items.items()]
    return [*as_json(items), *words(*listed), yaml.safe_dump(items)]


def tree(value):
    return [*as_json(value), yaml.safe_dump(value), yaml.safe_dump(value, default_flow_style=True)]


# Each kind has one or more rows. The spellings in a row mean the same, and two rows do not.
TIME = [[120, 120.0, "120", "120s", "2m", "2 min", " 2m\n"], [3600, "1h", "60m"], [90, "1.5m"]]
SWITCH = [
    [True, 1, "1", "true", "True", "yes", "on", "Enabled", " yes\n"],
    [False, 0, "0", "false", "False", "no", "off", "Disabled"],
]
PAIRS = [pairs(role="service", tier="web")]
TREE = [tree(NESTED)]
MANIFESTS = [[*as_json([MANIFEST]), *tree(MANIFEST), yaml.safe_dump_all([MANIFEST], explicit_start=True)]]
BY_TYPE = {
    ("bool", None): SWITCH,
    ("int", None): [number(3)],
    ("path", None): [text(__file__)],
    ("dict", None): TREE,
    ("list", "str"): [words("one", "two")],
    ("list", "raw"): [words("a=b:NoSchedule", "c:NoExecute")],
    ("list", "dict"): [as_json([{"name": "a"}])],
    ("str", None): [text("word"), number(7)],
}
BY_ENDING = {
    ("_timeout", "_after", "_lease_wait", "_interval", "_refresh", "_duration"): TIME,
    ("_password",): [["pass word", "pass word\n"], [" pass word "], [1234, "1234"]],
    ("report_firmware_baseline",): [
        [*tree({"DL380 Gen10": {"bmc": "2.80"}}), *as_json([{"model": "ProLiant DL380 Gen10", "ilo": "2.80"}])],
        tree({"DL380 Gen10": {"bios": "2.80"}}),
    ],
    ("_labels", "_baseline"): PAIRS,
    ("_products", "_deployments"): MANIFESTS,
    ("bmc_proxy", "node_sitter_proxy"): [text("http://proxy.example.com:3128")],
    ("watch_webhook",): [text("https://hooks.example.com/a?b=c")],
    ("watch_metrics_address",): [text(":9464"), text("127.0.0.1:9464")],
    ("bmc_address",): [[*text("ilo.example.com"), "ilo.example.com:443", "https://ilo.example.com"]],
    ("bmc_fingerprint",): [[*text("ab" * 32), ":".join(["AB"] * 32)]],
    ("metalpool_cluster",): [tree({"context": "production", "validate_certs": False})],
    ("nodes_max_disruption",): [number(3), [*text("25%"), "25 %"]],
    ("metalpool_apply_digest",): [text("p1-0123456789abcdef.fedcba9876543210")],
    ("report_rows",): [number(3), text("all")],
    ("stackable_release",): [text("26.3.0")],
    ("stackable_kubelet_dir",): [text("/var/lib/kubelet")],
    ("flink_operator_version",): [text("1.12.0")],
    ("nodes_spare_ports",): [
        [*as_json(["Port 1", "eno*"]), "Port 1, eno*", "Port 1\neno*\n"],
        words("94:40:c9:5c:86:bd", "94:40:c9:5c:86:be"),
    ],
    # A comma may be part of a flag or of a path.
    ("node_sitter_kubelet_flags",): [[*as_json(["--a=1,2", "--b"]), "--a=1,2 --b", "--a=1,2\n--b"]],
    ("node_sitter_certificates",): [[*as_json(["a.pem", "b.pem"]), "a.pem\nb.pem\n"]],
}
each_variable = pytest.mark.parametrize("variable", DECLARED.values(), ids=str)


def rows_for(variable):
    spec = variable.spec
    if "choices" in spec:
        return [words(*spec["choices"])] if spec["type"] == "list" else [text(each) for each in spec["choices"]]
    if variable.parse is values.seconds:
        return TIME
    by_name = (rows for endings, rows in BY_ENDING.items() if variable.name.endswith(endings))
    return next(by_name, None) or BY_TYPE[spec["type"], spec.get("elements")]


def read(reader, **given):
    variables = Variables(given, Problems())
    return reader(variables), [(each.variable, each.message) for each in variables.problems.found]


def read_one(name, value):
    return read(lambda variables: variables.get(DECLARED[name]), **{name: value})


@each_variable
def test_the_spellings_of_a_value_mean_the_same(variable):
    meanings = []
    for first, *others in rows_for(variable):
        meaning = variable.parse(first)
        assert [read_one(variable.name, each) for each in others] == [(meaning, [])] * len(others)
        assert meaning not in meanings
        meanings.append(meaning)


@each_variable
def test_empty_text_is_no_answer(variable):
    assert [read_one(variable.name, each) for each in (None, "", " \n")] == [(variable.unset, [])] * 3


@pytest.mark.parametrize(
    ("endings", "value"),
    [
        (("_namespace", "_namespaces"), "Not_A_Name"),
        (("_username", "_password"), True),
        (("report_json", "report_csv", "report_html"), "on"),
        (("_timeout", "_after", "_lease_wait"), "2 weeks"),
    ],
)
def test_variables_of_one_kind_refuse_the_same(endings, value):
    refusals = {name: read_one(name, value)[1] for name in DECLARED if name.endswith(endings)}
    assert [name for name, found in refusals.items() if not found] == []
    assert len({message for [(_name, message)] in refusals.values()}) == 1


def test_a_bracket_within_text_does_not_make_it_json():
    lists = [each for each in DECLARED.values() if each.spec.get("elements") == "raw"]
    assert [each.parse("a[0], b") for each in lists] == [DECLARED["chart_unplaced"].parse("a[0], b")] * len(lists)


def test_a_bmc_s_time_has_units_and_labels_are_text_as_taints_are():
    assert read_one("bmc_timeout", "2m") == (120, [])
    assert read_one("node_labels", "role=service") == ({"role": "service"}, [])


@pytest.mark.parametrize(
    ("label", "external", "is_sound"),
    [
        ("example.com/pool", False, True),
        ("not a key", True, False),
        ("kubernetes.io/hostname", False, False),
        ("kubernetes.io/hostname", True, True),
    ],
)
def test_nodes_and_the_chart_roles_judge_the_pool_label_alike(label, external, is_sound):
    given = {"metalpool_pool_label": label, "metalpool_pools": [{"name": "a", "external": external}]}
    _, problems = read(lambda variables: read_policy(variables, frozenset()), **given)
    assert (problems, not problems) == (read(read_settings, **given)[1], is_sound)


@pytest.mark.parametrize(
    ("reader", "name", "empty", "others"),
    [
        (read_flink, "flink_deployments", [], {}),
        (read_flink, "flink_operator_configuration", {}, {}),
        (read_node_sitter, "node_sitter_no_proxy", [], {"node_sitter_pool": "a"}),
        (
            read_platform,
            "stackable_products",
            [],
            {"stackable_release": "26.3.0", "stackable_base_operators": "commons", "stackable_operators_pool": "a"},
        ),
    ],
)
def test_an_empty_collection_asks_for_nothing_even_as_text(reader, name, empty, others):
    given = {"metalpool_pools": [{"name": "a", "external": True}], **others}
    for spelling in as_json(empty):
        _, problems = read(lambda variables: reader(variables, read_settings(variables)), **given, **{name: spelling})
        assert problems == []
