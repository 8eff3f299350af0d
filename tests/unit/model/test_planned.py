"""What a check run hands on to the parts that are planned after it."""

from dataclasses import replace

from plugins.module_utils._model.node import CORDON_TAINT, Node
from plugins.module_utils._model.planned import as_planned, describe_planned

CORDONED = Node("a", taints=(CORDON_TAINT,), cordoned=True)


def test_the_cordon_of_an_interrupted_drain_is_gone_once_the_nodes_would_lift_it():
    assert as_planned(CORDONED, describe_planned([replace(CORDONED, cordoned=False)])) == Node("a")


def test_any_other_cordon_stays():
    assert as_planned(CORDONED, describe_planned([CORDONED])) == as_planned(CORDONED, {}) == CORDONED
