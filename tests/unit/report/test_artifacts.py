import json
from copy import deepcopy

from plugins.module_utils._report.artifacts import as_artifacts
from plugins.module_utils._report.terminal import summary, terminal_lines
from tests.unit.report.fleets import datacentre_report, report_with_text, troubled_report


def test_they_hold_the_report_as_it_is_shown_with_its_totals_and_troubles():
    report = troubled_report()
    artifacts = as_artifacts(report)
    assert artifacts["summary"] == terminal_lines(report, 40, brief=True)
    assert artifacts["totals"] == report["totals"]
    assert artifacts["attention"] == [
        {key: each[key] for key in ("name", "host", "kind", "level", "summary")} for each in report["attention"]
    ]


def test_they_do_not_grow_with_the_fleet_and_keep_the_worst_and_the_totals():
    report = deepcopy(datacentre_report())
    report["attention"] *= 20
    report["pools"] *= 200
    artifacts = as_artifacts(report)
    assert (len(artifacts["summary"]), len(artifacts["attention"])) == (403, 100)
    assert artifacts["summary"][-3].startswith("The job's output has the rest: ")
    assert artifacts["summary"][-1] == summary(report)
    assert artifacts["attention"][0]["summary"] == report["attention"][0]["summary"]


def test_what_a_bmc_says_is_cut_and_printable():
    artifacts = as_artifacts(report_with_text("\0" + "x" * 100_000))
    texts = [*artifacts["summary"], *(each["summary"] for each in artifacts["attention"])]
    assert max(map(len, texts)) == 400
    assert "\\u0000" not in json.dumps(artifacts)  # PostgreSQL cannot store it.
