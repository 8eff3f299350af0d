import base64

import pytest

from tests.lab.charts.workshop import workshop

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
