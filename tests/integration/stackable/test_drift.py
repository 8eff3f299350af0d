from tests.integration.stackable.test_stackable import PRODUCTS

OPERATOR = "nifi-operator-deployment"
HOOKS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"


def test_a_stopped_operator_is_put_back_though_its_webhook_is_down_with_it(lab):
    lab.vars |= {"stackable_operators": "nifi", "stackable_products": PRODUCTS, "metalpool_wait": False}
    lab.converge()
    lab.api.patch("deployments", OPERATOR, {"spec": {"replicas": 0}}, lab.namespace)
    assert f"Drift leaves no pods of Deployment {OPERATOR}" in lab.run()["msg"]

    rule = {"apiGroups": ["nifi.stackable.tech"], "apiVersions": ["*"], "resources": ["*"], "operations": ["*"]}
    hook = {"name": "nifi.example.com", "rules": [rule], "sideEffects": "None", "admissionReviewVersions": ["v1"]}
    hook["clientConfig"] = {"service": {"name": "down", "namespace": lab.namespace}}
    lab.api.request("POST", HOOKS, json={"metadata": {"name": "nifi"}, "webhooks": [hook]})
    try:
        assert lab.converge(check=True, metalpool_repair_drift=True)["changed"]
    finally:
        lab.api.request("DELETE", f"{HOOKS}/nifi")
    lab.converge(metalpool_repair_drift=True)
    assert lab.api.get("deployments", OPERATOR, lab.namespace)["spec"]["replicas"] == 1
