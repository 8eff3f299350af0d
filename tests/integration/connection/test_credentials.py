"""Credentials that change during a run, and those that kubectl cannot be shown here."""

import json
import shutil
import sys

import pytest

from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._kube import connection, exec_plugin
from plugins.module_utils._kube.client import connect
from plugins.module_utils._kube.kubeconfig import as_kubeconfig
from tests.integration.connection.cases import BETA
from tests.integration.connection.servers import TOKENS

REVIEW = {"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}


def whoami(client):
    answer = client.request("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", REVIEW)
    return answer["status"]["userInfo"]["username"]


@pytest.fixture
def as_user(servers):
    cluster = {"server": servers["staging"].url, "certificate-authority": str(servers["staging"].ca_path)}
    return lambda user: connect({"kubeconfig": as_kubeconfig(cluster, user)}, {})


@pytest.fixture
def plugin(tmp_path):
    """Prints the next of the given answers at each call, and fails when none is left."""

    def plugin(*statuses):
        answers = [json.dumps({"apiVersion": BETA, "kind": "ExecCredential", "status": each}) for each in statuses]
        (tmp_path / "answers").write_text("\n".join(answers))
        code = (
            f"import pathlib; file = pathlib.Path({str(tmp_path / 'answers')!r}); "
            "first, _, rest = file.read_text().partition('\\n'); file.write_text(rest); "
            "print(first) if first else exit('log in again')"
        )
        return {"exec": {"apiVersion": BETA, "command": sys.executable, "args": ["-c", code]}}

    return plugin


def test_a_plugin_runs_once_for_as_long_as_its_token_lasts(as_user, plugin):
    with as_user(plugin({"token": TOKENS["ann"], "expirationTimestamp": "2100-01-01T00:00:00Z"})) as client:
        assert [whoami(client) for _ in range(3)] == ["ann"] * 3
        assert client.kubeconfig()["users"][0]["user"] == {"token": TOKENS["ann"]}


def test_a_refused_token_is_fetched_anew(as_user, plugin):
    with as_user(plugin({"token": "revoked"}, {"token": TOKENS["ann"]})) as client:
        assert whoami(client) == "ann"


def test_an_expired_token_is_renewed_and_a_plugin_that_then_fails_stops_the_run(as_user, plugin, monkeypatch):
    expired = {"expirationTimestamp": "2000-01-01T00:00:00Z"}
    monkeypatch.setattr("plugins.module_utils._kube.credentials._SHORTEST_LIFE", 0)
    with as_user(plugin({"token": TOKENS["ann"], **expired}, {"token": TOKENS["bob"], **expired})) as client:
        assert [whoami(client), whoami(client)] == ["ann", "bob"]
        monkeypatch.setattr(exec_plugin, "TIMEOUT", None)  # With one, subprocess sleeps too.
        monkeypatch.setattr("time.sleep", lambda seconds: pytest.fail("it was tried again"))
        with pytest.raises(MetalpoolError, match="log in again"):
            whoami(client)


def test_a_plugin_that_waits_for_a_browser_is_stopped(as_user, monkeypatch):
    monkeypatch.setattr(exec_plugin, "TIMEOUT", 1)
    waiting = {"apiVersion": BETA, "command": "/bin/sh", "args": ["-c", "echo Open your browser >&2; exec sleep 60"]}
    with as_user({"exec": waiting}) as client, pytest.raises(MetalpoolError, match="after 1 s:\n  Open your browser"):
        whoami(client)


def test_a_pods_service_account_comes_after_the_kubeconfig_and_its_token_is_read_again(servers, tmp_path, monkeypatch):
    """In client-go's order. Its path is fixed in kubectl, which therefore cannot judge this."""
    monkeypatch.setattr(connection, "SERVICE_ACCOUNT", tmp_path)
    shutil.copy(servers["prod"].ca_path, tmp_path / "ca.crt")
    (tmp_path / "token").write_text("expired")
    port = servers["prod"].url.rpartition(":")[2]
    pod = {"HOME": str(tmp_path), "KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": port}
    with connect({}, pod) as client:
        assert client.kubeconfig()["users"][0]["user"] == {"token": "expired"}
        (tmp_path / "token").write_text(TOKENS["bob"])
        assert (client.host, whoami(client), client.connection.warnings) == (servers["prod"].url, "bob", ())
    with connect({}, pod | {"KUBECONFIG": str(servers["staging"].kubeconfig("ann"))}) as client:
        assert (client.host, whoami(client)) == (servers["staging"].url, "ann")
        assert "over the service account" in client.connection.warnings[0]
