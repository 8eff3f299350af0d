"""The molecule scenarios run as rbac/manage.yml's account. These show what the reader's can and cannot do."""

from tests.lab.accounts import act_as


def test_the_reader_can_check_and_find_nothing_to_change_but_not_write(fleet, cluster):
    fleet.add_vm("a")
    fleet.add_vm("b")
    fleet.vars |= {"metalpool_pools": [{"name": "p"}, {"name": "q"}], "node_pool": "p"}
    fleet.vars["metalpool_cluster_id"] = cluster.api.get("namespaces", "kube-system")["metadata"]["uid"]
    assert fleet.run().code == 0
    claim = {"name": "data", "persistentVolumeClaim": {"claimName": "data"}}
    cluster.add_pod("db", nodeName="b", volumes=[claim, {"name": "key", "csi": {"driver": "keys.example.com"}}])
    act_as(fleet, "metalpool-reader")

    unchanged = fleet.run()
    assert (unchanged.code, unchanged.changed) == (0, False), unchanged
    fleet.hosts["a"]["node_pool"] = "q"
    checked = fleet.run("--check")
    assert (checked.code, checked.changed) == (0, True), checked
    explained = fleet.run("-e", "explain_namespace=kube-public", playbook="metalpool.k8s.explain")
    assert explained.code == 0, explained

    refused = fleet.run()
    assert refused.says("403", 'cannot get resource "leases"', "rbac/"), refused
    assert cluster.labels("a")["nodepool"] == "p"
