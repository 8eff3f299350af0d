from datetime import datetime

import pytest

from plugins.module_utils._control_plane.plan import TaintPlan, plan_evictions
from plugins.module_utils._drain.protection import protection
from plugins.module_utils._model.node import CONTROL_PLANE
from plugins.module_utils._model.pod import DO_NOT_DISRUPT, SAFE_TO_EVICT, Pod
from plugins.module_utils._model.workloads import Workloads
from tests.unit.placement.objects import node, pod

STARTED = "2025-01-01T00:00:00Z"
AN_HOUR_LATER = datetime.fromisoformat(STARTED).timestamp() + 3600


@pytest.mark.parametrize(
    ("key", "value", "started", "protected"),
    [
        (SAFE_TO_EVICT, "false", STARTED, True),
        (SAFE_TO_EVICT, "true", STARTED, False),
        (DO_NOT_DISRUPT, "true", STARTED, True),
        (DO_NOT_DISRUPT, "false", STARTED, False),
        (DO_NOT_DISRUPT, "1h30m", STARTED, True),
        (DO_NOT_DISRUPT, "1.5h", STARTED, True),
        (DO_NOT_DISRUPT, "59m", STARTED, False),
        (DO_NOT_DISRUPT, "90ms", STARTED, False),
        (DO_NOT_DISRUPT, "2d", STARTED, False),
        (DO_NOT_DISRUPT, "1s", None, True),
        (DO_NOT_DISRUPT, "0s", None, False),
    ],
)
def test_which_values_protect_a_pod(key, value, started, protected):
    live = {"metadata": {"name": "web", "annotations": {key: value}}, "status": {"startTime": started}}

    assert protection(Pod.from_api(live), AN_HOUR_LATER) == (f"{key}={value}" if protected else None)


def test_a_protected_pod_stays_on_the_control_plane_with_a_warning():
    nodes = (node("old", {CONTROL_PLANE: ""}, [f"{CONTROL_PLANE}:NoSchedule"]), node("new"))
    pods = (pod("job", metadata={"annotations": {DO_NOT_DISRUPT: "true"}}), pod())

    evicted, (warning,) = plan_evictions(TaintPlan(nodes, ""), Workloads(pods))

    assert evicted == pods[1:]
    assert warning.startswith(f"default/job stays on old: its annotation {DO_NOT_DISRUPT}=true")
