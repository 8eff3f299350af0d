import re

import yaml

from plugins.module_utils._bmc.arguments import common_arguments
from plugins.module_utils._kube.options import CONNECTION_OPTIONS
from tests.docs import declared, reference
from tests.lab.binaries import ROOT


def test_the_reference_is_current():
    assert {path.name: path.read_text() for path in reference.FOLDER.iterdir()} == reference.pages(), "run make docs"


def test_the_argument_specs_and_the_facts_are_as_declared():
    wanted = declared.files()
    assert len(wanted) > 8
    assert [path for path, text in wanted.items() if path.read_text() != text] == [], "run make docs"


def test_every_link_leads_somewhere():
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md")):
        for link, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / link if link else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}#{anchor}")
    assert broken == []


def test_every_module_with_options_is_in_the_action_group_whose_options_it_takes():
    groups = yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["action_groups"]
    documented = reference.ansible_doc("module", *reference.ansible_doc("module", "--list", reference.COLLECTION))
    options = {name.rpartition(".")[2]: set(each["doc"].get("options", ())) for name, each in documented.items()}
    assert sorted(groups["bmc"] + groups["cluster"]) == groups["all"] == sorted(filter(options.get, options))
    for group, shared in (("bmc", {*common_arguments()}), ("cluster", {*CONNECTION_OPTIONS, "cluster_id"})):
        assert [name for name in groups[group] if not shared <= options[name]] == []


def test_no_role_has_a_secret_among_its_options():
    """Ansible quotes the source of an option that it cannot template, such as a password that holds {{."""
    paths = list(ROOT.glob("roles/*/meta/argument_specs.yml"))
    assert len(paths) == len(list(ROOT.glob("roles/*")))
    for path in paths:
        options = yaml.safe_load(path.read_text())["argument_specs"]["main"]["options"]
        assert [name for name in options if re.search("(password|values|products|bmc_proxy|_cluster)$", name)] == []
