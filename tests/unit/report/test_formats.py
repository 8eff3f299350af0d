import csv
import io
import resource
from pathlib import Path

import pytest

from plugins.module_utils._bmc.verdicts.health import COMPONENTS
from plugins.module_utils._common.errors import MetalpoolError, Problems
from plugins.module_utils._common.files import write_whole
from plugins.module_utils._common.variables import Variables
from plugins.module_utils._report.settings import read_report_settings
from plugins.module_utils._report.spreadsheet import as_csv
from plugins.module_utils._report.terminal import terminal_lines
from plugins.plugin_utils._page.render import as_html
from tests.unit.nodes.world import FENCE_RULE, World, node
from tests.unit.report.fleets import (
    BAD_DISK,
    NO_SECURE_BOOT,
    SERVER,
    datacentre_report,
    fault,
    large_report,
    report_of,
    report_with_text,
    server,
    troubled_report,
)

RELEASED_COLUMNS = Path(__file__).with_name("released_columns.txt").read_text().split()


def csv_rows(report):
    return {row["host"]: row for row in csv.DictReader(io.StringIO(as_csv(report)))}


def shown(lines):
    """The machines in the first table."""
    return [line.split()[0] for line in lines[1 : lines.index("")] if line[0].isalpha()]


@pytest.mark.parametrize(("report", "name"), [(troubled_report, "terminal.txt"), (datacentre_report, "datacentre.txt")])
def test_the_terminal_shows_machines_pools_firmware_and_next_steps(report, name):
    assert "\n".join(terminal_lines(report(), 40, brief=True)) + "\n" == Path(__file__).with_name(name).read_text()


def test_a_long_table_keeps_the_most_urgent_and_says_how_to_see_the_rest():
    report = large_report(120)
    assert shown(terminal_lines(report, 2)) == ["worker101", "worker1"]
    assert len(shown(terminal_lines(report, 50))) == 50
    assert any(line.startswith("118 more not shown; set report_rows=all") for line in terminal_lines(report, 2))
    assert len(shown(terminal_lines(report, None))) == 120


def test_a_large_fleet_names_what_needs_attention_and_counts_what_many_share():
    names = [f"w{number}" for number in range(50)]
    world = World().add(*names, hardware=NO_SECURE_BOOT).settle()
    world.report("w33", NO_SECURE_BOOT | BAD_DISK)
    lines = terminal_lines(report_of(world), 40, brief=True)
    assert shown(lines) == ["w33"]
    assert "49 more not shown; add -v, or write a file with report_html. 49 of them need attention." in lines
    assert [line for line in lines if "SecureBoot" in line] == [
        "On 50 machines: SecureBootStatus is Disabled, wanted Enabled"
    ]
    assert sum("ansible-playbook" in line for line in lines) == 2


def test_a_large_fleet_in_good_order_is_only_counted():
    lines = terminal_lines(report_of(World().add(*"abc").settle()), 2, brief=True)
    assert lines[0] == "3 machines not shown; add -v, or write a file with report_html. None of them needs attention."
    assert not any("NEXT STEPS" in line for line in lines)


def test_many_faults_do_not_crowd_out_a_fence_nor_many_machines_the_screen():
    drives = [fault("storage", "Critical", f"bay {bay}")["health.findings"][0] for bay in range(6)]
    names = [f"w{number}" for number in range(15)]
    world = World(metalpool_rules=[FENCE_RULE], nodes_max_disruption="100%").add(*names, "spare").settle()
    world.report(" ".join(names), BAD_DISK | {"health.findings": drives})
    text = "\n".join(terminal_lines(report_of(world), 40, brief=True))
    assert (text.count("fence pending"), text.count("and 4 more"), text.count("k8s.nodes")) == (15, 15, 12)
    assert "3 more machines to look at; add -v" in text
    assert "\n".join(terminal_lines(report_of(world), None)).count("k8s.nodes") == 15


def test_in_a_tie_both_firmware_versions_are_odd():
    world = World().add("a", hardware=SERVER).add("b", hardware=SERVER | {"bmc.firmware": "3.00"}).settle()
    assert sum("differs within its model" in line for line in terminal_lines(report_of(world), 40)) == 2


def test_the_csv_has_a_row_for_every_host():
    rows = csv_rows(troubled_report())
    wanted = {
        "pool": "gpu",
        "ready": "true",
        "health_storage": "Critical",
        "health_battery": "",
        "health_findings": "storage Critical: bay 3",
        "gpu_count": "2",
        "storage_nvme": "0",
        "pods": "1",
        "pending": "health: health OK → Degraded",
        "held": "rules: +taint hardware.metalpool/storage=critical:NoSchedule",
    }
    assert {column: rows["gpu1"][column] for column in wanted} == wanted
    assert rows["data2"]["bmc_error"] == "Cannot connect"
    assert {column for column in RELEASED_COLUMNS if rows["spare1"][column]} == {"host"}


def test_the_csv_keeps_its_released_columns_in_their_places_and_has_every_component():
    header, *rows = csv.reader(io.StringIO(as_csv(datacentre_report())))
    assert header[: len(RELEASED_COLUMNS)] == RELEASED_COLUMNS
    assert {f"health_{name}" for name in COMPONENTS} <= set(header)
    assert [row[0] for row in rows] == [each["host"] for each in datacentre_report()["machines"]]


