"""Reading and labelling 200 iLO 5 servers."""

import uuid

from tests.bench.measuring import Row, beside, empty_fleet, expect_label, medians, ours, peer, target
from tests.lab.bmc import build_server
from tests.lab.bmc.trees import key_of, load_capture, system_of
from tests.lab.shared import has_shared

CAPTURE = "ilo5-dl360-gen10plus"
LATENCY = 0.3
SERVERS = 200
COMMANDS = ["GetSystemInventory", "GetCpuInventory", "GetDiskInventory", "GetVolumeInventory"]
COMMANDS += ["GetBiosAttributes", "GetHealthReport"]


def add_servers(fleet, count):
    """Copies of the capture where it is at hand, and otherwise of the lab's own iLO 5."""
    tree = load_capture(CAPTURE) if has_shared() else build_server("model")
    system = system_of(tree)
    names = [f"n{number:04}" for number in range(count)]
    fleet.cluster.add_idle_nodes(names)
    for name in names:
        own = system | {"UUID": str(uuid.uuid5(uuid.NAMESPACE_DNS, name)), "SerialNumber": name}
        fleet.bmcs[name] = fleet.farm.add(tree | {key_of(system["@odata.id"]): own}, latency=LATENCY)
        fleet.hosts[name] = {"bmc_address": fleet.bmcs[name].address}


def on_a_new_cluster():
    with empty_fleet() as fleet:
        add_servers(fleet, SERVERS)
        bmc = fleet.bmcs["n0000"]

        def counting(run, *arguments, **options):
            requests, connections = bmc.requests, bmc.connections
            return run(fleet, *arguments, **options), bmc.requests - requests, bmc.connections - connections

        first, requests, connections = counting(ours, f"nodes, {SERVERS} servers")
        expect_label(fleet, "health", "OK", SERVERS)
        before = fleet.cluster.versions()
        again = ours(fleet, "nodes, nothing to change")
        if fleet.cluster.versions() != before:
            raise SystemExit("a run with nothing to change has written")
        health, health_requests, _ = counting(ours, "nodes --tags health", "--tags", "health")

        login = {name: f"{{{{ bmc_{name} }}}}" for name in ("username", "password", "ca_path")}
        options = {"category": "Systems", "command": COMMANDS, "baseuri": "{{ bmc_address }}", "validate_certs": True}
        task = {"community.general.redfish_info": options | login}
        theirs, their_requests, their_connections = counting(peer, "redfish_info", task, "--forks", 50, hosts="all")

    return (
        *(first, again, health, theirs),
        *(requests, connections, health_requests, their_requests, their_connections),
    )


def measure():
    first, again, health, theirs, *counts = medians(on_a_new_cluster)
    requests, connections, health_requests, their_requests, their_connections = counts
    model = CAPTURE if has_shared() else "the lab's iLO 5"
    return [
        beside(f"Read and label {SERVERS} servers", first, "redfish_info, reading only", theirs, at_least=20),
        beside("The same, --tags health", health, "redfish_info", theirs),
        Row("The same, nothing to change", f"{again}, no write"),
        Row(
            f"Requests per iLO ({model})",
            f"{requests} on {connections} connection",
            f"redfish_info {their_requests} on {their_connections}",
            f"{their_requests / requests:.1f}x fewer",
            target("13 on one", requests <= 13 and connections == 1),
        ),
        Row("The same, --tags health", str(health_requests), target=target("fewer", health_requests < requests)),
    ]
