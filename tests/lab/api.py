"""The lab's own Kubernetes client. It shares no code with the collection, so tests see the cluster independently."""

import json

import requests

_GROUPS = {
    "apps/v1": ("daemonsets", "deployments", "replicasets", "statefulsets"),
    "batch/v1": ("jobs",),
    "coordination.k8s.io/v1": ("leases",),
    "flowcontrol.apiserver.k8s.io/v1": ("flowschemas", "prioritylevelconfigurations"),
    "policy/v1": ("poddisruptionbudgets",),
    "rbac.authorization.k8s.io/v1": ("clusterroles", "clusterrolebindings", "roles", "rolebindings"),
    "storage.k8s.io/v1": ("csinodes", "csidrivers", "storageclasses"),
}


class ApiError(Exception):
    def __init__(self, response):
        super().__init__(f"{response.request.method} {response.url}: {response.status_code} {response.text}")
        self.status = response.status_code


class Api:
    """Resources are named by their plural, as in `api.get("pods", "web", namespace="default")`."""

    def __init__(self, url, ca_path, token):
        self.url = url
        self._session = requests.Session()
        self._session.trust_env = False
        self._session.verify = str(ca_path)
        self._session.headers["Authorization"] = f"Bearer {token}"

    def close(self):
        self._session.close()

    def request(self, method, path, **options):
        response = self._session.request(method, self.url + path, timeout=60, **options)
        if not response.ok:
            raise ApiError(response)
        return response

    def get(self, resource, name, namespace=None):
        return self.request("GET", _path(resource, name, namespace)).json()

    def list(self, resource, namespace=None, **query):
        return self.request("GET", _path(resource, None, namespace), params=query).json()["items"]

    def create(self, resource, body, namespace=None):
        return self.request("POST", _path(resource, None, namespace), json=body).json()

    def patch(self, resource, name, body, namespace=None):
        """A Node's status is patched as a kubelet does it, which keeps the conditions of others."""
        kind = "strategic-merge" if resource == "nodes" and name.endswith("/status") else "merge"
        headers = {"Content-Type": f"application/{kind}-patch+json"}
        return self.request("PATCH", _path(resource, name, namespace), json=body, headers=headers).json()

    def delete(self, resource, name=None, namespace=None):
        """Deletes at once; without a name, the whole collection."""
        options = {"gracePeriodSeconds": 0, "propagationPolicy": "Background"}
        self.request("DELETE", _path(resource, name, namespace), json=options)

    def watch(self, resource):
        """Yields every existing object, then each new version."""
        # Starting from "the latest" instead can wait for ever on a progress report that this etcd never sends.
        query = {"watch": 1, "resourceVersion": 0}
        with self.request("GET", _path(resource, None, None), params=query, stream=True) as response:
            for line in response.iter_lines(chunk_size=None):
                event = json.loads(line)
                if event["type"] in ("ADDED", "MODIFIED"):
                    yield event["object"]


def _path(resource, name, namespace):
    root = next((f"/apis/{group}" for group, resources in _GROUPS.items() if resource in resources), "/api/v1")
    return "/".join(part for part in (root, namespace and f"namespaces/{namespace}", resource, name) if part)
