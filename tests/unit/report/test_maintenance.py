"""The report leads into maintenance and out of it."""

from dataclasses import replace

import pytest

from plugins.module_utils._model.maintenance import MAINTENANCE, OFF, REBOOT
from plugins.module_utils._report.terminal import terminal_lines
from plugins.plugin_utils._page.render import as_html
from tests.unit.nodes.world import OUT, World, node, taken_out
from tests.unit.report.fleets import BAD_DISK, NO_SECURE_BOOT, fault, report_of
from tests.unit.report.test_formats import csv_rows

RUN = "ansible-playbook -i inventory.yml metalpool.k8s."
END = f"{RUN}maintenance_end --limit a"


@pytest.fixture
def world():
    return World().add("a", "b").settle()


def steps(world, **options):
    return [(each["kind"], each["command"]) for each in report_of(world, **options)["attention"]]


def test_a_broken_server_is_started_for_its_worst_fault_and_then_ended(world):
    faults = [fault("fans", "Warning", "Fan 3"), fault("storage", "Critical", "{{ text of a BMC }}")]
    world.report("a", BAD_DISK | {"health.findings": [each["health.findings"][0] for each in faults]})
    assert steps(world) == [("fault", f"{RUN}maintenance_start --limit a -e maintenance_reason=storage-fault")] * 2
    world.take_out("a")
    assert steps(world) == [("fault", END), ("fault", END), ("maintenance", END)]


def test_only_a_server_with_a_node_of_ours_is_hardened(world):
    world.report("a", NO_SECURE_BOOT)
    assert steps(world) == [("security", f"{RUN}harden --limit a")]
    assert steps(world, nodes_owner="other") == [("security", f"{RUN}report --limit a --check --diff")]


OFF_FINDING = {"component": None, "status": "Unknown", "part": None, "message": "the server is powered off"}


@pytest.mark.parametrize(
    ("reading", "remark"),
    [
        ("Cannot connect", "its BMC could not be read"),
        ({"health.status": "Unknown", "health.findings": [OFF_FINDING]}, "the server is powered off"),
    ],
)
def test_that_it_is_down_while_out_is_shown_and_is_no_trouble(world, reading, remark):
    world.take_out("a", step=OFF)
    world.edit("a", ready=False)
    world.report("a", reading)
    lines = terminal_lines(report_of(world), None)
    assert steps(world) == [("maintenance", END)]
    assert lines[1].endswith("out for maintenance since 2027-01-15T06:00:00Z (disk), powered off")
    assert [line.strip() for line in lines[2:4]] == ["Node is not Ready", remark]
    assert lines[-1].endswith("1 out for maintenance")


def test_a_roll_may_still_be_at_work_and_a_damaged_annotation_cannot_be_ended(world):
    world.take_out("a", operation=REBOOT)
    assert report_of(world)["attention"][0]["advice"] == "Unless reboot is still running, bring it back:"
    world.edit("a", annotations={MAINTENANCE: "{"})
    assert steps(world) == [("maintenance", "kubectl --context production describe node a")]


def test_every_format_says_why_and_since_when_also_of_a_node_with_no_host(world):
    world.take_out("a")
    world.nodes["stray"] = taken_out(node("stray"), reason="<b>fan</b>")
    report = report_of(world)
    rows = csv_rows(report)
    assert [list(rows[name].items())[-5:-1] for name in "ab"] == [
        list(zip(("maintenance", "maintenance_since", "maintenance_reason", "maintenance_step"), cells, strict=True))
        for cells in (("true", "2027-01-15T06:00:00Z", "disk", "drained"), ("false", "", "", ""))
    ]
    assert f"stray ({OUT.replace('disk', '<b>fan</b>')})" in "".join(terminal_lines(report, None))
    assert [text in as_html(report) for text in (OUT, "&lt;b&gt;fan", "<b>fan")] == [True, True, False]


def test_its_pool_cannot_count_on_it_even_uncordoned(world):
    world.nodes["a"] = replace(taken_out(world.nodes["a"]), cordoned=False)
    assert report_of(world)["pools"][0]["capacity"]["unavailable"] == ["a"]
