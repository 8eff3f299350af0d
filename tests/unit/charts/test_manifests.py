import pytest

from plugins.module_utils._charts.manifests import by_state
from plugins.module_utils._common.errors import InvalidInputError, Problems
from plugins.module_utils._common.variables import Variables

NAMED = {"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a", "namespace": "b"}}


def split(*entries):
    variables = Variables({}, Problems())
    found = by_state(variables, "things", entries)
    variables.problems.raise_if_any()
    return found


@pytest.mark.parametrize("given", [{}, {"state": "present"}, {"state": ""}, {"state": None}])
def test_an_entry_is_present_by_default_and_its_state_is_not_sent(given):
    assert split(NAMED | {"spec": {"state": "absent"}} | given) == ([NAMED | {"spec": {"state": "absent"}}], [])


def test_an_absent_entry_is_cut_down_to_what_identifies_it():
    whole = NAMED | {"metadata": NAMED["metadata"] | {"labels": {"a": "b"}}, "spec": 1, "state": "absent"}
    assert split(whole) == ([], [NAMED])


@pytest.mark.parametrize("state", ["absnet", "deleted", False, {"absent": True}])
def test_another_state_is_refused(state):
    with pytest.raises(InvalidInputError, match=r"things\[Thing a\]: state: .* is not a choice"):
        split(NAMED | {"state": state})


@pytest.mark.parametrize("kind", ["PersistentVolumeClaim", "PersistentVolume", "Namespace", "CustomResourceDefinition"])
def test_what_holds_data_is_never_removed(kind):
    with pytest.raises(InvalidInputError, match=r"state: absent could destroy .* kubectl delete"):
        split(NAMED | {"kind": kind, "state": "absent"})
