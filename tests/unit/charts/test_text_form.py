import pytest
import yaml

from plugins.module_utils._charts.text_form import guesses, placed_as
from plugins.module_utils._charts.values import TERMS, nested
from plugins.module_utils._common.errors import InvalidValueError

TOLERATION = {"key": "gpu", "operator": "Exists"}
ONE_POOL = {"nodeSelector": {"pool": "y"}, "tolerations": [TOLERATION]}
TWO_POOLS = nested(TERMS, [{"matchExpressions": [{"key": "pool", "operator": "In", "values": ["a", "b"]}]}])


def test_text_is_block_yaml_that_helm_cannot_misread():
    assert placed_as({"nodeSelector", "tolerations"}, None, ONE_POOL, {"tolerations": ""}) == {
        "nodeSelector": '"pool": "y"\n',
        "tolerations": '- {"key": "gpu", "operator": "Exists"}\n',
    }


def test_a_field_stays_a_structure_unless_something_says_otherwise():
    assert placed_as((), {"nodeSelector": " "}, ONE_POOL, {"tolerations": ""}) == ONE_POOL


@pytest.mark.parametrize("text", ["disk: ssd", '{"disk": "ssd"}', "  disk: {{ .Values.disk }}\n", "disk: ssd # fast"])
@pytest.mark.parametrize("whose", ["user", "chart"])
def test_the_pools_are_added_to_text_in_any_style(whose, text):
    given, defaults = ({"nodeSelector": text}, None) if whose == "user" else (None, {"nodeSelector": text})
    placed = placed_as((), given, ONE_POOL, defaults)["nodeSelector"]
    assert yaml.safe_load(placed.replace("{{ .Values.disk }}", "ssd")) == {"disk": "ssd", "pool": "y"}


@pytest.mark.parametrize("text", ["pool: {{ .x }}", "pool: 'y' # by hand"])
def test_text_that_names_the_pool_stays_as_it_is(text):
    assert placed_as((), {"nodeSelector": text}, ONE_POOL, None)["nodeSelector"] == text


def test_a_node_affinity_in_text_narrows_the_pools_unless_it_holds_a_template():
    zone = {"key": "zone", "operator": "Exists"}
    text = yaml.safe_dump(nested(TERMS[1:], [{"matchExpressions": [zone]}]))
    [term] = yaml.safe_load(placed_as((), {"affinity": text}, TWO_POOLS, None)["affinity"])[TERMS[1]][TERMS[2]][
        TERMS[3]
    ]
    assert [each["key"] for each in term["matchExpressions"]] == ["pool", "zone"]
    with pytest.raises(InvalidValueError, match=r"chart_placement: \[\]"):
        placed_as((), {"affinity": text.replace("zone", "{{ .x }}")}, TWO_POOLS, None)


@pytest.mark.parametrize(
    "given", [{"nodeSelector": "a: [b"}, {"nodeSelector": "words"}, {"tolerations": "a: b"}], ids=str
)
def test_text_of_the_wrong_shape_is_refused(given):
    with pytest.raises(InvalidValueError, match=next(iter(given))):
        placed_as((), given, ONE_POOL, None)


def test_the_first_guesses_go_by_the_defaults_and_by_what_the_templates_show():
    shown, blank, other = ("a", "nodeSelector"), ("a", "tolerations"), ("b", "nodeSelector")
    templates = "{{ tpl .Values.a.nodeSelector . }} {{ toYaml .Values.b.nodeSelector | indent 8 }}"
    tried = list(guesses({shown: {}, blank: None, other: {}}, templates))
    assert tried == [{shown, blank}, {shown}, {shown, blank, other}, {shown, other}]
