import json

import pytest

from plugins.module_utils._apps.node_sitter import chart
from plugins.module_utils._apps.node_sitter.takeover import set_by_hand
from plugins.module_utils._charts.installed import Installed, Record
from plugins.module_utils._charts.release import Rendered
from plugins.module_utils._charts.values import merged
from tests.unit.apps.node_sitter.test_settings import READS_ALL, read

# As the released role wrote it, which claims every setting, set or not.
RELEASED = (
    '{"version":1,"digest":"9f2c","paths":[["nodeDrainerEnabled"],["tolerationName"],["customCerts"],'
    '["customKubeletFlags"],["containerdProxy"],["containerdNoProxy"],["nodeSelector","nodepool"]]}'
)
PROXY = "http://proxy.example.com"


def daemon_set(**environment):
    container = {"env": [{"name": name, "value": value} for name, value in environment.items()]}
    return {"kind": "DaemonSet", "metadata": {"name": "a"}, "spec": {"template": {"spec": {"containers": [container]}}}}


def installed(values, record=None, status="deployed", **environment):
    manifest = json.dumps(daemon_set(**environment))
    return Installed("a", "b", status=status, values=values, manifest=manifest, record=Record.from_text(record))


def release_over(old, **given):
    sitter = read(**given)
    return sitter.keeping(set_by_hand(old, sitter.stated)).release


def values_over(old, **given):
    release = release_over(old, **given)
    return merged(release.inherited, release.own_values(READS_ALL))


def test_a_released_revision_stays_as_it_is_and_loses_what_the_inventory_drops():
    values = values_over(None, proxy=PROXY)
    old = installed(values, RELEASED, CONTAINERD_PROXY=PROXY, NODE_DRAINER_ENABLED="1")
    assert values_over(old, proxy=PROXY) == values
    assert values_over(old) == values | {"containerdProxy": ""}


@pytest.mark.parametrize(("given", "flags"), [(None, "--a"), ("", "--a"), ([], ""), (["--b"], "--b")])
def test_the_inventory_wins_but_an_unanswered_survey_does_not(given, flags):
    values = values_over(installed({"custom_kubelet_flags": "--a"}, CUSTOM_KUBELET_FLAGS="--a"), kubelet_flags=given)
    assert (values["customKubeletFlags"], "custom_kubelet_flags" in values) == (flags, False)


def test_of_two_spellings_the_one_in_effect_is_kept():
    old = installed({"customKubeletFlags": "--a", "custom_kubelet_flags": "--b"}, CUSTOM_KUBELET_FLAGS="--b")
    assert values_over(old)["customKubeletFlags"] == "--b"


def test_a_spelling_that_the_chart_ignores_stays_without_effect():
    old = installed({"containerd_proxy": PROXY})
    values = values_over(old)
    assert (values["containerd_proxy"], values["containerdProxy"]) == (PROXY, "")
    assert set_by_hand(old, frozenset()).ignored == {"containerd_proxy": chart.PROXY}


def test_exceptions_to_a_proxy_outlast_it():
    old = installed({"containerdNoProxy": ".example.com"})
    assert values_over(old)["containerdNoProxy"] == ".example.com"
    assert not list(release_over(old).inspect(Rendered((daemon_set(NODE_DRAINER_ENABLED="1"),))))


def test_a_chart_that_would_lose_a_kept_setting_is_refused():
    release = release_over(installed({"customCerts": "pem"}, CUSTOM_CERTS="pem"))
    [said] = release.inspect(Rendered((daemon_set(NODE_DRAINER_ENABLED="1"),)))
    assert "node_sitter_certificates did not arrive" in said


def test_nothing_comes_back_from_an_uninstalled_release():
    assert values_over(installed({"customCerts": "pem"}, status="uninstalled", CUSTOM_CERTS="pem")) == values_over(None)
