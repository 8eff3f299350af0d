from plugins.module_utils._control_plane.run import run_control_plane
from plugins.module_utils._control_plane.settings import ControlPlaneSettings
from tests.lab.cluster import CONTROL_PLANE


def test_check_mode_foresees_a_budget_that_allows_no_disruption(cluster, client):
    cluster.add_node("control1", {CONTROL_PLANE: ""})
    for app, needed in (("db", 1), ("web", 0)):
        cluster.add_deployment(app)
        cluster.wait_running(app)
        cluster.add_disruption_budget(app, minAvailable=needed)
    cluster.add_node("worker1")

    result = run_control_plane(client, ControlPlaneSettings("forbid", evict=True), True, print).as_result()

    assert "on control1: the disruption budget db allows no disruption" in result["msg"]
    assert [pod.partition("-")[0] for pod in result["evicted"]] == ["default/web"]
