"""Charts that are written as the popular ones are."""

import base64
import gzip
import json

import pytest

from tests.lab.processes import wait_for


@pytest.fixture
def store(lab):
    lab.vars["chart_name"] = "store"
    return lab


def pod_spec(lab):
    return lab.api.get("deployments", "store", lab.namespace)["spec"]["template"]["spec"]


@pytest.mark.usefixtures("either_helm")
def test_the_checked_render_is_the_installed_one(store):
    """The chart looks up its password, has a stray Job for old clusters, and uses its own CRD."""
    assert store.converge(check=True)["changed"]
    assert store.converge()["lines"][-1] == "Deployment store runs on services1"
    password = store.api.get("secrets", "store", store.namespace)["data"]["password"]

    again = store.converge()
    assert (again["changed"], again["warnings"], again["releases"]["store"]["drift"]) == (False, [], [])

    upgrade = store.converge(chart_pools="gpu, spare")
    assert [diff["after_header"] for diff in upgrade["diff"]] == ["Deployment store"]
    assert store.api.get("secrets", "store", store.namespace)["data"]["password"] == password
    assert store.nodes_of("store") == {"gpu1"}
    assert pod_spec(store)["affinity"].keys() == {"podAntiAffinity", "nodeAffinity"}


def test_what_a_chart_adds_once_its_crds_are_there_is_checked_too(store):
    result = store.run(chart_values={"tidyShelves": True})
    assert "Only its CRDs were applied" in result["msg"]
    assert "Job store-tidy could run outside" in result["msg"]
    assert store.revisions() == {}


def test_a_kind_that_nothing_defines_is_refused_beforehand(store):
    store.vars["chart_values"] = {"monitor": True}
    said = "does not serve Monitor store (monitoring.example.com/v1)"
    assert said in store.converge(check=True)["warnings"][0]
    assert (said in store.run()["msg"], store.revisions()) == (True, {})


def test_the_users_own_text_is_kept_and_a_subchart_is_placed(store):
    server = {
        "nodeSelector": "kubernetes.io/hostname: gpu1",
        "tolerations": "- key: {{ .Release.Name }}\n  operator: Exists",
    }
    store.converge(chart_pools="gpu", chart_values={"server": server, "sessions": {"enabled": True}})
    spec = pod_spec(store)
    assert spec["nodeSelector"] == {"kubernetes.io/hostname": "gpu1", "nodepool": "gpu"}
    assert [each["key"] for each in spec["tolerations"]] == ["store", "gpu"]
    assert store.nodes_of("sessions") == {"gpu1"}
    assert [each["key"] for each in store.values("store")["sessions"]["tolerations"]] == ["own", "gpu"]


def test_the_users_text_becomes_a_structure_for_a_chart_that_takes_one(lab):
    lab.converge(chart_values={"nodeSelector": "kubernetes.io/hostname: services1"}, metalpool_wait=False)
    assert lab.values("web")["nodeSelector"] == {"kubernetes.io/hostname": "services1", "nodepool": "services"}


def test_an_empty_placement_adds_nothing_and_only_checks(store):
    store.vars["chart_placement"] = []
    assert "chart_placement is [], so nothing was added" in store.run()["msg"]
    values = {"server": {"nodeSelector": "nodepool: services"}}
    store.converge(chart_values=values)
    assert store.values("store") == values


def test_a_release_without_any_values_is_mended_too(lab):
    lab.vars |= {"chart_placement": "[]", "chart_unplaced": "*", "metalpool_wait": False}
    lab.converge()
    lab.api.delete("deployments", "web", lab.namespace)
    assert "Deployment web is missing" in lab.converge()["lines"][0]
    assert not lab.converge()["changed"]


@pytest.mark.usefixtures("either_helm")
def test_a_stored_kind_that_the_cluster_has_dropped_stops_only_a_change(lab):
    lab.vars["metalpool_wait"] = False
    lab.converge()
    name = "sh.helm.release.v1.web.v1"
    stored = lab.api.get("secrets", name, lab.namespace)["data"]["release"]
    release = json.loads(gzip.decompress(base64.b64decode(base64.b64decode(stored))))
    release["manifest"] += "---\napiVersion: policy/v1beta1\nkind: PodSecurityPolicy\nmetadata:\n  name: web\n"
    stored = base64.b64encode(base64.b64encode(gzip.compress(json.dumps(release).encode()))).decode()
    lab.api.patch("secrets", name, {"data": {"release": stored}}, lab.namespace)

    said = ("PodSecurityPolicy web (policy/v1beta1)", f"helm mapkubeapis --namespace {lab.namespace} web")
    unchanged = lab.converge()
    assert not unchanged["changed"]
    assert all(words in unchanged["warnings"][0] for words in said)
    lab.api.patch("secrets", name, {"metadata": {"annotations": None}}, lab.namespace)  # As if installed by hand.
    assert not lab.converge()["changed"]
    for change in (
        {"chart_values": {"replicas": 1}},
        {"chart_values": {"replicas": 1}, "check": True},
        {"chart_state": "absent"},
    ):
        refusal = lab.run(**change)["msg"]
        assert all(words in refusal for words in ("Nothing was changed", *said)), refusal
    assert lab.revisions() == {"web.v1": "deployed"}
    with pytest.raises(AssertionError, match="PodSecurityPolicy"):  # Helm agrees.
        lab.helm("upgrade", "web", f"{lab.vars['chart_source']}/web")


def test_a_value_that_ends_up_in_a_secret_is_hidden_whatever_it_is_called(store):
    store.vars["metalpool_wait"] = False
    shown = str([store.converge(chart_values={"motto": motto}) for motto in ("open sesame", 4711)])
    assert "--greeting=(hidden) (changed)" in shown
    assert "sesame" not in shown
    assert "=4711" not in shown
    wait_for(lambda: pod_spec(store)["containers"][0]["args"] == ["--greeting=4711"], "the value to arrive")
