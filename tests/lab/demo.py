"""`make demo`: a tour of the collection on the lab. It checks each claim that it prints."""

import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

from plugins.module_utils._common.text import table
from tests.lab.__main__ import running_lab, stop_on_signals
from tests.lab.bmc import build_server
from tests.lab.processes import wait_for
from tests.lab.watcher import watching

FENCE = "hardware.metalpool/storage=critical:NoSchedule"


def heading(text, explanation=""):
    bold, plain = ("\033[1m", "\033[0m") if sys.stdout.isatty() else ("", "")
    print(f"\n{bold}{text}{plain}", *textwrap.wrap(explanation, 100), sep="\n", flush=True)


def expect(condition, what):
    if not condition:
        sys.exit(f"The demo expected {what}, and that is not so.")


def play(fleet, playbook, *options, code=0):
    """Prints all that the playbook does, as a user with no ansible.cfg gets it."""
    print(f"\n$ ansible-playbook metalpool.k8s.{playbook}", *options, flush=True)
    run = fleet.run(*options, playbook=f"metalpool.k8s.{playbook}")
    print(run.output.rstrip(), flush=True)
    expect(run.code == code, f"the playbook to exit with {code}")
    return run


def kubectl(fleet, *words, grep=None):
    command = shlex.join(["kubectl", *words]) + (f" | grep {grep}" if grep else "")
    print(f"\n$ {command}", flush=True)
    subprocess.run(["sh", "-c", command], env=fleet.environment, check=True)


def label_the_fleet(fleet):
    heading(
        "1. Label the fleet and sort it into pools",
        "gpu1 has GPUs, data2 has a failed disk, old1 is an iLO 4 with an unhardened BIOS, and vm1 has no BMC. "
        "A rule fences data2, which means that a taint keeps new pods off it. The pools and the rule are in "
        "tests/lab/demo.yml.",
    )
    play(fleet, "nodes")
    expect(FENCE in fleet.cluster.taints("data2"), "data2 to be fenced")
    columns = "hardware.metalpool/model,hardware.metalpool/gpu-count,hardware.metalpool/memory-gib"
    kubectl(fleet, "get", "nodes", "-L", columns)


def schedule_on_health(fleet):
    heading("2. The real scheduler places pods that have nodeSelector: {health: OK}")
    fleet.cluster.add_deployment("web", 3, nodeSelector={"health": "OK"})
    nodes = fleet.cluster.wait_running("web", 3)
    kubectl(fleet, "get", "pods", "-o", "custom-columns=POD:.metadata.name,NODE:.spec.nodeName")
    expect(all(fleet.cluster.labels(node)["health"] == "OK" for node in nodes), "every pod on a healthy Node")


def change_nothing(fleet):
    heading("3. A second run changes nothing")
    before = fleet.cluster.versions()
    expect(not play(fleet, "nodes").changed and fleet.cluster.versions() == before, "no write to the cluster")


def follow_a_fault(fleet):
    heading("4. A fan fails in data1", "The watcher runs, and nobody types a command.")
    print("\n$ ansible-playbook metalpool.k8s.watch", flush=True)
    with watching(fleet) as watcher:
        print(*watcher.new_lines(), "(the fan fails)", sep="\n", flush=True)
        fleet.bmcs["data1"].fail("fan")
        watcher.expect("data1 went from health OK to Degraded")
        print(*watcher.new_lines(), sep="\n", flush=True)
        expect(fleet.cluster.labels("data1")["health"] == "Degraded", "data1 to be Degraded")
        wait_for(lambda: "FansCritical" in str(fleet.cluster.node("data1")["status"]), "the condition")
        kubectl(fleet, "describe", "node", "data1", grep="HardwareDegraded")

        heading("5. The fan is replaced")
        fleet.bmcs["data1"].repair("fan")
        watcher.expect("data1 went from health Degraded to OK")
        code = watcher.stop().code
        print(*watcher.new_lines(), sep="\n", flush=True)
    expect(fleet.cluster.labels("data1")["health"] == "OK" and code == 0, "data1 to be OK, and a clean stop")
    kubectl(fleet, "events", "--for", "node/data1")


