import pytest

from plugins.module_utils._apps.flink.settings import read_flink
from plugins.module_utils._charts.settings import read_settings
from plugins.module_utils._common.errors import InvalidInputError, Problems
from plugins.module_utils._common.variables import Variables

POOLS = [{"name": "services"}, {"name": "compute", "taints": ["compute:NoSchedule"]}, {"name": "spot"}]
DEFAULTS = {
    "operator_version": "1.15.0",
    "operator_pool": "services",
    "jobmanager_pools": "services",
    "taskmanager_pools": "compute",
}


def read(**given):
    """The variables go without their `flink_`."""
    named = {f"flink_{name}": value for name, value in (DEFAULTS | given).items()}
    variables = Variables(named | {"metalpool_pools": POOLS}, Problems())
    flink = read_flink(variables, read_settings(variables))
    variables.problems.raise_if_any()
    return flink


def refusal(**given):
    with pytest.raises(InvalidInputError) as caught:
        read(**given)
    return str(caught.value)


def manifest(kind="FlinkDeployment", metadata=None, **spec):
    metadata = {"name": "orders", **(metadata or {})}
    return {"apiVersion": "flink.apache.org/v1beta1", "kind": kind, "metadata": metadata, "spec": spec}


def written(deployment, **given):
    return read(deployments=[deployment], **given).deployments[0].manifest["spec"]
