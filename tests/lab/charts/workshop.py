"""Runs a chart role's code on the lab without starting Ansible, which saves each test seconds."""

import json
import subprocess
import uuid
from contextlib import contextmanager

from plugins.module_utils._charts.helm.program import KubernetesCore
from plugins.module_utils._charts.run import Mode, chart_store, run_charts
from plugins.module_utils._charts.settings import read_settings
from plugins.module_utils._common.errors import Problems
from plugins.module_utils._common.variables import Variables
from tests.lab import binaries
from tests.lab.processes import wait_for

CORE = KubernetesCore.at(binaries.CACHE / "collections/ansible_collections/kubernetes/core")
_CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"


@contextmanager
def workshop(cluster, client, environment, read):
    """`read` makes the job from the variables. Afterwards, whatever the charts made is removed."""
    try:
        yield Workshop(cluster, client, environment, read)
    finally:
        _remove_releases(cluster.api)


class Workshop:
    """`vars` hold for every run, and `namespace` is one that no other test has used."""

    def __init__(self, cluster, client, environment, read):
        self.cluster, self.api, self.environment = cluster, cluster.api, environment
        self.client = client
        self.namespace = f"test-{uuid.uuid4().hex[:8]}"
        self.vars = {"metalpool_wait_timeout": 120}
        self._read = read

    def run(self, check=False, **given):
        """Returns the task's result."""
        variables = Variables(self.vars | given, Problems())
        settings = read_settings(variables)
        job = self._read(variables, settings)
        variables.problems.raise_if_any()
        with chart_store(self.client, settings, CORE, self.environment) as charts:
            return run_charts(job, self.client, settings, charts, Mode(check, diff=True)).as_result()

    def converge(self, **given):
        result = self.run(**given)
        assert not result.get("failed"), result["msg"]
        return result

    def helm(self, *arguments):
        command = ["helm", f"--namespace={self.namespace}", *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def values(self, release):
        return json.loads(self.helm("get", "values", release, "--output=json"))

    def revisions(self):
        """The status of every revision of every release, by the name of its Secret."""
        secrets = self.api.list("secrets", labelSelector="owner=helm")
        return {each["metadata"]["name"].split(".", 4)[4]: each["metadata"]["labels"]["status"] for each in secrets}

    def nodes_of(self, app):
        pods = self.api.list("pods", labelSelector=f"app={app}")
        return {pod["spec"].get("nodeName") for pod in pods if "deletionTimestamp" not in pod["metadata"]}


def _remove_releases(api):
    """Namespaces stay, empty, since deleting one takes seconds."""
    made = ("deployments", "daemonsets", "statefulsets", "replicasets", "jobs", "pods", "secrets")

    def emptied():
        used = {(kind, each["metadata"]["namespace"]) for kind in made for each in api.list(kind)}
        for kind, namespace in sorted(used, key=lambda each: made.index(each[0])):
            api.delete(kind, namespace=namespace)
        return not used

    wait_for(emptied, "the workloads to go")
    api.delete("csidrivers")
    api.delete("storageclasses")
    for crd in api.request("GET", _CRDS).json()["items"]:  # Deleted as a collection, they would leave their objects.
        api.request("DELETE", f"{_CRDS}/{crd['metadata']['name']}")
    wait_for(lambda: not api.request("GET", _CRDS).json()["items"], "the CRDs to go")
