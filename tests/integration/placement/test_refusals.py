"""Evictions that a real API server refuses, for a webhook, for two budgets, or because it is down."""

import base64
import json
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._drain.eviction import EvictionError, evict
from plugins.module_utils._kube.workloads import load_workloads
from tests.lab.api import ApiError
from tests.lab.cluster import running_cluster
from tests.lab.processes import wait_for

WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
WORDS = "the database is switching over"


def running_pod(cluster, client):
    cluster.add_node("worker1")
    cluster.add_deployment("web")
    cluster.wait_running("web")
    return load_workloads(client).ordinary_pods("worker1")[0]


def failure(client, pod, timeout, progress=print):
    with pytest.raises(MetalpoolError) as caught:
        evict(client, [pod], timeout=timeout, check=lambda: None, progress=progress)
    return caught.value


def is_denied(cluster, pod):
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod.name}}
    try:
        cluster.api.request("POST", f"/api/v1/namespaces/default/pods/{pod.name}/eviction?dryRun=All", json=eviction)
    except ApiError as error:
        return WORDS in str(error)
    return False


@contextmanager
def denying_webhook(cluster, status):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            verdict = {"uid": review.pop("request")["uid"], "allowed": False, "status": status}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(review | {"response": verdict}).encode())

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(cluster.plane.directory / "server.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        authority = base64.b64encode(cluster.plane.ca_path.read_bytes()).decode()
        rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods/eviction"]}
        webhook = {
            "name": "guard.metalpool.test",
            "clientConfig": {"url": f"https://127.0.0.1:{server.server_port}/", "caBundle": authority},
            "rules": [rule],
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }
        cluster.api.request("POST", WEBHOOKS, json={"metadata": {"name": "guard"}, "webhooks": [webhook]})
        try:
            yield
        finally:
            cluster.api.request("DELETE", f"{WEBHOOKS}/guard")
            server.shutdown()


@pytest.mark.parametrize(("code", "waits"), [(429, True), (500, True), (None, False), (403, False), (404, False)])
def test_a_webhook_is_quoted_whatever_its_status(cluster, client, code, waits):
    pod = running_pod(cluster, client)
    with denying_webhook(cluster, {"code": code, "message": WORDS}):
        wait_for(lambda: is_denied(cluster, pod), "the webhook")
        error = failure(client, pod, timeout=0.5)

    assert f'"guard.metalpool.test" denied the request: {WORDS}' in str(error)
    assert (isinstance(error, EvictionError), list(error.left), "rbac/" in str(error)) == (waits, [pod], False)


def test_a_pod_under_two_budgets_is_not_waited_for(cluster, client):
    pod = running_pod(cluster, client)
    cluster.add_disruption_budget("web", minAvailable=0)
    cluster.add_disruption_budget("all", minAvailable=0, selector={})

    error = failure(client, pod, timeout=20)

    assert str(error).startswith(f"{pod} has more than one PodDisruptionBudget")


def test_an_api_server_that_dies_is_reported_as_an_outage(tmp_path, connect_to):
    with running_cluster(tmp_path) as cluster:
        client = connect_to(cluster)
        pod = running_pod(cluster, client)
        cluster.add_disruption_budget("web", minAvailable=1)
        (api_server,) = (each for each in psutil.Process().children() if f"--cert-dir={tmp_path}" in each.cmdline())

        error = failure(client, pod, timeout=2, progress=lambda said: "Budget" in said and api_server.kill())

    assert str(error).startswith("An outage of the API server stopped the evictions. Cannot reach the API server")
