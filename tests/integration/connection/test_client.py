import base64
import json
import tempfile

import pytest

from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._kube import client as client_module
from plugins.module_utils._kube.client import connect
from plugins.module_utils._kube.nodes import list_nodes
from tests.lab.processes import free_ports

pytestmark = pytest.mark.usefixtures("connect_to")


def nodes(options, environ):
    with connect(options, environ) as client:
        return list(list_nodes(client))


def test_every_way_to_name_the_cluster(cluster, tmp_path):
    cluster.add_node("a")
    plane = cluster.plane
    direct = {"K8S_AUTH_HOST": plane.url + "/", "K8S_AUTH_API_KEY": plane.tokens["admin"] + "\n"}
    assert nodes({}, {"KUBECONFIG": f"{tmp_path / 'missing'}:{plane.kubeconfig()}"}) == ["a"]
    assert nodes({}, {"K8S_AUTH_KUBECONFIG": str(plane.kubeconfig()), "K8S_AUTH_CONTEXT": "lab"}) == ["a"]
    assert nodes({}, direct | {"K8S_AUTH_SSL_CA_CERT": str(plane.ca_path), "K8S_AUTH_VERIFY_SSL": "True"}) == ["a"]
    assert nodes({}, direct | {"K8S_AUTH_VERIFY_SSL": "False"}) == ["a"]
    assert nodes({"kubeconfig": str(plane.kubeconfig("guest")), "api_key": plane.tokens["admin"]}, {}) == ["a"]
    with pytest.raises(MetalpoolError, match="CERTIFICATE_VERIFY_FAILED"):
        nodes({}, direct)
    with pytest.raises(MetalpoolError, match=r'403 .* User "nobody" cannot list resource "nodes"'):
        nodes({"kubeconfig": str(plane.kubeconfig()), "impersonate_user": "nobody"}, {})


def test_an_inline_kubeconfig_leaves_no_file_behind(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    kubeconfig = json.loads(cluster.plane.kubeconfig().read_text())
    authority = base64.b64encode(cluster.plane.ca_path.read_bytes()).decode()
    kubeconfig["clusters"][0]["cluster"] = {"server": cluster.plane.url, "certificate-authority-data": authority}
    for _ in range(2):
        assert nodes({"kubeconfig": kubeconfig}, {}) == []
    assert list(tmp_path.iterdir()) == []


def test_what_is_wrong_with_the_connection_is_named_without_its_secrets(cluster, tmp_path):
    broken = tmp_path / "broken"
    broken.write_text("users: [{user: {token: hush-hush")
    for options, expected in [
        ({"kubeconfig": str(tmp_path / "missing")}, "Cannot use the kubeconfig"),
        ({"kubeconfig": str(broken)}, "is malformed"),
        ({"kubeconfig": str(cluster.plane.kubeconfig()), "context": "other"}, "has no context other"),
        ({"kubeconfig": str(cluster.plane.kubeconfig()), "api_key": "hush-hush"}, "401"),
        ({"host": f"https://127.0.0.1:{free_ports(1)[0]}", "api_key": "hush-hush"}, "Cannot reach the API server"),
    ]:
        with pytest.raises(MetalpoolError, match=expected) as caught:
            nodes(options, {})
        assert "hush-hush" not in str(caught.value)


def test_lists_are_read_page_by_page(cluster, client, monkeypatch):
    monkeypatch.setattr(client_module, "PAGE_SIZE", 2)
    for name in "abcde":
        cluster.add_node(name)
    assert list(list_nodes(client)) == list("abcde")
