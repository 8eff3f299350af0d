import base64

import pytest

from plugins.module_utils._charts import changes
from plugins.module_utils._charts.installed import Installed, Record
from plugins.module_utils._charts.readiness import shortfall
from plugins.module_utils._common.hiding import Secrets


def secret(text):
    return {"kind": "Secret", "metadata": {"name": "login"}, "data": {"name": base64.b64encode(text.encode()).decode()}}


def config(**data):
    return {"kind": "ConfigMap", "metadata": {"name": "web"}, "data": data}


def shown(before, after, *values):
    before, after = changes.indexed(before, "web"), changes.indexed(after, "web")
    return str(changes.diffs(before, after, Secrets([*values, *before.values(), *after.values()])))


@pytest.mark.parametrize(
    ("manifests", "values"),
    [
        ([config(line="db -p swordfish")], {"db": {"adminPassword": "swordfish"}}),
        ([config(line="db -p swordfish")], {"credentials": {"bob": "swordfish"}}),
        ([config(line="db -p swordfish")], {"env": [{"name": "API_TOKEN", "value": "swordfish"}]}),
        ([config(line="db -p swordfish"), secret("swordfish")], {}),
        ([config(url="postgres://bob:swordfish@db.example.com/x")], {}),
        ([config(line="db --db-password swordfish --verbose")], {}),
        ([config(conf="user: bob\ns3.secret-key: swordfish\n")], {}),
        ([config(pem="-----BEGIN EC PRIVATE KEY-----\nswordfish\n-----END EC PRIVATE KEY-----")], {}),
    ],
)
def test_a_secret_is_hidden_wherever_the_chart_puts_it(manifests, values):
    text = shown([], manifests, values)
    assert "(hidden)" in text
    assert "swordfish" not in text
    assert base64.b64encode(b"swordfish").decode() not in text


@pytest.mark.parametrize(
    ("value", "held"),
    [
        ("open sesame", "dsn=db?motto=open%20sesame"),
        ('open "sesame', '{"motto": "open \\"sesame"}'),
        ("b3BlbiBzZXNhbWU=", "open sesame"),
        ("open sesame", "dsn=db?motto=open+sesame"),
        ("sésame & <co>", '{"motto":"sésame \\u0026 \\u003cco\\u003e"}'),
        ("it's: open", "motto: 'it''s: open'"),
        ("open sesame", "motto: open\n  sesame"),
        ("open\nsesame", "motto: |\n  open\n  sesame"),
        ("x9z", "pin = x9z;"),
        (4711, "pin = 4711;"),
    ],
)
def test_a_value_is_hidden_however_a_secret_holds_it(value, held):
    secrets = Secrets([secret(held)], [{"motto": value, "colour": "green", "size": 47}])
    hidden = secrets.hide({"whole": value, "part": f"--motto={value} --colour=green --size=47"})
    assert hidden == {"whole": "(hidden)", "part": "--motto=(hidden) --colour=green --size=47"}


def test_the_name_of_a_secret_is_no_secret():
    text = shown(
        [], [config(secretName="web-tls", key="gpu")], {"existingSecret": "web-tls", "auth": {"enabled": True}}
    )
    assert "secretName: web-tls" in text
    assert "(hidden)" not in text


def test_a_hidden_change_is_still_seen():
    assert "name: (hidden) (changed)" in shown([secret("old")], [secret("new")])


def test_values_that_we_did_not_record_are_someone_elses():
    values = {"labels": {"team": "data", "by": "us"}, "nodeSelector": {"nodepool": "data"}}
    record = Record.from_text(Record("digest", (("labels", "by"), ("nodeSelector", "nodepool"))).to_text())
    assert Installed("web", "web", values=values, record=record).foreign_values == {"labels": {"team": "data"}}
    assert Installed("web", "web", values=values, record=Record.from_text("[")).foreign_values == values


def workload(kind, spec=None, generation=1, pod=None, **status):
    return {
        "apiVersion": "apps/v1",
        "kind": kind,
        "metadata": {"name": "web", "generation": generation},
        "spec": {"template": {"spec": pod or {}}, **(spec or {})},
        "status": {"observedGeneration": 1, **status},
    }


def test_what_an_admission_webhook_adds_is_no_drift():
    stored = workload("Deployment", pod={"nodeSelector": {"a": "b"}})
    live = workload("Deployment", {"replicas": 9}, pod={"nodeSelector": {"a": "b", "c": "d"}, "tolerations": [{}]})
    assert changes.damage(stored, live) is None
    assert changes.damage(live, stored) == "the placement of Deployment web was edited"
    assert changes.damage(workload("Job"), None) is None


ONE = {"replicas": 1, "updatedReplicas": 1, "availableReplicas": 1}
TWO_OF_THREE = {"desiredNumberScheduled": 3, "updatedNumberScheduled": 3, "numberAvailable": 2}


@pytest.mark.parametrize(
    ("live", "down", "expected"),
    [
        (workload("Deployment", **ONE), 0, None),
        (workload("Deployment", {"replicas": 0}), 0, None),
        (workload("Deployment", generation=2, **ONE), 0, "its controller has not seen it yet"),
        (workload("Deployment", **ONE | {"replicas": 2}), 0, "old pods are still running"),
        (workload("StatefulSet", **ONE | {"updatedReplicas": 0}), 0, "0 of 1 pods are up to date"),
        (workload("StatefulSet", {"updateStrategy": {"type": "OnDelete"}}, **ONE | {"updatedReplicas": 0}), 0, None),
        (workload("DaemonSet", **TWO_OF_THREE), 0, "2 of 3 pods are ready"),
        (workload("DaemonSet", **TWO_OF_THREE), 1, None),
    ],
)
def test_readiness(live, down, expected):
    assert shortfall(live, down) == expected


def test_format_1_of_the_record_opens_whole_and_a_newer_one_claims_no_value():
    stored = '{"version":1,"digest":"9f2c","paths":[["nodeSelector","nodepool"]]}'
    assert Record.from_text(stored) == Record("9f2c", (("nodeSelector", "nodepool"),))
    assert Record.from_text(stored).to_text() == stored
    assert Record.from_text(stored.replace(":1,", ":2,")) == Record()
