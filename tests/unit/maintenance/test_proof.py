from dataclasses import replace

import pytest

from plugins.module_utils._maintenance.proof import (
    awaited_of_daemons,
    awaited_of_node,
    deteriorations,
    soundness,
    unknowns,
)
from plugins.module_utils._model.maintenance import Maintenance
from tests.unit.nodes.world import World, facts, node

RECORD = Maintenance("default", "a", 0, boot_id="old", drivers=("csi.example.com",))


def faulty(*faults):
    findings = [
        dict(zip(("component", "part", "status"), each.split(), strict=True)) | {"message": each} for each in faults
    ]
    return facts({"health.status": "Degraded" if faults else "OK", "health.findings": findings})


@pytest.mark.parametrize(
    ("boot", "reboots", "ready", "awaited"),
    [
        ("old", True, True, "its Node to report a new bootID"),
        ("new", True, False, "its Node to be Ready"),
        ("new", True, True, None),
        ("old", False, True, None),
    ],
)
def test_a_ready_node_may_not_have_rebooted_yet(boot, reboots, ready, awaited):
    assert awaited_of_node(node("a", info={"bootID": boot}, ready=ready), replace(RECORD, reboots=reboots)) == awaited


def test_every_daemon_set_that_belongs_there_and_every_driver_is_awaited():
    world = World().add("a").add_daemon_set("cni", {}).add_daemon_set("gpu", {"gpu": "yes"})
    daemon_sets, pod = world.target().workloads().daemon_sets, replace(world.pods[0], ready=True)

    def awaited(pods, drivers=RECORD.drivers):
        return awaited_of_daemons(replace(world.nodes["a"], cordoned=True), RECORD, pods, daemon_sets, drivers)

    assert awaited([pod]) is None
    assert awaited([]) == awaited([replace(pod, terminating=True)]) == "a pod of DaemonSet default/cni"
    assert awaited([replace(pod, ready=False)]) == "the pod default/cni-a to be Ready"
    assert awaited([pod], ()) == "the CSI driver csi.example.com to register"


def test_a_static_pod_is_awaited_and_an_ordinary_one_is_not():
    world = World().add("a")
    for name in ("etcd", "web"):
        world.add_pod(name, "a", owner="Node")
    pods = [replace(pod, ready=False, static=pod.name == "etcd") for pod in world.pods]
    assert awaited_of_daemons(world.nodes["a"], RECORD, pods, [], RECORD.drivers) == "the pod default/etcd to be Ready"


@pytest.mark.parametrize(
    ("before", "after", "is_worse"),
    [
        ((), ("memory dimm1 Warning",), True),
        (("storage bay1 Critical",), (), False),
        (("storage bay1 Critical",), ("storage bay1 Critical",), False),
        (("storage bay1 Critical",), ("storage volume1 Warning",), False),
        (("storage bay1 Critical",), ("storage bay2 Critical",), True),
        (("storage bay1 Warning",), ("storage bay1 Critical",), True),
        (("storage bay1 Critical",), ("fans fan1 Warning",), True),
        (("storage bay1 Critical",), ("storage bay1 Critical", "storage bay5 Warning"), True),
    ],
)
def test_worse_is_a_new_fault_but_not_a_repair_under_way(before, after, is_worse):
    assert list(deteriorations(soundness(faulty(*before)), faulty(*after))) == list(after[-1:]) * is_worse


def test_a_part_that_has_vanished_or_a_setting_that_was_lost_is_worse():
    lost = {"setting": "ProcAes", "value": "Disabled", "message": "ProcAes is Disabled"}
    after = facts({"memory.gib": 96, "security.status": "Degraded", "security.findings": [lost]})
    assert list(deteriorations(soundness(facts()), after)) == [
        "ProcAes is Disabled",
        "GiB of memory: 96, down from 128",
    ]
    assert list(deteriorations(soundness(after), after)) == list(deteriorations(soundness(after), facts())) == []


def test_what_could_be_read_before_is_waited_for():
    blind = facts({"health.status": "Unknown", "memory.gib": None})
    assert unknowns(soundness(facts()), blind) == "its BMC to report health and the GiB of memory again"
    assert unknowns(soundness(blind), blind) is unknowns(None, blind) is None
