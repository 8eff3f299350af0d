import json
import subprocess
from dataclasses import replace

import pytest
from ansible.parsing.splitter import parse_kv

from plugins.module_utils._common.commands import Invocation, Withheld

RUN = Invocation(("site.yml",), ("-i", "prod"), {"nodes_approve": "a", "nodes_drain": "true"}, "rack1", ("health",))
JOB = Invocation(("awx/playbooks/report.yml",), ("-i", "/runner/inventory/hosts"), awx_template="dc1 report")


def pasted(command, **environment):
    """The words that a shell hands to the program, or None if it refuses."""
    script = f"printf '%s\\0' {command}"
    done = subprocess.run(["/bin/sh", "-c", script], env=environment, capture_output=True, text=True, check=False)
    return None if done.returncode else done.stdout.split("\0")[:-1]


def test_the_same_run_keeps_all_that_it_was_given():
    assert replace(RUN, check=True).command() == (
        "ansible-playbook -i prod site.yml --limit rack1 --tags health -e nodes_approve=a -e nodes_drain=true "
        "--check --diff"
    )
    assert RUN.command(limit=[], variables={"nodes_approve": "b", "nodes_drain": None}) == (
        "ansible-playbook -i prod site.yml --tags health -e nodes_approve=b"
    )


def test_another_playbook_gets_the_input_but_no_tags_and_no_approval():
    assert replace(RUN, check=True).command("nodes", limit=["a", "b"]) == (
        "ansible-playbook -i prod metalpool.k8s.nodes --limit a,b -e nodes_drain=true"
    )


def test_a_playbook_on_localhost_gets_no_limit():
    assert "--limit" not in RUN.command("explain")


@pytest.mark.parametrize("value", ["a,b", "two words", "it's", "$(id)", "a=b", "", "a\nb", 0, False, ["a"], {"a": "*"}])
def test_a_value_survives_the_shell_and_ansible(value):
    *words, given = pasted(Invocation(options=("-i", "my hosts.yml"), limit="a:!b").command(variables={"x": value}))
    assert words == ["ansible-playbook", "-i", "my hosts.yml", "metalpool.k8s.nodes", "--limit", "a:!b", "-e"]
    assert (json.loads if given.startswith("{") else parse_kv)(given) == {"x": value}


def test_a_secret_comes_from_the_shell_which_refuses_to_run_without_it():
    command = Invocation(variables={"bmc_password": Withheld()}).command()
    assert parse_kv(pasted(command, BMC_PASSWORD="two words")[-1]) == {"bmc_password": "two words"}
    assert pasted(command) is None


def test_in_awx_it_says_what_to_launch():
    assert JOB.command("nodes", limit=["a"], variables={"nodes_approve": "a"}) == (
        'In AWX, launch "dc1 nodes" with the limit a and nodes_approve=a'
    )
    assert (
        replace(JOB, awx_workflow="dc1 plan, approve, apply").command() == 'In AWX, launch "dc1 plan, approve, apply"'
    )
    assert replace(JOB, awx_template="dc1 apply").command(check=True) == 'In AWX, launch "dc1 plan, approve, apply"'
    assert replace(JOB, awx_template="Nightly").command("trust") == "In AWX, launch a template of metalpool.k8s.trust"
