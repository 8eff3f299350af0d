from dataclasses import replace

from plugins.module_utils._drain.displacement import displaced, stranded
from plugins.module_utils._kube.nodes import list_nodes
from plugins.module_utils._kube.workloads import load_workloads

DRIVER = "disks.example.com"


def add_claim(cluster, name, rack):
    size, modes = {"storage": "1Gi"}, {"accessModes": ["ReadWriteOnce"]}
    term = {"matchExpressions": [{"key": "rack", "operator": "In", "values": [rack]}]}
    source = {
        "csi": {"driver": DRIVER, "volumeHandle": name},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}},
    }
    cluster.api.create("persistentvolumes", {"metadata": {"name": name}, "spec": {"capacity": size} | modes | source})
    claim = {"volumeName": name, "resources": {"requests": size}} | modes
    cluster.api.create("persistentvolumeclaims", {"metadata": {"name": name}, "spec": claim}, "default")


def test_a_claim_leads_to_its_driver_and_its_volumes_affinity(cluster, client):
    cluster.add_node("worker1", {"rack": "a", "storage": "yes"})
    cluster.add_node("worker2", {"rack": "b", "storage": "yes"})
    cluster.add_node("worker3", {"rack": "a"})
    registration = f"--kubelet-registration-path=/var/lib/kubelet/plugins/{DRIVER}/csi.sock"
    registrar = {"name": "registrar", "image": "app", "args": [registration]}
    cluster.add_daemon_set("disks", nodeSelector={"storage": "yes"}, containers=[registrar])
    add_claim(cluster, "data", rack="a")
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    cluster.add_deployment("database", nodeName="worker1", volumes=volumes)
    cluster.wait_running("disks", 2)
    cluster.wait_running("database")

    workloads, nodes = load_workloads(client), list_nodes(client)

    (database,) = workloads.ordinary_pods("worker1")
    (harmed,) = displaced(workloads, nodes["worker1"], replace(nodes["worker1"], labels={"rack": "a"}))
    assert harmed.pod == database
    assert f"default/disks, which runs its CSI driver {DRIVER}" in harmed.reason
    (stuck,) = stranded(workloads, [database], nodes.values())
    assert "1 Node: its volume data needs rack=a" in stuck.reason
    assert f"1 Node: its CSI driver {DRIVER} would not run there" in stuck.reason
    assert not stranded(workloads, [database], [replace(nodes["worker3"], labels=nodes["worker1"].labels)])


def test_a_nodes_limit_on_volumes_is_read(cluster, client):
    cluster.add_node("worker1")
    cluster.add_pod("web", nodeName="worker1", volumes=[{"name": "key", "csi": {"driver": DRIVER}}])
    drivers = [{"name": DRIVER, "nodeID": "1", "allocatable": {"count": 2}}, {"name": "unlimited", "nodeID": "1"}]
    cluster.api.create("csinodes", {"metadata": {"name": "worker1"}, "spec": {"drivers": drivers}})

    assert load_workloads(client).volume_limits == {"worker1": {DRIVER: 2}}
