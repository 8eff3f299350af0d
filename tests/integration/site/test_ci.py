"""The commands of ci/, run as their runners would run them, on the lab."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.integration.site.forge import MERGED, NUMBER, PERSON, TOKEN, serving_forge
from tests.lab import binaries
from tests.lab.ansible import Run


def shell(script, environment, folder):
    done = subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script],
        env=environment,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    return Run(done.returncode, done.stdout)


def github(job, environment, folder, forge, commit):
    workflow = yaml.safe_load((binaries.ROOT / "ci/github-actions.yml").read_text())
    kubeconfig = Path(environment.pop("KUBECONFIG")).read_text()
    context = {
        "github.token": TOKEN,
        "github.event.pull_request.number": str(NUMBER),
        **dict.fromkeys(("secrets.BMC_USERNAME", "secrets.BMC_PASSWORD"), ""),
        f"secrets.{'APPLY' if job == 'apply' else 'PLAN'}_KUBECONFIG": kubeconfig,
    }
    environment |= {"GITHUB_API_URL": forge.url, "GITHUB_REPOSITORY": "team/site", "GITHUB_SHA": commit}
    environment |= {"RUNNER_TEMP": str(folder), "GITHUB_STEP_SUMMARY": str(folder / "plan.md")}
    runs = []
    for step in workflow["jobs"][job]["steps"]:
        if "run" in step and ("if" in step or not any(run.code for run in runs)):
            given = {
                name: re.sub(r"\$\{\{ (.*?) \}\}", lambda found: context[found[1]], value)
                for name, value in (workflow["env"] | step["env"]).items()
            }
            runs.append(shell(step["run"], environment | given, folder))
    return Run(max(run.code for run in runs), "".join(run.output for run in runs))


def gitlab(job, environment, folder, forge, commit):
    pipeline = yaml.safe_load((binaries.ROOT / "ci/gitlab-ci.yml").read_text())
    environment[f"{'APPLY' if job == 'apply' else 'PLAN'}_KUBECONFIG"] = environment.pop("KUBECONFIG")
    environment |= {"CI_API_V4_URL": f"{forge.url}/api/v4", "CI_PROJECT_ID": "1", "CI_COMMIT_SHA": commit}
    environment |= {"COMMENT_TOKEN": TOKEN, **pipeline["variables"]}
    environment |= {"CI_MERGE_REQUEST_IID": str(NUMBER)} if job == "plan" else {}
    run = shell("\n".join(pipeline[job]["script"]), environment, folder)
    after = shell("\n".join(pipeline[job].get("after_script", ())), environment, folder)
    return Run(run.code, run.output + after.output)


@pytest.mark.parametrize("runner", [github, gitlab])
def test_a_merge_applies_the_plan_that_was_reviewed_and_the_night_finds_drift(fleet, runner):
    def run(job, commit=MERGED):
        fleet.write_inventory()
        path = os.pathsep.join([str(binaries.ci_tools()), fleet.environment["PATH"]])
        return runner(job, fleet.environment | {"PATH": path}, fleet.directory, forge, commit)

    def taints():
        return [each["key"] for each in fleet.cluster.api.get("nodes", "a")["spec"].get("taints", ())]

    for name in "ab":
        fleet.add_vm(name)
    fleet.vars |= {"metalpool_pools": [{"name": "all", "min_nodes": 2}], "node_pool": "all"}
    fleet.hosts["a"]["node_taints"] = ["reserved:NoSchedule"]
    with serving_forge() as forge:
        for _ in range(120):
            forge.add("Talk that fills a page", PERSON)
        assert run("apply").says("has no plan that passed")
        planned = run("plan")
        assert planned.code == 0, planned
        comment = forge.comments[-1]["body"]
        assert "`+taint reserved:NoSchedule` (`in node_taints`)" in comment
        assert "Goes through only if this plan is approved" in comment
        forge.add(re.sub("`p1-.*`", f"`p1-{'0' * 16}`", comment), PERSON)

        assert run("apply", "pushed").says("This commit came with no")
        fleet.hosts["b"]["node_labels"] = {"slipped": "in"}
        assert (run("apply").says("the plan has changed since it was approved, in: Nodes"), taints()) == (True, [])
        del fleet.hosts["b"]["node_labels"]
        applied = run("apply")
        assert (applied.code, taints()) == (0, ["reserved"]), applied

        quiet = run("drift")
        assert quiet.code == 0, quiet
        fleet.cluster.api.patch("nodes", "b", {"metadata": {"labels": {"nodepool": None}}})
        drifted = run("drift")
        assert (drifted.code, drifted.says("metalpool_fail_on_changes is set")) == (2, True), drifted
        assert "Node `b`: `+nodepool=all`" in (fleet.directory / "plan.md").read_text()
