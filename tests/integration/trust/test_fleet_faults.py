"""What the BMCs' faults do to the cluster, through the whole playbook."""

import signal
import time

import pytest

from plugins.module_utils._bmc.transport.logins import MAX_REFUSALS
from tests.lab.ansible import finish
from tests.lab.processes import wait_for

FAULTS = [
    ("hang", "POST"),
    *((fault, "/Systems") for fault in ("hang", "drip", "reset", "html", "broken-json", "circle")),
]


def marks(cluster):
    return {
        node["metadata"]["name"]: (node["metadata"]["labels"], node["spec"].get("taints"))
        for node in cluster.api.list("nodes")
    }


def test_faulty_bmcs_and_a_wrong_password_cost_no_node_its_labels(fleet, cluster):
    faulty = [fleet.add_server(f"faulty{number}") for number in range(len(FAULTS))]
    fleet.add_server("sound")
    assert fleet.run().code == 0
    before = marks(cluster)
    assert {labels["health"] for labels, _ in before.values()} == {"OK"}
    for bmc in fleet.bmcs.values():
        bmc.fail("disk")

    refused = fleet.run("-e", "bmc_password=stale")
    assert (refused.code, refused.says("could lock the account")) == (2, True), refused
    assert sum(bmc.refusals for bmc in fleet.bmcs.values()) == MAX_REFUSALS
    assert marks(cluster) == before

    for number, (fault, on) in enumerate(FAULTS):
        faulty[number].inject(fault, on=on)
        fleet.hosts[f"faulty{number}"]["bmc_timeout"] = 5
    run = fleet.run()
    after = marks(cluster)
    assert (run.code, run.says(f"{len(FAULTS)} hosts could not be read")) == (2, True), run
    assert [name for name in before if after[name] != before[name]] == ["sound"]
    assert after["sound"][0]["health"] == "Degraded"
    assert not any(bmc.sessions for bmc in fleet.bmcs.values())


@pytest.mark.parametrize("signum", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "cancelled job"])
def test_a_run_that_is_stopped_while_a_bmc_hangs_logs_out_and_writes_nothing(signum, fleet, cluster):
    bmc = fleet.add_server("stuck")
    bmc.inject("hang", on="/Systems")
    before = cluster.versions()
    process = fleet.start("-e", "bmc_timeout=600")
    try:
        wait_for(lambda: bmc.sessions, "the login")
    finally:
        process.send_signal(signum)
        run = finish(process)
    wait_for(lambda: not bmc.sessions, "the logout", timeout=30)
    assert (run.code != 0, cluster.versions()) == (True, before), run


@pytest.mark.parametrize("cancelled", [False, True])
def test_the_labels_do_not_wait_for_a_logout_but_the_runs_end_does(cancelled, fleet, cluster):
    bmc = fleet.add_server("slow")
    bmc.inject("hang", on="DELETE", times=1)
    process = fleet.start()
    try:
        wait_for(lambda: bmc.struck and "health" in cluster.labels("slow"), "the label")
        if cancelled:
            process.terminate()
        time.sleep(1)  # Time for a run that would not wait to be gone.
        bmc.hang_up()  # Only a logout that is still under way is sent again.
    finally:
        run = finish(process)
    wait_for(lambda: not bmc.sessions, "the logout", timeout=10)
    assert (run.code != 0) == cancelled, run
