import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

from plugins.module_utils._kube.client import connect
from plugins.module_utils._kube.rights import may
from tests.lab.bmc import BmcFarm
from tests.lab.cluster import running_cluster
from tests.lab.environment import lab_environment
from tests.lab.fleet import running_fleet
from tests.lab.processes import wait_for


@pytest.fixture(scope="session")
def _shared_cluster(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(_shared_cluster):
    """An empty cluster of the current Kubernetes release."""
    _shared_cluster.reset()
    return _shared_cluster


@pytest.fixture
def environment(cluster, tmp_path):
    return lab_environment(cluster.plane, tmp_path)


@pytest.fixture
def short_tmp():
    """For TMPDIR. The newest Ansible keeps a socket there, whose path may have only 107 bytes."""
    with tempfile.TemporaryDirectory() as directory:
        yield Path(directory)


@pytest.fixture
def fleet(cluster, tmp_path):
    with running_fleet(cluster, tmp_path) as fleet:
        yield fleet


@pytest.fixture
def connect_to(monkeypatch):
    """Opens the collection's own client on a lab cluster."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with ExitStack() as stack:
        yield lambda cluster, user="admin": stack.enter_context(
            connect({"kubeconfig": str(cluster.plane.kubeconfig(user))}, {})
        )


@pytest.fixture
def client(cluster, connect_to):
    return connect_to(cluster)


@pytest.fixture
def farm(tmp_path):
    with BmcFarm(tmp_path) as farm:
        yield farm


@pytest.fixture
def account(cluster, client):
    """Gives a client with just these rules."""
    with ExitStack() as stack:

        def create(name, rules):
            api, named = cluster.api, {"metadata": {"name": name}}
            api.create("serviceaccounts", named, "default")
            api.create("clusterroles", named | {"rules": rules})
            subject = {"kind": "ServiceAccount", "name": name, "namespace": "default"}
            api.create(
                "clusterrolebindings", named | {"roleRef": {"kind": "ClusterRole", "name": name}, "subjects": [subject]}
            )
            for resource in ("clusterroles", "clusterrolebindings"):
                stack.callback(api.delete, resource, name)
            stack.callback(api.delete, "serviceaccounts", name, "default")
            token = cluster.token(name, "default")
            own = stack.enter_context(connect({"kubeconfig": str(cluster.plane.kubeconfig()), "api_key": token}, {}))
            wait_for(lambda: may(own, "list", "nodes"), f"the role {name}")
            return own

        yield create
