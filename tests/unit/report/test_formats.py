import csv
import io
import resource
from pathlib import Path

import pytest

from plugins.module_utils._common.errors import MetalpoolError, Problems
from plugins.module_utils._common.files import write_whole
from plugins.module_utils._common.variables import Variables
from plugins.module_utils._report.settings import read_report_settings
from plugins.module_utils._report.spreadsheet import as_csv
from plugins.module_utils._report.terminal import terminal_lines
from plugins.plugin_utils._page.render import as_html
from tests.unit.nodes.world import World
from tests.unit.report.fleets import SERVER, large_report, report_of, report_with_text, troubled_report


def csv_rows(report):
    return {row["host"]: row for row in csv.DictReader(io.StringIO(as_csv(report)))}


def test_the_terminal_shows_machines_pools_firmware_and_causes():
    assert (
        "\n".join(terminal_lines(troubled_report(), 40)) + "\n" == Path(__file__).with_name("terminal.txt").read_text()
    )


def test_a_long_table_keeps_the_most_urgent_and_says_how_to_see_the_rest():
    report = large_report(120)
    names = [line.split()[0] for line in terminal_lines(report, 2) if line.startswith("worker")]
    assert names == ["worker1", "worker101"]
    assert any(line.startswith("118 more not shown; set report_rows=all") for line in terminal_lines(report, 2))
    assert sum(line.startswith("worker") for line in terminal_lines(report, None)) == 120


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
    assert {column for column, cell in rows["spare1"].items() if cell} == {"host"}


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
