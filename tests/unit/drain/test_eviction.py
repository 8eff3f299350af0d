"""The refusals that a lab's API server cannot be made to send on cue."""

import pytest

from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._drain import eviction
from plugins.module_utils._drain.eviction import EvictionError, evict
from plugins.module_utils._kube.client import ApiError
from plugins.module_utils._kube.credentials import CredentialError
from tests.unit.placement.objects import pod


class RefusingClient:
    def __init__(self, error, listing=None):
        self.errors = {"POST": error, "GET": listing}

    def request(self, method, *arguments, **options):
        if self.errors[method]:
            raise self.errors[method]
        return {"items": [{"metadata": {"uid": "web"}}]}

    def get(self, path):
        return {"gitVersion": "v1.21.2"}


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (ApiError(429, {"message": "Too many requests"}, "POST"), "the API server is throttling requests"),
        (ApiError(503, {"message": "shutting down."}, "POST"), "shutting down"),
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


@pytest.mark.parametrize(
    "client",
    [
        RefusingClient(MetalpoolError("No answer.")),
        RefusingClient(None, listing=MetalpoolError("No answer.")),
        RefusingClient(None, listing=ApiError(500, {"message": "No answer"}, "GET")),
    ],
)
def test_an_outage_at_the_deadline_is_not_blamed_on_the_pods(client):
    with pytest.raises(MetalpoolError, match=r"outage of the API server.*No answer") as caught:
        evict(client, [pod("web")], timeout=0, check=lambda: None, progress=print)
    assert not isinstance(caught.value, EvictionError)


def test_an_outage_that_costs_the_lease_is_named_as_the_cause():
    said = []

    def check():
        if said:
            raise MetalpoolError("lost the Lease")

    with pytest.raises(MetalpoolError, match="outage of the API server"):
        evict(RefusingClient(MetalpoolError("No answer.")), [pod("web")], timeout=60, check=check, progress=said.append)


def test_a_long_wait_says_which_pods_it_is_for(monkeypatch):
    monkeypatch.setattr(eviction, "_REMIND_EVERY", 1e-9)
    said = []
    with pytest.raises(EvictionError):
        evict(RefusingClient(None), [pod("web")], timeout=0, check=lambda: None, progress=said.append)
    assert said[-1] == "Waiting for up to 0 s more for default/web (evicted, but still terminating)"


def test_an_outage_that_has_passed_is_forgotten():
    client = RefusingClient(None, listing=MetalpoolError("No answer."))

    def recover(message):
        if "unavailable" in message:
            client.errors["GET"] = None

    with pytest.raises(EvictionError, match="still terminating"):
        evict(client, [pod("web")], timeout=2, check=lambda: None, progress=recover)
