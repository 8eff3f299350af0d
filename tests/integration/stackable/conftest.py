from functools import partial

import pytest

from plugins.module_utils._apps.stackable.run import run_stackable
from plugins.module_utils._apps.stackable.settings import read_platform
from tests.lab.charts import sources
from tests.lab.charts.stackable import RELEASES
from tests.lab.charts.workshop import workshop

FENCE = "storage=critical:NoSchedule"


@pytest.fixture(scope="session")
def charts(tmp_path_factory):
    return sources.package_charts(tmp_path_factory.mktemp("charts"), RELEASES)


@pytest.fixture
def lab(cluster, client, environment, charts):
    cluster.add_node("operators1", {"nodepool": "operators"})
    cluster.add_node("data1", {"nodepool": "data"})
    cluster.add_node("data2", {"nodepool": "data"}, [FENCE])
    cluster.add_node("gpu1", {"nodepool": "gpu"}, ["gpu:NoSchedule"])

    def read(variables, settings):
        return partial(run_stackable, read_platform(variables, settings))

    with workshop(cluster, client, environment, read) as lab:
        lab.vars |= {
            "metalpool_pools": [{"name": "operators"}, {"name": "data"}, {"name": "gpu", "taints": ["gpu:NoSchedule"]}],
            "metalpool_rules": [{"name": "fence", "match": {}, "taints": [FENCE]}],
            "stackable_release": "26.3.0",
            "stackable_chart_source": str(charts),
            "stackable_namespace": lab.namespace,
            "stackable_products_namespace": lab.namespace,
            "stackable_operators_pool": "operators",
            "stackable_workload_pools": ["data", "gpu"],
        }
        yield lab
