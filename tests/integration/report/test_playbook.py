import csv
import json
import subprocess

from tests.integration.report.showcase import DRIVER, FENCE, build_showcase
from tests.lab import binaries
from tests.lab.accounts import act_as
from tests.lab.bmc import build_server
from tests.lab.bmc.trees import system_of

REPORT = "metalpool.k8s.report"


def test_it_shows_a_troubled_fleet_in_every_format_and_writes_nothing_to_it(fleet, tmp_path):
    build_showcase(fleet)
    fleet.vars |= {f"report_{kind}": str(tmp_path / f"fleet.{kind}") for kind in ("json", "csv", "html")}
    fleet.vars |= {"ansible_become": True, "ansible_connection": "no_such_plugin"}
    act_as(fleet, "metalpool-reader")
    before = fleet.cluster.versions()

    run = fleet.run(playbook=REPORT)

    assert run.code == 0, run
    assert run.says("data2 data Degraded OK storage Critical", f"held by pool size: +taint {FENCE}"), run
    assert fleet.cluster.versions() == before
    assert not any(bmc.sessions for bmc in fleet.bmcs.values())
    report = json.loads((tmp_path / "fleet.json").read_text())
    assert report["totals"] == {
        "machines": 8,
        "nodes": 8,
        "health_degraded": 2,
        "security_degraded": 1,
        "unreadable": 1,
        "firmware_drift": 1,
        "pending": 2,
        "held": 1,
        "maintenance": 0,
    }
    assert [(pool["name"], pool["size"], pool["pods"], pool["csi_drivers"]) for pool in report["pools"]] == [
        ("gpu", 2, {"default": 4}, {DRIVER: 2}),
        ("data", 3, {"default": 9}, {DRIVER: 3}),
        ("services", 3, {"default": 6}, {DRIVER: 1}),
    ]
    with (tmp_path / "fleet.csv").open(newline="") as file:
        rows = {row["node"]: row for row in csv.DictReader(file)}
    assert [name for name, row in rows.items() if row["health_fans"] == "Warning"] == ["gpu2"]
    worst, serial = report["attention"][0], rows["data2"]["serial"]
    ticket = {"location": "box 1 bay 1", "model": "LAB-SATA-SSD", "serial": f"{serial}D1"}
    assert (worst["name"], worst["serial"]) == ("data2", serial)
    assert (
        {key: worst["part"][key] for key in ticket}
        == {key: rows["data2"][f"finding_{key}"] for key in ticket}
        == ticket
    )
    assert run.says(f"serial {serial})", f"model LAB-SATA-SSD, serial {serial}D1"), run
    assert "U30 v2.42 (01/23/2021)" in (tmp_path / "fleet.html").read_text()
    assert not any(fleet.vars["bmc_password"] in file.read_text() for file in tmp_path.glob("fleet.*"))


def test_limit_check_mode_and_a_bmc_that_speaks_jinja(fleet, tmp_path):
    for name, version in (("a", "{{ 6 * 7 }}"), ("b", "1.0"), ("c", "1.0")):
        tree = build_server(name)
        system_of(tree)["BiosVersion"] = version
        fleet.add_server(name, tree=tree)
    page = tmp_path / "fleet.html"

    run = fleet.run("--check", "--limit", "a.*,b.*", "-e", f"report_html={page} report_rows=", playbook=REPORT)

    assert run.code == 0, run
    assert run.says("BIOS {{ 6 * 7 }} differs", "(none) 2 of 3", "2 machines", f"Would write {page}"), run
    assert not run.says("No host of the inventory covers"), run
    assert (page.exists(), fleet.bmcs["c"].log) == (False, [])


def test_bad_input_is_listed_before_any_bmc_is_read(fleet, tmp_path):
    fleet.add_server("a")
    fleet.vars["report_firmware_baseline"] = {"DL380 Gen10": {"bios": 2.80}}
    run = fleet.run("-e", f"report_csv={tmp_path}/no/fleet.csv report_rows=many node_pool=gpu", playbook=REPORT)
    assert run.code == 2, run
    assert run.says("report_csv: the folder", "report_rows: expected all, or a whole number", "node_pool: gpu"), run
    assert run.says("report_firmware_baseline: DL380 Gen10: YAML read bios as the number 2.8"), run
    assert fleet.bmcs["a"].log == []


