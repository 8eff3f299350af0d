from tests.lab.bmc.trees import load_capture


def test_a_check_run_shows_new_faults_and_its_suggested_line_clears_the_spare_ports(fleet):
    fleet.add_server("cabled", {"uuid": ""}, tree=load_capture("ilo5-dl325-gen10plus"))
    fleet.add_server("unpowered").fail("supply")
    preview = fleet.run("--check", "--tags", "health")
    assert "power supply in bay 1 (spare part 800100-001)" in preview.output
    assert 'nodes_spare_ports: ["94:40:c9:5c:86:bd", "14:02:ec:d9:3a:a1"]' in preview.output

    fleet.hosts["cabled"]["nodes_spare_ports"] = ["94:40:c9:5c:86:bd", "14:02:ec:d9:3a:a1"]
    assert fleet.run("--tags", "health").code == 0
    labels = {name: fleet.cluster.node(name)["metadata"]["labels"]["health"] for name in fleet.hosts}
    assert labels == {"cabled": "OK", "unpowered": "Degraded"}
