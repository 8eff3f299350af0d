import json

import pytest

from plugins.module_utils._model.maintenance import (
    MAINTENANCE,
    Maintenance,
    Soundness,
    UnreadableMaintenanceError,
    describe_out,
    is_out,
    read_maintenance,
    with_maintenance,
)
from plugins.module_utils._model.node import Node

VERSION_1 = (
    '{"bios":{"ProcAes":"Enabled"},"boot_id":"b1","cordoned":true,"dead":true,"drivers":["csi.example.com"],'
    '"found":{"karpenter.sh/do-not-disrupt":"false"},"hardware":{"amounts":{"drives":4},'
    '"faults":[["storage","drive in box 1 bay 1","Critical"]],"health":"Degraded","insecure":["ProcAes"],'
    '"security":"Degraded"},"host":"a.example.com","lit":true,"operation":"harden","owner":"default",'
    '"reason":"INC-7","reboots":true,"run":"r1","since":"2026-01-02T03:04:05Z","step":"off","tainted":true,"version":1}'
)
RECORD = Maintenance(
    *("default", "a.example.com", 1767323045, "INC-7", "harden", "off", "r1", "b1", True, True, True, True, True),
    found={"karpenter.sh/do-not-disrupt": "false"},
    drivers=("csi.example.com",),
    bios={"ProcAes": "Enabled"},
    hardware=Soundness(
        "Degraded", (("storage", "drive in box 1 bay 1", "Critical"),), "Degraded", ("ProcAes",), {"drives": 4}
    ),
)


def annotated(text):
    return Node("a", annotations={MAINTENANCE: text})


def test_format_1_is_read_and_written():
    assert read_maintenance(annotated(VERSION_1)) == RECORD
    assert with_maintenance(Node("a"), RECORD) == annotated(VERSION_1)
    assert describe_out(annotated(VERSION_1)) == "out for maintenance since 2026-01-02T03:04:05Z (INC-7), powered off"


def test_a_node_is_out_only_while_it_has_the_annotation():
    record = Maintenance("default", "a", 0)
    node = with_maintenance(Node("a", annotations={"theirs": "1"}), record)
    back = with_maintenance(node, None)
    assert (is_out(node), read_maintenance(node)) == (True, record)
    assert (is_out(back), read_maintenance(back), back.annotations) == (False, None, {"theirs": "1"})


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ('{"version":2}', "Upgrade metalpool.k8s"),
        *((text, f"kubectl annotate node a {MAINTENANCE}-") for text in ("", "true", "[]", "{}", '{"version":1}')),
        *(
            (json.dumps(json.loads(VERSION_1) | change), "is damaged")
            for change in ({"step": "flying"}, {"since": 5}, {"lit": "no"}, {"drivers": "x"}, {"hardware": {}})
        ),
    ],
)
def test_a_newer_or_damaged_annotation_counts_as_out_and_is_never_overwritten(text, remedy):
    node = annotated(text)
    assert is_out(node)
    assert remedy in describe_out(node)
    for record in (None, RECORD):
        with pytest.raises(UnreadableMaintenanceError, match=remedy):
            with_maintenance(node, record)
