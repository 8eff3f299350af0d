"""What the lab shows of a server that stops and boots, which the tests of maintenance rely on."""

import pytest
import requests

from tests.lab.bmc import build_server
from tests.lab.bmc.accounts import ADMIN, ADMIN_PASSWORD
from tests.lab.bmc.firmware import SIMPLE_UPDATE
from tests.lab.bmc.trees import system_of
from tests.lab.boots import UNREACHABLE
from tests.lab.kubelet import is_ready
from tests.lab.processes import wait_for

RESET = "/redfish/v1/Systems/1/Actions/ComputerSystem.Reset"


@pytest.fixture
def send(farm):
    with requests.Session() as session:
        session.trust_env, session.verify, session.auth = False, farm.ca_path, (ADMIN, ADMIN_PASSWORD)
        yield lambda bmc, method, path, **body: session.request(method, f"https://{bmc.address}{path}", json=body)


def test_a_node_stops_and_boots_with_its_server(fleet, cluster):
    host = fleet.add_server("w1").host
    cluster.add_daemon_set("agent")
    cluster.add_pod("stuck", nodeName="w1")
    cluster.set_csi_drivers("w1", ["disks.example.com"])
    cluster.wait_running("agent"), cluster.wait_running("stuck")
    first_boot = cluster.boot_id("w1")

    host.lose_power()
    wait_for(lambda: not is_ready(cluster.pods("agent")[0]), "the pods to be marked")
    assert cluster.taints("w1") == {f"{UNREACHABLE}:NoSchedule", f"{UNREACHABLE}:NoExecute"}
    cluster.api.request("DELETE", "/api/v1/namespaces/default/pods/stuck")
    cluster.add_node("w2")
    cluster.add_pod("later", nodeName="w2")
    cluster.wait_running("later")  # So the kubelets have seen the deletion.
    assert (is_ready(cluster.node("w1")), len(cluster.pods("stuck"))) == (False, 1)

    host.reset("On")
    cluster.wait_running("agent", 2)
    assert (is_ready(cluster.node("w1")), cluster.taints("w1"), cluster.pods("stuck")) == (True, set(), [])
    assert (cluster.boot_id("w1") != first_boot, cluster.nodes_with("disks")) == (True, {"w1"})


@pytest.mark.parametrize(("options", "status"), [({}, 400), ({"dell": True}, 409)])
def test_a_bmc_refuses_what_does_not_fit_its_state(farm, send, options, status):
    bmc = farm.add(build_server("a", powered=False, **options))
    bmc.host.hangs_in = "post"
    replies = [send(bmc, "POST", RESET, ResetType=kind) for kind in ("ForceOff", "On", "On")]
    assert [reply.status_code for reply in replies] == [status, 204, status]
    assert not send(bmc, "PATCH", "/redfish/v1/Systems/1/Bios/Settings", Attributes={"BootMode": "Uefi"}).ok


def test_a_flashed_rom_and_a_part_that_fails_show_after_the_next_boot(farm, send):
    bmc = farm.add(build_server("a"))
    task = send(bmc, "POST", SIMPLE_UPDATE, ImageURI="https://127.0.0.1/bios-2.90.bin").headers["Location"]
    wait_for(lambda: send(bmc, "GET", task).json()["TaskState"] == "Completed", "the update")
    assert "v2.80" in system_of(bmc.tree)["BiosVersion"]
    bmc.host.fails_at_boot = ["dimm"]
    bmc.host.reboot()
    wait_for(lambda: bmc.host.phase == "running", "the boot")
    system = send(bmc, "GET", "/redfish/v1/Systems/1").json()
    assert ("v2.90" in system["BiosVersion"], system["Status"]["Health"]) == (True, "Critical")
