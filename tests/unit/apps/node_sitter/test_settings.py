import base64
from datetime import UTC, datetime

import pytest
import trustme

from plugins.module_utils._apps.node_sitter import chart
from plugins.module_utils._apps.node_sitter.settings import read_node_sitter
from plugins.module_utils._charts.release import Chart, Rendered
from plugins.module_utils._charts.settings import read_settings
from plugins.module_utils._common.errors import InvalidInputError, Problems
from plugins.module_utils._common.variables import Variables

SPOT = {"name": "spot", "external": True}
AUTHORITY = trustme.CA()
PEM = AUTHORITY.cert_pem.bytes().decode()
KEY = AUTHORITY.private_key_pem.bytes().decode()
READS_ALL = Chart("", {"templates/all": " ".join(each.spellings[0] for each in chart.SETTINGS).encode()})


def read(pools=(SPOT,), rules=(), hosts=(), **given):
    named = {f"node_sitter_{name}": value for name, value in ({"pool": "spot"} | given).items()}
    variables = Variables(named | {"metalpool_pools": pools, "metalpool_rules": rules}, Problems())
    each_host = [Variables({"node_taints": taints}, variables.problems, name) for name, taints in hosts]
    sitter = read_node_sitter(variables, read_settings(variables), each_host)
    variables.problems.raise_if_any()
    return sitter


def values(**given):
    return read(**given).release.own_values(READS_ALL)


def refusal(**given):
    with pytest.raises(InvalidInputError) as caught:
        read(**given)
    return str(caught.value)


def test_an_unanswered_survey_or_a_source_alone_does_not_turn_it_on():
    assert read(pool="", proxy="", chart_source="/charts") is None


def test_the_start_up_taint_alone_does_not_turn_it_on():
    assert read(pool=None, startup_taint="node-sitter") is None


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"pool": None, "drainer": True}, "node_sitter_pool: is not set"),
        ({"pools": [{"name": "spot"}]}, "give the pool `external: true`"),
        ({"namespace": "default"}, "misbehaves in default"),
        ({"startup_taint": "node sitter"}, "not a valid key"),
        ({"startup_taint": "node.kubernetes.io/not-ready"}, "belongs to Kubernetes"),
        ({"kubelet_flags": ["max-pods=3"]}, "'max-pods=3' is no flag"),
        ({"no_proxy": "example.com"}, "ignores it without node_sitter_proxy"),
        ({"proxy": "proxy.example.com:3128"}, "expected one URL"),
        ({"proxy": "http://proxy.example.com:port"}, "expected one URL"),
        ({"proxy": "http://me:p%40ss@proxy.example.com"}, "write each as %%"),
        ({"proxy": "http://me:pa$$@proxy.example.com"}, "would mangle"),
        ({"values": {"custom_certs": "x"}}, "set custom_certs with node_sitter_certificates"),
        ({"certificates": "/nowhere/ca.pem"}, "/nowhere/ca.pem is neither PEM text nor a readable file"),
        ({"certificates": PEM[:300]}, "lacks its END line"),
        ({"certificates": [PEM, PEM + PEM[:93] + PEM[158:]]}, "[1]: certificate 2 is not valid X.509"),
        ({"certificates": __file__}, "holds no PEM certificate"),
    ],
)
def test_bad_input_is_refused_with_its_cause(given, said):
    assert said in refusal(**given)


@pytest.mark.parametrize("character", '/&\\"$`é')
def test_a_flag_that_the_chart_would_mangle_is_named(character):
    assert f"mangle the {character} in --b={character}," in refusal(kubelet_flags=f"--a=1 --b={character}")


@pytest.mark.parametrize("text", [PEM + KEY, "\n".join(KEY.splitlines()[1:-1])], ids=["whole", "bare"])
def test_a_private_key_is_refused_and_not_shown(text):
    said = refusal(certificates=text)
    assert ("PRIVATE KEY, which anyone" if "BEGIN" in text else "this is neither PEM text") in said
    assert not any(line in said for line in KEY.splitlines()[1:-1])


def test_a_startup_key_is_refused_wherever_it_is_also_permanent():
    said = refusal(
        startup_taint="boot=1:NoSchedule",
        pools=[SPOT | {"taints": ["boot:NoSchedule"]}, {"name": "labelled", "labels": {"boot": "1"}}],
        rules=[{"name": "all", "match": {}, "taints": ["boot=2:NoExecute"]}],
        hosts=[("vm1", ["boot:PreferNoSchedule"]), ("vm2", ["other:NoSchedule"])],
    )
    assert [line.partition(": boot is also")[0] for line in said.splitlines()[1:]] == [
        "- metalpool_pools[spot].taints",
        "- metalpool_rules[all].taints",
        "- vm1: node_taints",
    ]


def test_it_tolerates_the_startup_taint_and_those_of_rules():
    rules = [{"name": "all", "match": {}, "taints": ["fence:NoSchedule"]}]
    assert [each["key"] for each in values(startup_taint="boot", rules=rules)["tolerations"]] == ["boot", "fence"]


def test_only_without_a_startup_key_may_workloads_start_early():
    assert "before node-sitter has configured it" in read().warnings[0]
    assert read(startup_taint="boot").warnings == ()


def test_survey_text_is_put_right():
    found = values(drainer="false", certificates=PEM.replace("\n", " ") * 2, kubelet_flags="--a=1,2\n--b\n")
    assert (found["nodeDrainerEnabled"], found["customCerts"]) == (False, PEM)
    assert found["customKubeletFlags"] == "--a=1,2 --b"


def test_an_expired_certificate_is_a_warning():
    old = AUTHORITY.issue_cert("example.com", common_name="old", not_after=datetime(2020, 1, 1, tzinfo=UTC))
    [warning] = read(startup_taint="boot", certificates=[PEM, old.cert_chain_pems[0].bytes().decode()]).warnings
    assert "CN=old" in warning


def test_more_certificates_than_a_program_can_start_with_are_refused():
    many = [AUTHORITY.issue_cert("example.com").cert_chain_pems[0].bytes().decode() for _each in range(200)]
    assert "cannot start with over 127 KiB" in refusal(certificates=many)


def lost(wanted, container, *others):
    daemon_set = {"kind": "DaemonSet", "spec": {"template": {"spec": {"containers": [container]}}}}
    return list(chart.lost_settings(wanted, Rendered((daemon_set, *others))))


def test_a_pem_that_the_chart_folds_is_noticed():
    folded = {"env": [{"name": "CUSTOM_CERTS", "value": PEM.replace("\n", " ")}]}
    [problem] = lost({chart.CERTIFICATES: PEM}, folded)
    assert problem.startswith("node_sitter_certificates arrived altered")


def test_settings_may_arrive_by_way_of_a_config_map_or_a_secret():
    wanted = {chart.CERTIFICATES: PEM, chart.PROXY: "http://proxy.example.com"}
    container = {
        "envFrom": [{"configMapRef": {"name": "plain"}}],
        "env": [{"name": "CONTAINERD_PROXY", "valueFrom": {"secretKeyRef": {"name": "hidden", "key": "url"}}}],
    }
    plain = {"kind": "ConfigMap", "metadata": {"name": "plain"}, "data": {"CUSTOM_CERTS": PEM}}
    encoded = base64.b64encode(wanted[chart.PROXY].encode()).decode()
    hidden = {"kind": "Secret", "metadata": {"name": "hidden"}, "data": {"url": encoded}}
    assert lost(wanted, container, plain, hidden) == []
    assert len(lost(wanted, container)) == 2
