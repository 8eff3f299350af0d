import base64
import json
from functools import partial

import pytest

from tests.lab.charts.workshop import workshop
from tests.lab.processes import wait_for

SITE = {"apiVersion": "web.example.com/v1", "kind": "Site", "metadata": {"name": "shop"}, "spec": {"title": "Shop"}}


def secret(**data):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}, "stringData": data}


@pytest.fixture
def bare(cluster, client, environment):
    def read(variables, settings):
        if variables.raw("gone"):
            return lambda run: run.delete(variables.raw("gone"), lab.namespace)
        return lambda run: run.deploy([], variables.raw("manifests"), lab.namespace)

    with workshop(cluster, client, environment, read) as lab:
        yield lab


def test_manifests_are_applied_once_and_lose_what_was_dropped(bare):
    both = [secret(user="first-user", pin="first-pin")]
    forecast = bare.converge(check=True, manifests=both)
    assert forecast["lines"] == [f"create Namespace {bare.namespace}", "create Secret login"]
    assert bare.api.list("secrets", bare.namespace) == []

    assert bare.converge(manifests=both)["lines"] == forecast["lines"]
    assert not bare.converge(manifests=both)["changed"]

    (diff,) = bare.converge(manifests=[secret(user="second-user")])["diff"]
    assert "user: (hidden) (changed)" in diff["after"]
    assert bare.api.get("secrets", "login", bare.namespace)["data"] == {
        "user": base64.b64encode(b"second-user").decode()
    }

    assert bare.converge(gone=both)["changed"]
    assert bare.api.list("secrets", bare.namespace) == []


def test_a_misspelt_field_stops_all_and_an_unknown_kind_is_named(bare):
    bare.converge(manifests=[secret(user="first")])
    misspelt = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "site"}, "dta": {}}
    result = bare.run(manifests=[secret(user="second"), misspelt])
    assert ".dta" in result["msg"]
    assert not result["changed"]

    assert "still knows no Site (web.example.com/v1)" in bare.run(manifests=[SITE], metalpool_wait_timeout=0)["msg"]


def test_kubectls_copy_of_a_secret_stays_out_of_the_diff(bare):
    bare.api.create("namespaces", {"metadata": {"name": bare.namespace}})
    by_hand = secret(user="former-user")
    copy = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(by_hand)}
    bare.api.create("secrets", by_hand | {"metadata": {"name": "login", "annotations": copy}}, bare.namespace)
    result = bare.converge(manifests=[secret(user="second-user")])
    assert result["diff"]
    assert "former-user" not in str(result)
    assert base64.b64encode(b"former-user").decode() not in str(result)


def test_check_mode_needs_only_to_read(bare, connect_to):
    bare.converge(manifests=[secret(user="first")])
    named = {"metadata": {"name": bare.namespace}}
    rules = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]
    binding = {
        "roleRef": {"kind": "ClusterRole", "name": bare.namespace},
        "subjects": [{"kind": "User", "name": "guest"}],
    }
    bare.api.create("clusterroles", named | {"rules": rules})
    bare.api.create("clusterrolebindings", named | binding)
    review = {"spec": {"user": "guest", "resourceAttributes": {"verb": "list", "resource": "nodes"}}}
    ask = partial(bare.api.request, "POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", json=review)
    try:
        wait_for(lambda: ask().json()["status"]["allowed"], "the role to take effect")
        bare.client = connect_to(bare.cluster, "guest")
        assert not bare.converge(check=True, manifests=[secret(user="first")])["changed"]
        assert bare.converge(check=True, manifests=[secret(user="second")])["changed"]
        assert 'cannot patch resource "secrets"' in bare.run(manifests=[secret(user="second")])["msg"]
    finally:
        bare.api.delete("clusterrolebindings", bare.namespace)
