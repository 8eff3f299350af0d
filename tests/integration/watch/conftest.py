import pytest

FENCE = "hardware.metalpool/fault=critical:NoSchedule"


@pytest.fixture
def four(fleet):
    """Of which the budget lets one be fenced."""
    for name in "abcd":
        fleet.add_server(name)
    fleet.vars["metalpool_rules"] = [
        {"name": "fault", "match": {"hardware.health.status": "Degraded"}, "taints": [FENCE]}
    ]
    return fleet
