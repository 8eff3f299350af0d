"""What a roll adds to the time that its servers take."""

from tests.bench.hardware import LATENCY
from tests.bench.measuring import Row, empty_fleet, medians, ours, target

SERVERS = 2
# Long enough for every wait to have reached its longest pause.
SHUTDOWN, POST, BOOT, SETTLE = 14, 10, 4, 2


def added(fleet, latency):
    """For each server. It includes the drains, which are quick here, and a share of Ansible's start."""
    for bmc in fleet.bmcs.values():
        bmc.latency = latency
    boots = [bmc.host.boots for bmc in fleet.bmcs.values()]
    cost = ours(fleet, f"reboot, BMCs that answer after {latency} s", playbook="reboot")
    if [bmc.host.boots - 1 for bmc in fleet.bmcs.values()] != boots:
        raise SystemExit("not every server was rebooted once")
    return cost.seconds / SERVERS - (SHUTDOWN + POST + BOOT + SETTLE)


def measure():
    with empty_fleet() as fleet:
        fleet.use_admin()
        fleet.vars["maintenance_settle"] = SETTLE
        for number in range(SERVERS):
            times = fleet.add_server(f"n{number}").host.times
            times.shutdown, times.post, times.os = SHUTDOWN, POST, BOOT
        fleet.cluster.add_deployment("web", replicas=SERVERS)
        fleet.cluster.wait_running("web", SERVERS)
        own, slow = medians(lambda: (added(fleet, 0), added(fleet, LATENCY)))
    work = "Added to a server's shutdown, boot and settling"
    return [
        Row(work, f"{own:.1f} s", target=target("15 s", own <= 15)),
        Row(f"The same, with {LATENCY} s for each answer of its BMC", f"{slow:.1f} s"),
    ]
