import pytest

from plugins.module_utils._model.faults import FAULTS, Fault, UnreadableFaultsError, read_faults, with_faults
from plugins.module_utils._model.node import Node

# Every later release must open this.
FORMAT_1 = (
    '{"faults":[{"component":"storage","part":"drive in box 1 bay 3","serial":"S4YPNA0R301742","severity":"Critical",'
    '"since":"2027-01-15T08:00:00Z","until":"2027-01-15T09:00:00Z"},'
    '{"component":"fans","severity":"Warning","since":"2027-01-15T10:00:00Z"}],"version":1}'
)


def test_format_1_opens_and_is_written_the_same():
    node = Node("a", annotations={FAULTS: FORMAT_1})
    assert read_faults(node) == (
        Fault("storage", "drive in box 1 bay 3", "Critical", 1_800_000_000, 1_800_003_600, "S4YPNA0R301742"),
        Fault("fans", None, "Warning", 1_800_007_200),
    )
    assert with_faults(Node("a"), read_faults(node)) == node


@pytest.mark.parametrize(
    ("sound", "damaged"),
    [
        (FORMAT_1, "[]"),
        ('"version":1', '"version":"1"'),
        ('"Warning"', '"Bad"'),
        ('"fans"', "7"),
        ("2027-01-15T10:00:00Z", "noon"),
        ("2027-01-15T10:00:00Z", "9999-12-31T23:00:00-12:00"),
    ],
)
def test_damage_is_told_with_its_remedy(sound, damaged):
    with pytest.raises(UnreadableFaultsError, match=f"kubectl annotate node a {FAULTS}-"):
        read_faults(Node("a", annotations={FAULTS: FORMAT_1.replace(sound, damaged)}))