def test_a_csv_row_is_enough_for_a_ticket():
    faults = [fault("fans", "Warning", "Fan 3"), fault("storage", "Critical", "a drive", location="Bay 3", serial="S1")]
    findings = [each["health.findings"][0] for each in faults]
    findings[0] |= {"spare_part_number": "875075-001", "part_number": "P1", "model": "High | performance"}
    row = csv_rows(report_of(World().add("a", hardware={"serial": "CZJ1", "health.findings": findings})))["a"]
    columns = ("part", "location", "model", "part_number", "spare_part_number", "serial")
    assert row["serial"] == "CZJ1"
    assert list(zip(*(row[f"finding_{column}"].split(" | ") for column in columns), strict=True)) == [
        ("Fan 3", "", "High / performance", "P1", "875075-001", ""),
        ("a drive", "Bay 3", "", "", "", "S1"),
    ]


def test_the_csv_answers_for_capacity_other_nodes_and_firmware():
    rows = csv_rows(datacentre_report())
    wanted = {
        "pool_allocatable_gpus": "32",
        "pool_requested_gpus": "24",
        "pool_allocatable_cores": "508.0",
        "pool_requested_cores": "256.8",
        "pool_allocatable_memory_gib": "2000.0",
        "pool_requested_memory_gib": "1026.0",
        "pool_fits_without_largest": "false",
        "other_nodes_count": "4",
        "other_nodes": "cp1 | cp2 | cp3 | retired1.dc1.example.com",
        "attention_rank": "",
    }
    assert {column: rows[server(120)][column] for column in wanted} == wanted
    assert [(rows[server(n)]["bios_state"], rows[server(n)]["bios_wanted"]) for n in (29, 30, 31, 123)] == [
        *((state, "U30 v2.80") for state in ("current", "behind", "ahead")),
        ("", ""),
    ]
    assert (rows[server(58)]["attention_rank"], rows[server(58)]["next_command"]) == (
        "1",
        f"ansible-playbook -i inventory.yml metalpool.k8s.maintenance_start --limit {server(58)} "
        "-e maintenance_reason=storage-fault",
    )


def test_in_the_csv_no_other_node_is_not_the_same_as_unknown_and_thousands_still_open():
    world = World().add("a")
    counts = [csv_rows(report_of(world, is_slice=each))["a"]["other_nodes_count"] for each in (False, True)]
    assert counts == ["0", ""]
    world.nodes |= {server(number): node(server(number)) for number in range(1, 5001)}
    assert csv_rows(report_of(world))["a"]["other_nodes"].endswith(" and 4750 more")


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-1", "'-1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("\t=1+1", "' =1+1"),
        ("\uff1d1+1", "'\uff1d1+1"),
        ("DL380;=1+1", "DL380;'=1+1"),
        ("DL380\r\n=1+1", "DL380  =1+1"),
        ('DL380 "Gen10", 2-way', 'DL380 "Gen10", 2-way'),
    ],
)
def test_no_csv_cell_starts_a_formula(text, cell):
    rows = csv_rows(report_with_text(text))
    columns = ("model", "health_findings", "kubelet_version", "csi_drivers")
    assert {rows["c"]["bmc_error"], *(rows["a"][column] for column in columns)} == {cell}


@pytest.mark.parametrize("render", [as_csv, as_html, lambda report: "\n".join(terminal_lines(report, None))])
def test_control_characters_and_broken_unicode_become_spaces(render):
    text = render(report_with_text("one\x1b\x9b\u202e\ud800two"))
    assert "one    two" in text
    assert not set(text) & set("\x1b\x9b\u202e\ud800")


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ({"report_json": "missing/r.html"}, "does not exist on the controller; create it first"),
        ({"report_json": "."}, "is a folder or a device; name a file"),
        ({"report_json": True}, "expected the path of the file to write"),
        ({"report_json": "yes"}, "expected the path of the file to write"),
        ({"report_json": "x" * 300}, "cannot be used as a path"),
        ({"report_json": "r", "report_csv": "./r"}, "is also report_json; give each format its own file"),
    ],
)
def test_a_bad_destination_is_named(given, complaint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    problems = Problems()
    read_report_settings(Variables(given, problems))
    assert [complaint in problem.message for problem in problems.found] == [True]


def test_a_link_is_followed_and_the_mode_kept(tmp_path):
    page, link = tmp_path / "page", tmp_path / "link"
    page.touch(0o600)
    link.symlink_to(page)
    write_whole(read_report_settings(Variables({"report_json": str(link), "report_csv": ""}, Problems())).json, "new →")
    assert (link.is_symlink(), page.read_bytes(), page.stat().st_mode & 0o777) == (True, "new →".encode(), 0o600)


def test_a_write_that_fails_halfway_leaves_the_old_file(tmp_path):
    page = tmp_path / "page"
    page.write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(MetalpoolError, match="File too large"):
            write_whole(page, "new" * 100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == {"page": "old"}
