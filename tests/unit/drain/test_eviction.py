"""The refusals that a lab's API server cannot be made to send on cue."""

import pytest

from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._drain.eviction import EvictionError, evict
from plugins.module_utils._kube.client import ApiError
from plugins.module_utils._kube.credentials import CredentialError
from tests.unit.placement.objects import pod


class RefusingClient:
    def __init__(self, error):
        self.error = error

    def request(self, *arguments, **options):
        raise self.error

    def get(self, path):
        return {"gitVersion": "v1.21.2"}

    def items(self, path, **query):
        return [{"metadata": {"uid": "web"}}]


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (ApiError(429, {"message": "Too many requests"}, "POST"), "the API server is throttling requests"),
        (ApiError(503, {"message": "shutting down."}, "POST"), "shutting down"),
        (MetalpoolError("connection refused"), "the API server could not be reached"),
    ],
)
def test_a_passing_refusal_is_waited_out_and_not_blamed_on_a_budget(error, cause):
    with pytest.raises(EvictionError) as caught:
        evict(RefusingClient(error), [pod("web")], timeout=0, check=lambda: None, progress=print)

    assert caught.value.left == {pod("web"): cause}


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (ApiError(404, {"message": "the server could not find the requested resource"}, "POST"), "1.22 or later"),
        (CredentialError("the plugin failed"), "the plugin failed"),
    ],
)
def test_a_refusal_that_will_not_pass_is_not_waited_for(error, said):
    with pytest.raises(MetalpoolError, match=said) as caught:
        evict(RefusingClient(error), [pod("web")], timeout=0, check=lambda: None, progress=print)
    assert not isinstance(caught.value, EvictionError), "the deadline's error quotes the same cause"
