import base64

import pytest

from plugins.module_utils._charts.any_chart import read_release
from plugins.module_utils._charts.helm.program import KubernetesCore, check_pair
from plugins.module_utils._charts.settings import read_settings
from plugins.module_utils._common.errors import MetalpoolError, Problems
from plugins.module_utils._common.variables import Variables
from plugins.module_utils._kube.client import connect

GIVEN = {"metalpool_pools": [{"name": "data"}], "chart_name": "web", "chart_source": "charts", "chart_pools": "data"}


def read(**given):
    variables = Variables(GIVEN | given, Problems())
    release = read_release(variables, read_settings(variables))
    variables.problems.raise_if_any()
    return release


def test_survey_text_means_the_same_as_yaml():
    typed = read(
        chart_pools=["data"], chart_values={"a": {1: True}}, chart_placement=[".", "a.b"], chart_plain_http=True
    )
    text = read(chart_values='{"a": {"1": true}}', chart_placement=". a.b", chart_plain_http="yes", chart_version="")
    assert typed == text
    assert [slot.path for slot in text.slots] == [(), ("a", "b")]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"chart_pools": "dta"}, "did you mean data"),
        ({"chart_version": 1.1}, "put it in quotes"),
        ({"chart_name": "bitnami/web"}, "give the name alone"),
        ({"chart_release": "Web"}, "not a valid name"),
        ({"chart_source": "https://bob:swordfish@charts.example.com"}, "move it to the username"),
        ({"chart_source": "s3://charts"}, "expected oci://"),
        ({"chart_password": "swordfish"}, "needs both"),
        ({"chart_values": "password: [swordfish"}, "neither YAML nor JSON"),
        ({"chart_placement": [{"path": "agent"}]}, "needs path, pools and workloads"),
    ],
)
def test_a_mistake_is_named_without_its_secret(given, message):
    with pytest.raises(MetalpoolError, match=message) as refusal:
        read(**given)
    assert "swordfish" not in str(refusal.value)


@pytest.mark.parametrize(
    ("helm", "core", "message"),
    [
        ("4.2.0", "6.3.0", "kubernetes.core 6.3.0 cannot work with Helm 4.2.0"),
        ("3.8.2", "6.6.0", "Helm 3.8.2 cannot be used"),
        ("5.0.0", "6.6.0", "Helm 5.0.0 cannot be used"),
    ],
)
def test_a_pair_that_cannot_work_is_named(helm, core, message):
    with pytest.raises(MetalpoolError, match=message):
        check_pair(helm, core)


def test_a_missing_kubernetes_core_says_how_to_get_it():
    with pytest.raises(MetalpoolError, match="ansible-galaxy collection install"):
        KubernetesCore.at(None)


def test_helm_gets_the_context_identity_and_proxy_that_we_use():
    key = base64.b64encode(b"key").decode()
    kubeconfig = {
        "current-context": "test",
        "contexts": [{"name": name, "context": {"cluster": name, "user": "me"}} for name in ("test", "prod")],
        "clusters": [{"name": name, "cluster": {"server": f"https://{name}.example.com"}} for name in ("test", "prod")],
        "users": [{"name": "me", "user": {"client-certificate-data": key, "client-key-data": key}}],
    }
    options = {"kubeconfig": kubeconfig, "context": "prod", "impersonate_user": "bob", "validate_certs": False}
    with connect(options | {"proxy": "http://127.0.0.1:3128"}, {}) as client:
        made = client.kubeconfig()
    assert made["clusters"][0]["cluster"] == {
        "server": "https://prod.example.com",
        "insecure-skip-tls-verify": True,
        "proxy-url": "http://127.0.0.1:3128",
    }
    assert made["users"][0]["user"] == {"client-certificate-data": key, "client-key-data": key, "as": "bob"}