def refuse_another_inventory(fleet):
    heading(
        "6. Staging's inventory is run against this cluster by mistake",
        "Its host data1.staging.example.com finds the Node data1 by name, but its BMC is another machine's. "
        "So this run should fail, and write nothing.",
    )
    hosts, before = fleet.hosts, fleet.cluster.versions()
    fleet.hosts = {"data1.staging": {"bmc_address": fleet.farm.add(build_server("staging")).address}}
    refused = play(fleet, "nodes", code=2).says("Is this the right cluster?")
    fleet.hosts = hosts
    expect(refused and fleet.cluster.versions() == before, "a refusal, and no write to the cluster")


def install_on_pools(fleet):
    heading(
        "7. Everything in one run, with Stackable on its pools",
        "Real Helm installs small stand-ins for the charts. The controllers go on the pool services, and the CSI "
        "drivers on every Node of data and gpu, the fenced data2 too.",
    )
    play(fleet, "site")
    heading("The pods by pool")
    rows = sorted(
        (fleet.cluster.labels(node := pod["spec"]["nodeName"]).get("nodepool", "-"), node, pod["metadata"]["name"])
        for pod in fleet.cluster.api.list("pods")
    )
    print(*table(("POOL", "NODE", "POD"), rows), sep="\n")
    expect(
        {node for _, node, pod in rows if "csi-node-driver" in pod} == {"data1", "data2", "gpu1"}, "CSI drivers there"
    )
    expect({pool for pool, _, pod in rows if pod.startswith("nifi")} == {"services"}, "NiFi's operator on services")


def replace_a_disk(fleet):
    data2, limit = fleet.bmcs["data2"], ("--limit", "data2.example.com")
    heading(
        "8. What still needs a person?",
        "The report names data2's failed disk and old1's BIOS settings, each with the command that comes next.",
    )
    start = (*limit, "-e", "maintenance_reason=storage-fault")
    commands = (" ".join(("maintenance_start", *start)), "harden --limit old1.example.com")
    expect(play(fleet, "report").says(*commands), "the report to suggest the commands of the next steps")

    heading("9. Take data2 out, and power it off", "The guards are asked first. Its locator LED then shows the way.")
    play(fleet, "maintenance_start", *start, "-e", "maintenance_power_off=true")
    kubectl(fleet, "get", "node", "data2")
    expect(data2.host.phase == "off" and data2.is_lit, "data2 to be off, with its LED lit")

    heading(
        "10. The disk is replaced. Bring data2 back",
        "It is uncordoned once it has booted, its CSI drivers are up and its hardware has been read again.",
    )
    data2.repair("disk")
    play(fleet, "maintenance_end", *limit)
    expect(fleet.cluster.labels("data2")["health"] == "OK" and is_in_service(fleet, "data2"), "data2 back, unfenced")


def harden_a_bios(fleet):
    heading(
        "11. Harden old1's BIOS",
        "Its pods move away, and one reboot sets the BIOS. Given a whole fleet, harden goes server by server.",
    )
    play(fleet, "harden", "--limit", "old1.example.com")
    kubectl(fleet, "get", "nodes", "-L", "health,security")
    expect(fleet.cluster.labels("old1")["security"] == "OK" and is_in_service(fleet, "old1"), "old1 back, hardened")
    expect(fleet.bmcs["old1"].host.boots == 1, "one reboot")


def is_in_service(fleet, name):
    return not fleet.cluster.node(name)["spec"].get("unschedulable") and FENCE not in fleet.cluster.taints(name)


def main():
    stop_on_signals()
    heading(
        "Starting the lab",
        "Real: etcd, kube-apiserver, kube-scheduler, kube-controller-manager, Helm, Ansible and HTTPS. "
        "Simulated: the BMCs and the kubelets, so no container runs.",
    )
    with running_lab(Path(__file__).with_name("demo.yml")) as fleet:
        chapters = (label_the_fleet, schedule_on_health, change_nothing, follow_a_fault, refuse_another_inventory)
        for chapter in (*chapters, install_on_pools, replace_a_disk, harden_a_bios):
            chapter(fleet)
    print("\nThe lab has stopped. `make lab` starts it for you to try things in.")


if __name__ == "__main__":
    main()
