from tests.integration.output.expected import expect
from tests.lab.bmc.accounts import ADMIN_PASSWORD

STRAY = "no longer in the inventory"


def test_the_job_fails_the_host_whose_bmc_refuses_and_no_other(fleet, awx):
    fleet.add_server("c")
    awx.launch("nodes")
    fleet.bmcs["c"].inject("refuse-login")
    job = awx.launch("nodes")
    assert (job.code, job.failures, list(job.failed_events)) == (2, {"c.example.com": 1}, ["c.example.com"]), job
    assert job.failed_events["c.example.com"].startswith("Its BMC refused the login.")
    assert "b.example.com" not in job.output
    expect("awx-refused-login", job, fleet)

    fleet.hosts["b"]["node_taints"] = ["dedicated"]
    job = awx.launch("nodes", {"nodes_drain": "perhaps"})
    assert job.failures == {"b.example.com": 1}, job
    expect("awx-bad-input", job, fleet)


def test_a_slice_does_not_take_the_other_slices_nodes_for_strays(fleet, awx):
    slices = [awx.launch("nodes", hosts=[name]) for name in "ab"]
    assert [(job.code, job.says(STRAY)) for job in slices] == [(0, False), (0, False)], slices
    assert [fleet.cluster.labels(name)["health"] for name in "ab"] == ["OK", "OK"]

    del fleet.hosts["a"]
    whole = awx.launch("nodes", {"awx_workflow_job_name": "nightly"})
    assert whole.says(STRAY), whole


def test_a_report_job_publishes_its_summary(fleet, awx):
    fleet.bmcs["b"].inject("refuse-login")
    job = awx.launch("report", {"report_rows": "1"})
    assert (job.code, job.says("1 more not shown")) == (0, True), job

    summary, totals, attention = (job.artifacts[f"report_{name}"] for name in ("summary", "totals", "attention"))
    assert [line.split()[0] for line in summary[:3]] == ["NODE", "a", "b"]
    assert summary[-1].startswith("2 machines, 1 unreadable")
    assert (totals["machines"], totals["unreadable"]) == (2, 1)
    assert [(each["name"], each["kind"]) for each in attention] == [("b", "unreadable")]


def test_explain_and_site_run_on_their_credentials_and_answers(fleet, awx):
    fleet.cluster.add_pod("lost", nodeSelector={"nodepool": "gpu"})
    expected = {
        "explain": ({"explain_pod": "default/lost", "explain_namespace": ""}, "nodepool=gpu"),
        "site": ({"nodes_drain": "false"}, "2 Nodes, 2 changed"),
    }
    for name, (answers, phrase) in expected.items():
        job = awx.launch(name, answers)
        assert (job.code, job.says(phrase)) == (0, True), job


def test_maintenance_needs_a_limit_and_writes_to_the_bmc_with_the_admins_credential(fleet, awx):
    before = fleet.cluster.versions()
    for name, limit in (("reboot", None), ("maintenance_start", ",")):
        job = awx.launch(name, {"maintenance_max_nodes": "2"}, limit=limit)
        assert (job.code, job.says("limit: this job needs one; name the hosts")) == (2, True), job
    preview = awx.launch("harden", check=True)
    assert (preview.code, fleet.cluster.versions()) == (0, before), preview

    answers = {"maintenance_reason": "a disk", "maintenance_power_off": "true", "maintenance_approve": ""}
    job = awx.launch("maintenance_start", answers, limit="a.example.com")

    assert job.code == 0, job
    assert [fleet.cluster.node(name)["spec"].get("unschedulable", False) for name in "ab"] == [True, False]
    assert [fleet.bmcs[name].host.phase for name in "ab"] == ["off", "running"]
    assert ADMIN_PASSWORD not in job.output


def test_what_trust_shows_can_be_committed_to_the_project(fleet, awx):
    fleet.add_server("c", bmc={"self_signed": True})
    fleet.vars["bmc_trust_file"] = "bmc_fingerprints.txt"
    shown = awx.launch("trust", {"trust_accept": ""})
    assert shown.code == 0, shown
    added = [line[1:] for line in shown.output.splitlines() if line.startswith("+") and not line.startswith("+++")]
    (awx.project / "bmc_fingerprints.txt").write_text("\n".join(added))

    job = awx.launch("nodes")

    assert job.code == 0, job
    assert fleet.cluster.labels("c")["health"] == "OK"
