"""What a chart run tells the user."""

from plugins.module_utils._charts.leaving import CLAIM, Leftover
from plugins.module_utils._charts.result import ChartResult


def test_all_that_stays_is_named():
    names = [f"data-{number}" for number in range(40)]
    _heading, line = ChartResult(stays=[Leftover(CLAIM, "apps", name) for name in names]).as_result()["lines"]
    assert line.partition(": ")[2].split(", ") == [f"apps/{name}" for name in names]
