from dataclasses import replace

import pytest

from plugins.module_utils._drain.budgets import DisruptionBudget, foresee
from tests.unit.placement.objects import pod

WEB = replace(pod(metadata={"labels": {"app": "web"}}), ready=True)
UNREADY = replace(WEB, ready=False)


def budget(healthy=2, needed=2, expected=2, namespace="default", **spec):
    status = {"currentHealthy": healthy, "desiredHealthy": needed, "expectedPods": expected}
    return DisruptionBudget.from_api(
        {
            "metadata": {"namespace": namespace, "name": "web"},
            "spec": {"selector": {"matchLabels": {"app": "web"}}} | spec,
            "status": status | {"disruptionsAllowed": max(healthy - needed, 0)},
        }
    )


@pytest.mark.parametrize(
    ("evicted", "budgets", "outcome"),
    [
        (WEB, [budget()], "fails"),
        (WEB, [budget(expected=3)], "warns"),
        (WEB, [budget(needed=1)], ""),
        (WEB, [budget(needed=1), budget(needed=1, selector={})], "fails"),
        (WEB, [budget(namespace="other"), budget(selector=None)], ""),
        (WEB, None, "warns"),
        (replace(WEB, phase="Pending"), [budget()], ""),
        (replace(WEB, terminating=True), [budget()], ""),
        (UNREADY, [budget(expected=3)], ""),
        (UNREADY, [budget(healthy=1, expected=3)], "warns"),
        (UNREADY, [budget(healthy=1, unhealthyPodEvictionPolicy="AlwaysAllow")], ""),
    ],
)
def test_a_block_that_cannot_clear_fails_and_one_that_may_warns(evicted, budgets, outcome):
    forecast = foresee([evicted], budgets)

    assert "fails" * len(forecast.failures) + "warns" * len(forecast.warnings) == outcome
    assert forecast.blocked == ((evicted,) if outcome == "fails" else ())
