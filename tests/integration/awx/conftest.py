import pytest

from tests.integration.awx.jobs import Awx
from tests.lab.accounts import act_as
from tests.lab.fleet import running_fleet


@pytest.fixture
def fleet(cluster, tmp_path):
    with running_fleet(cluster, tmp_path) as fleet:
        fleet.add_server("a")
        fleet.add_server("b")
        yield fleet


@pytest.fixture
def awx(fleet):
    awx = Awx(fleet)
    for kind, account in {"read": "reader", "cluster": "manager", "maintenance": "maintainer"}.items():
        act_as(fleet, f"metalpool-{account}")
        awx.tokens[kind] = fleet.environment["K8S_AUTH_API_KEY"]
    awx.tokens["plan"] = awx.tokens["read"]
    return awx
