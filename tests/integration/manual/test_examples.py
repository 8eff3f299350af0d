"""Every YAML block of the manual is of a known kind, and whatever reads that kind accepts it."""

import json
import re
import subprocess

import pytest
import yaml

from plugins.module_utils._common.errors import Problems
from plugins.module_utils._common.syntax import read_marks
from plugins.module_utils._common.variables import Variables
from plugins.module_utils._nodes.hosts import MARKS
from plugins.module_utils._pools.settings import read_pools
from tests.docs import reference
from tests.docs.blocks import PAGES, blocks
from tests.docs.declared import all_variables
from tests.lab.binaries import ROOT

DECLARED = all_variables()
AWX_SETTINGS = {name for path in ROOT.glob("awx/**/*.yml") for name in re.findall(r"\bawx_\w+", path.read_text())}
# A mapping's kind goes by a key at its top. Any other mapping must be a set of the collection's variables.
KINDS = {
    "all": "inventory",
    "plugin": "inventory plugin",
    "server1": "hosts.json",
    "apiVersion": "Kubernetes' own",
    "scrape_configs": "Prometheus's own",
    "kubelet_custom_flags": "kubespray's own",
}
BLOCKS = [block for page in PAGES for block in blocks(page)]


def kind_of(content):
    if isinstance(content, list):
        return "plays" if {"hosts", "import_playbook", "ansible.builtin.import_playbook"} & {*content[0]} else "tasks"
    return next((kind for key, kind in KINDS.items() if key in content), "variables")


def of_kind(*kinds):
    """The place, the text and the content of each YAML document."""
    found = [
        (str(block), text, content)
        for block in BLOCKS
        if block.language == "yaml"
        for text in re.split(r"(?m)^---\n", block.text)
        if (content := yaml.safe_load(text)) is not None and kind_of(content) in kinds
    ]
    assert found
    return found


def save(folder, place, text):
    """Under a name that leads from Ansible's message back to the page."""
    path = folder / (re.sub(r"\W", "_", place) + ".yml")
    path.write_text(text)
    return path


def accepted(environment, *command):
    strict = environment | {"ANSIBLE_CONFIG": str(ROOT / "inventories/ansible.cfg")}
    done = subprocess.run(command, env=strict, input="", capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def listed(environment, *sources):
    arguments = (f"--inventory={each}" for each in sources)
    return json.loads(accepted(environment, "ansible-inventory", "--list", *arguments))["_meta"]["hostvars"]


def steps_in(steps):
    """Each play, task and role with parameters, however deep."""
    for step in steps:
        if isinstance(step, dict):
            yield step
            for key in ("roles", "pre_tasks", "tasks", "post_tasks", "handlers", "block", "rescue", "always"):
                yield from steps_in(step.get(key, ()))


def variables_in(group):
    yield group.get("vars", {})
    yield from filter(None, group.get("hosts", {}).values())
    for child in filter(None, group.get("children", {}).values()):
        yield from variables_in(child)


def mistakes(given):
    """A value that is a template, or names one of the reader's files, has only its name checked."""
    unknown = [name for name in given if name not in {*DECLARED, *AWX_SETTINGS} and not name.startswith("ansible_")]
    literal = {
        name: value
        for name, value in given.items()
        if name in DECLARED and DECLARED[name].spec["type"] != "path" and not (isinstance(value, str) and "{{" in value)
    }
    variables = Variables(literal, Problems())
    for name in literal:
        variables.get(DECLARED[name])
    read_pools(variables)
    read_marks(variables, *MARKS)
    return [f"{name}: no such variable" for name in unknown] + [
        f"{each.variable}: {each.message}" for each in variables.problems.found
    ]


def test_no_yaml_hides_under_another_name():
    others = [each for each in BLOCKS if each.language not in ("yaml", "json", "python", "sh", "text")]
    assert [str(each) for each in others if re.search(r"(?m)^[ -]*[\w.]+:\s", each.text)] == []


def test_no_table_has_been_wrapped_like_a_paragraph():
    lines = ((page, line) for page in PAGES for line in (ROOT / page).read_text().splitlines())
    assert [page for page, line in lines if "| --- |" in line and line.strip("|- ")] == []


def test_ansible_accepts_the_plays_and_tasks(environment, tmp_path):
    plays = [{"import_playbook": str(save(tmp_path, place, text))} for place, text, _ in of_kind("plays")]
    tasks = [{"import_tasks": str(save(tmp_path, place, text))} for place, text, _ in of_kind("tasks")]
    (tmp_path / "all.yml").write_text(json.dumps([*plays, {"hosts": "all", "tasks": tasks}]))
    quiet = environment | {"ANSIBLE_HOST_PATTERN_MISMATCH": "ignore"}
    accepted(quiet, "ansible-playbook", "--syntax-check", "--inventory=localhost,", tmp_path / "all.yml")


def test_the_tasks_give_our_modules_only_options_that_they_have():
    """Ansible looks at those only when it runs a task."""
    calls = [
        (place, module, options or {})
        for place, _, content in of_kind("plays", "tasks")
        for step in steps_in(content)
        for module, options in step.items()
        if module.startswith("metalpool.k8s.")
    ]
    documented = reference.ansible_doc("module", *{module for _, module, _ in calls})
    known = {module: each["doc"].get("options", {}) for module, each in documented.items()}
    assert [(place, name) for place, module, options in calls for name in options if name not in known[module]] == []


def test_ansible_accepts_the_inventories(environment, tmp_path):
    sources = [save(tmp_path, place, text) for place, text, _ in of_kind("inventory")]
    [(_, _, servers)] = of_kind("hosts.json")
    (tmp_path / "hosts.json").write_text(json.dumps(servers))
    hosts = listed(environment, *sources, tmp_path / "hosts.json")
    assert {"bmc_address", "hpe_server"} <= {name for variables in hosts.values() for name in variables}


def test_the_inventory_plugins_files_list_a_cluster(environment, cluster, tmp_path):
    cluster.add_node("worker1")
    (tmp_path / "kubeconfig").write_text(cluster.plane.kubeconfig().read_text().replace('"lab"', '"production"'))
    own = environment | {"KUBECONFIG": str(tmp_path / "kubeconfig"), "HOME": str(tmp_path)}
    for place, text, _ in of_kind("inventory plugin"):
        assert list(listed(own, save(tmp_path, place, text))) == ["worker1"], place


def test_the_collection_accepts_the_variables():
    sets = [(place, content) for place, _, content in of_kind("variables")]
    sets += ((place, each) for place, _, content in of_kind("inventory") for each in variables_in(content["all"]))
    for place, _, content in of_kind("plays", "tasks"):
        for step in steps_in(content):
            parameters = {name: step[name] for name in step.keys() - {"role", "vars"}} if "role" in step else {}
            sets.append((place, step.get("vars", {}) | parameters))
    assert [f"{place}: {mistake}" for place, given in sets for mistake in mistakes(given)] == []


@pytest.mark.parametrize(
    "given",
    [
        {"node_lables": {}},
        {"worker1.example.com": {"node_labels": {}}},
        {"nodes_recover_after": "soon"},
        {"node_taints": ["a:Never"]},
        {"metalpool_pools": [{"name": "a", "match": {"hardware.gpus": 1}}]},
    ],
)
def test_a_wrong_example_would_be_noticed(given):
    assert mistakes(given)
