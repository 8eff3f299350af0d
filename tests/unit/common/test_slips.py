"""Which names count as a slip for one of ours."""

import importlib

import pytest

from plugins.module_utils._common.slips import meant_by
from plugins.module_utils._common.variables import declared
from tests.lab.binaries import ROOT

ACTIONS = [importlib.import_module(f"plugins.action.{path.stem}") for path in ROOT.glob("plugins/action/[a-z]*.py")]
OURS = {each.name: each for action in ACTIONS for each in declared(*getattr(action.ActionModule, "VARIABLES", ()))}


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("metalpool_rule", "metalpool_rules"),
        ("node_lables", "node_labels"),
        ("bmc_adress", "bmc_address"),
        ("metalpool_clusterid", "metalpool_cluster_id"),
        ("node_max_disruption", "nodes_max_disruption"),
        ("nodes_labels", "node_labels"),
        ("mode_labels", "node_labels"),
        ("onde_labels", "node_labels"),
        ("node_labesl", "node_labels"),
        ("BMC_Address", "bmc_address"),
    ],
)
def test_a_letter_that_is_lost_added_wrong_or_swapped_is_a_slip(name, meant):
    assert meant_by(name, OURS) == meant


@pytest.mark.parametrize("name", ["", "n", "node_labels", "nodes_lables", "node_lab", "node_lebals", "my_node_labels"])
def test_our_own_name_and_one_further_away_are_none(name):
    assert meant_by(name, OURS) is None


def test_no_two_of_our_names_are_a_slip_apart():
    assert {name: meant for name in OURS if (meant := meant_by(name, OURS.keys() - {name}))} == {}


def test_kubesprays_nearest_names_are_no_slips():
    names = (
        *("node_labels", "node_taints", "drain_timeout", "crictl_version", "crun_version", "crio_version"),
        *("k8s_namespace", "etcd_address", "metallb_namespace", "cinder_username", "cluster_name", "dns_timeout"),
    )
    assert [name for name in names if meant_by(name, OURS)] == []


def test_the_manual_names_the_safety_settings():
    row = next(
        line for line in (ROOT / "docs/troubleshooting.md").read_text().splitlines() if "safety setting:" in line
    )
    assert set(row.split("`")[1::2]) == {name for name, each in OURS.items() if each.on_slip == "stop"}
