import pytest

from plugins.module_utils._charts.any_chart import read_release
from tests.lab import binaries
from tests.lab.charts.workshop import workshop

POOLS = [{"name": "services"}, {"name": "gpu", "taints": ["gpu=present:NoSchedule"]}, {"name": "spare"}]


def read(variables, settings):
    release = read_release(variables, settings)
    return lambda run: run.deploy([release])


@pytest.fixture
def lab(cluster, client, environment):
    """A Node in each of two pools and one in none, and the stand-in chart `web` aimed at the first."""
    cluster.add_node("services1", {"nodepool": "services"})
    cluster.add_node("gpu1", {"nodepool": "gpu"}, ["gpu=present:NoSchedule"])
    cluster.add_node("other1")
    with workshop(cluster, client, environment, read) as lab:
        lab.vars |= {
            "metalpool_pools": POOLS,
            "chart_name": "web",
            "chart_source": str(binaries.ROOT / "tests/lab/charts"),
            "chart_namespace": lab.namespace,
            "chart_pools": "services",
        }
        yield lab


@pytest.fixture(params=["Helm 4", "Helm 3"])
def either_helm(request, lab):
    if request.param == "Helm 3":
        lab.vars["metalpool_helm"] = str(binaries.helm3())
