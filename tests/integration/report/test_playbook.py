import csv
import json

import pytest

from tests.integration.report.showcase import DRIVER, FENCE, build_showcase
from tests.lab.accounts import act_as
from tests.lab.bmc import build_server
from tests.lab.bmc.trees import system_of
from tests.lab.fleet import running_fleet

REPORT = "metalpool.k8s.report"


@pytest.fixture
def fleet(cluster, tmp_path):
    with running_fleet(cluster, tmp_path) as fleet:
        yield fleet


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
    }
    assert [(pool["name"], pool["size"], pool["pods"], pool["csi_drivers"]) for pool in report["pools"]] == [
        ("gpu", 2, {"default": 4}, {DRIVER: 2}),
        ("data", 3, {"default": 9}, {DRIVER: 3}),
        ("services", 3, {"default": 6}, {DRIVER: 1}),
    ]
    with (tmp_path / "fleet.csv").open(newline="") as file:
        assert [row["node"] for row in csv.DictReader(file) if row["health_fans"] == "Warning"] == ["gpu2"]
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
    assert (page.exists(), fleet.bmcs["c"].log) == (False, [])


def test_bad_input_is_listed_before_any_bmc_is_read(fleet, tmp_path):
    fleet.add_server("a")
    run = fleet.run("-e", f"report_csv={tmp_path}/no/fleet.csv report_rows=many node_pool=gpu", playbook=REPORT)
    assert run.code == 2, run
    assert run.says("report_csv: the folder", "report_rows: expected all, or a whole number", "node_pool: gpu"), run
    assert fleet.bmcs["a"].log == []