def test_every_suggested_command_works_when_pasted(fleet, tmp_path):
    """In a shell whose own kubeconfig leads nowhere, and with a JSON file that only the whole report may replace."""
    path = tmp_path / "fleet.json"
    fleet.vars |= {
        "metalpool_cluster": {"kubeconfig": fleet.environment["KUBECONFIG"]},
        "metalpool_pools": [{"name": "solo"}],
        "metalpool_rules": [
            {"name": "disk", "match": {"hardware.health.components.storage": "Critical"}, "taints": [FENCE]}
        ],
        "nodes_max_disruption": "100%",
        "report_json": str(path),
    }
    fleet.environment["KUBECONFIG"] = str(tmp_path / "nowhere")
    for name in ("held", "fenced", "silent", "down", "spare"):
        fleet.add_server(name)
    fleet.hosts["held"]["node_pool"] = "solo"
    assert fleet.run().code == 0
    fleet.cluster.add_node("stray")
    fleet.cluster.set_ready("down", False)
    fleet.hosts["new"] = {}
    fleet.bmcs["held"].fail("disk")
    fleet.bmcs["fenced"].fail("disk")
    fleet.bmcs["silent"].inject("down")
    baseline = tmp_path / "firmware.yml"
    baseline.write_text(
        "report_firmware_baseline:\n  DL380 Gen10: {bios: U30 v2.80, ilo: 2.72}\n  R750: {bios: 1.8.2}\n"
    )

    run = fleet.run("-e", f"@{baseline}", playbook=REPORT)

    written = path.read_text()
    report = json.loads(written)
    commands = {(each["name"].partition(".")[0], each["kind"]): each["command"] for each in report["attention"]}
    assert run.says(*commands.values(), "covers 1 Node: stray", "names R750, which is no server's model"), run
    assert {each["firmware"]["bios"]["wanted"] for each in report["machines"] if each["hardware"]} == {"U30 v2.80"}
    for name in ("held", "fenced"):  # The demo pastes such a one.
        assert f"maintenance_start --limit {name}.example.com" in commands.pop((name, "fault"))
    fleet.cluster.add_node("new")
    outputs = {}
    for key, command in commands.items():
        pasted = subprocess.run(
            ["sh", "-c", command], env=fleet.environment, input="", capture_output=True, text=True, check=False
        )
        assert pasted.returncode == 0, (command, pasted.stdout, pasted.stderr)
        outputs[key] = pasted.stdout
    assert list(outputs) == [
        ("down", "not_ready"),
        ("held", "held"),
        ("fenced", "fence"),
        ("silent", "unreadable"),
        ("new", "no_node"),
    ]
    assert (fleet.cluster.taints("held"), fleet.cluster.taints("fenced")) == ({FENCE}, {FENCE})
    assert "kubernetes.io/hostname=down" in outputs["down", "not_ready"]
    assert "1 machine, 1 unreadable" in outputs["silent", "unreadable"]
    assert path.read_text() == written


def test_the_newest_ansible_leaves_the_kubeconfigs_path_in_a_suggested_command(fleet):
    kubeconfig = fleet.environment.pop("KUBECONFIG")
    fleet.vars["metalpool_cluster"] = {"kubeconfig": kubeconfig}
    fleet.environment["PATH"] = f"{binaries.newest_ansible()}:{fleet.environment['PATH']}"
    fleet.add_vm("down")
    fleet.cluster.set_ready("down", False)

    run = fleet.run(playbook=REPORT)

    assert run.says(f"env KUBECONFIG={kubeconfig} kubectl"), run


def test_a_large_fleet_is_counted_unless_more_is_asked_for(fleet):
    names = [f"vm{number}" for number in range(1, 43)]
    for name in names:
        fleet.add_vm(name)
    fleet.cluster.set_ready("vm42", False)

    def listed(*arguments):
        run = fleet.run(*arguments, playbook=REPORT)
        assert run.code == 0, run
        return [name for name in names if run.says(f"{name} - - -")]

    assert listed() == ["vm42"]
    assert listed("-v") == names
    assert listed("-v", "-e", "report_rows=2") == ["vm1", "vm42"]
