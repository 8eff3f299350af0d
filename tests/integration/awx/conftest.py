import pytest

from tests.integration.awx.jobs import Awx
from tests.lab.accounts import tokens_of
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
    reader, manager, maintainer = tokens_of(fleet, "metalpool-reader", "metalpool-manager", "metalpool-maintainer")
    awx.tokens = {"read": reader, "plan": reader, "cluster": manager, "maintenance": maintainer}
    return awx
