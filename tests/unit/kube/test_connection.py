"""What cannot be set beside kubectl on loopback."""

import pytest

from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._kube.connection import resolve_connection
from plugins.module_utils._kube.kubeconfig import as_kubeconfig

PROXY = "http://proxy.example.com:3128"


@pytest.mark.parametrize(
    ("server", "no_proxy", "is_direct"),
    [
        ("k8s.example.com", "", False),
        ("k8s.example.com", "*", True),
        ("k8s.example.com", "other.example.com, EXAMPLE.com", True),
        ("k8s.example.com", "8s.example.com", False),
        ("k8s.example.com", ".k8s.example.com", False),
        ("k8s.example.com", "*.example.com", True),
        ("k8s.example.com", "k8s.example.com:443", True),
        ("k8s.example.com:6443", "k8s.example.com:443", False),
        ("192.0.2.7:6443", "192.0.2.0/24", True),
        ("192.0.2.7:6443", "2.7,::1", False),
        ("[2001:db8::1]:6443", "[2001:db8::1]:6443", True),
        ("[2001:db8::1]:6443", "2001:db8::/32", True),
        ("localhost:6443", "", True),
    ],
)
def test_no_proxy_is_read_as_go_reads_it(server, no_proxy, is_direct):
    environ = {"HTTPS_PROXY": PROXY, "HTTP_PROXY": "http://other.example.com", "no_proxy": no_proxy}
    connection = resolve_connection({"host": f"https://{server}", "api_key": "x"}, environ)
    assert connection.cluster.get("proxy-url") == (None if is_direct else PROXY)


def test_no_credential_is_sent_in_the_clear():
    connection = resolve_connection({"host": "http://127.0.0.1:8001", "api_key": "x", "impersonate_user": "bob"}, {})
    assert (connection.user, connection.summary["user"]) == ({"as": "bob"}, "nobody acting as bob")
    assert "sends no credentials" in connection.warnings[0]


def test_a_tilde_counts_where_kubectl_would_find_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "a").write_text(str(as_kubeconfig({"server": "https://k8s.example.com"}, {"token": "x"})))
    for options, environ in (({"kubeconfig": "~/a"}, {}), ({}, {"KUBECONFIG": "~/a"})):
        assert resolve_connection(options, environ).server == "https://k8s.example.com"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({}, "is missing or has no current context"),
        ({"kubeconfig": '{"users": [{"user": {"token": "s3cret"}}]}'}, "neither a path nor a mapping"),
        ({"host": "https://me:s3cret@k8s.example.com", "api_key": "x"}, "must not hold a login"),
        ({"host": "https://k8s.example.com", "api_key": "x", "proxy": "http://me:1/s3cret@p"}, "percent-encode"),
        ({"host": "https://k8s.example.com", "client_cert": __file__, "client_key": "s3cret\n"}, "cannot be read"),
        ({"kubeconfig": "users: [{user: {token: s3cret}}]"}, "is no path"),
        ({"kubeconfig": "s3cret" * 12}, "is no path"),
        ({"kubeconfig": "a:" + "s3cret" * 900}, "is no path"),
    ],
)
def test_a_refusal_quotes_no_secret(options, said, tmp_path):
    with pytest.raises(MetalpoolError, match=said) as caught:
        resolve_connection(options, {"HOME": str(tmp_path)})
    assert "s3cret" not in str(caught.value)


def test_an_empty_token_does_not_hide_the_environments():
    options = {"host": "https://k8s.example.com", "api_key": ""}
    assert resolve_connection(options, {"K8S_AUTH_API_KEY": "x"}).user == {"token": "x"}
