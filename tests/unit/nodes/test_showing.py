from plugins.module_utils._kube.client import ApiError
from plugins.module_utils._kube.transport import UnreachableError
from plugins.module_utils._model.node import Node
from plugins.module_utils._nodes import showing
from plugins.module_utils._nodes.news import News
from tests.unit.nodes.world import World

THROTTLED = ApiError(429, {}, "POST")


def send(monkeypatch, count, errors):
    """Returns the number of attempts, and the warnings."""
    attempts, left = [], iter(errors)

    def write_event(*arguments):
        attempts.append(arguments)
        if error := next(left, None):
            raise error

    monkeypatch.setattr(showing, "write_event", write_event)
    monkeypatch.setattr(showing, "_THROTTLED_PAUSE", 0)
    news = [(Node("a"), News("a", "fence", "Fenced", "is fenced", True))] * count
    warnings = showing.write_events(None, news, World().fleet(nodes_workers=1).policy)
    return len(attempts), warnings


def test_a_storm_does_not_wait_for_each_event_to_fail(monkeypatch):
    errors = [None, UnreachableError("It timed out.")]
    assert send(monkeypatch, 2000, errors) == (2, ["1999 Events could not be written. It timed out."])


def test_throttling_is_sat_out_until_the_deadline(monkeypatch):
    assert send(monkeypatch, 2, [THROTTLED] * 3) == (5, [])
    monkeypatch.setattr(showing, "EVENTS_DEADLINE", 0)
    late = "2 Events could not be written. The API server did not take them all within 0 s."
    assert send(monkeypatch, 2, []) == (0, [late])
