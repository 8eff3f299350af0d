import csv
import io

from plugins.module_utils._report.spreadsheet import as_csv
from plugins.module_utils._report.terminal import terminal_lines
from plugins.plugin_utils._page.render import as_html
from tests.unit.nodes.world import HOUR, World
from tests.unit.report.fleets import fault, machine, report_of

KEEPS_FAILING = "bay 3 keeps failing: 3 faults since 2027-01-15"


def failing(*serials):
    """Its drive fails for an hour, once for each serial."""
    world = World(nodes_max_disruption="100%").add("a").settle()
    for serial in serials:
        for reading in (fault("storage", "Critical", "bay 3", serial=serial), None):
            world.report("a", reading)
            world.run(after=HOUR)
    return world


def test_every_format_has_the_faults_and_the_part_that_keeps_failing():
    report = report_of(failing("S1", "S1", "S2"))
    assert machine(report, "a")["node"]["faults"][0] == {
        "component": "storage",
        "part": "bay 3",
        "severity": "Critical",
        "since": "2027-01-15T09:00:00Z",
        "until": "2027-01-15T10:00:00Z",
        "serial": "S1",
        "recurring": True,
    }
    [entry] = report["attention"]
    assert (entry["kind"], entry["summary"]) == ("recurring", KEEPS_FAILING)
    assert entry["reason"] == "it has had the serial numbers S1, S2, so suspect its slot or cable"
    assert "maintenance_start --limit a" in entry["command"]
    assert terminal_lines(report, None)[1:7] == [
        f"a     -     OK      OK        {KEEPS_FAILING}",
        "",
        "NODE  LAST FAULTS              FROM (UTC)        TO",
        "a     storage Critical: bay 3  2027-01-15 13:00  2027-01-15 14:00",
        "      storage Critical: bay 3  2027-01-15 11:00  2027-01-15 12:00",
        "      storage Critical: bay 3  2027-01-15 09:00  2027-01-15 10:00",
    ]
    line = "storage Critical: bay 3, from 2027-01-15 09:00 to 2027-01-15 10:00 UTC"
    [row] = csv.DictReader(io.StringIO(as_csv(report)))
    assert (row["last_faults"].split(" | ")[0], row["attention"]) == (line, KEEPS_FAILING)
    assert line in as_html(report)
    assert "keeps failing" in as_html(report)


def test_twice_is_not_enough_and_a_quiet_month_ends_it():
    assert report_of(failing("S1", "S1"))["attention"] == []
    world = failing("S1", "S1", "S1")
    assert [entry["reason"] for entry in report_of(world)["attention"]] == [None]
    world.now += 30 * 24 * HOUR
    assert report_of(world)["attention"] == []


def test_the_terminal_counts_the_histories_of_a_storm():
    world = World().add(*(f"n{number}" for number in range(20)), hardware=fault("fans", "Warning", "Fan 1")).settle()
    cut, whole = (terminal_lines(report_of(world), rows) for rows in (40, None))
    assert [sum(line.endswith("not ended") for line in lines) for lines in (cut, whole)] == [8, 20]
    assert any(line.startswith("12 more machines with faults on record") for line in cut)
