"""The site playbook, on the demo's fleet."""

import re

import pytest

from tests.lab.__main__ import running_lab
from tests.lab.binaries import ROOT


@pytest.fixture
def fleet():
    with running_lab(ROOT / "tests/lab/demo.yml") as running:
        yield running


def site(fleet, *arguments):
    return fleet.run(*arguments, playbook="metalpool.k8s.site")


def releases(fleet):
    return {
        each["metadata"]["labels"]["name"] for each in fleet.cluster.api.list("secrets", labelSelector="owner=helm")
    }


def test_from_a_check_run_on_an_unlabelled_cluster_to_a_second_run(fleet):
    before = fleet.cluster.versions()
    checked = site(fleet, "--check")
    assert (checked.code, fleet.cluster.versions(), releases(fleet)) == (0, before, set()), checked
    assert checked.says("nifi-operator", "node_sitter_pool", "flink_operator_version"), checked

    limited = site(fleet, "--limit", "vm1*")
    assert (limited.code, releases(fleet)) == (0, set()), limited
    assert limited.says("Stackable and Flink were skipped"), limited

    fleet.bmcs["old1"].inject("down")
    applied = site(fleet)
    assert (applied.code, len(releases(fleet))) == (2, 4), applied
    assert applied.says("- old1.example.com: Cannot connect")
    assert not applied.says("were skipped, since")

    again = site(fleet, "--limit", "data*,localhost")
    assert (again.code, again.changed) == (0, False), again
    assert again.says("nifi-operator")

    skipped = site(fleet, "--skip-tags", "nodes,control_plane")
    assert (skipped.code, skipped.says("nifi-operator")) == (0, True), skipped

    alone = site(fleet, "--tags", "flink", "--skip-tags", "always")
    assert (alone.code, re.findall("^== (.*)", alone.output, re.MULTILINE)) == (0, ["Flink"]), alone


def test_a_check_run_sees_the_control_plane_as_it_would_be_opened(fleet):
    fleet.hosts["control1"], fleet.hosts["vm1"] = {"node_pool": "services"}, {}
    assert site(fleet, "--check").says("node-role.kubernetes.io/control-plane", "Nothing was changed")
    opened = site(fleet, "--check", "-e", "control_plane_workloads=allow")
    assert opened.code == 0, opened
