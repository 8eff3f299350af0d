import re

import yaml

from tests.docs import reference
from tests.lab.binaries import ROOT


def test_the_reference_is_current():
    assert {path.name: path.read_text() for path in reference.FOLDER.iterdir()} == reference.pages(), "run make docs"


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


def test_every_module_with_options_is_in_the_action_group():
    grouped = yaml.safe_load((ROOT / "meta/runtime.yml").read_text())["action_groups"]["all"]
    modules, actions = (
        {path.stem for path in (ROOT / "plugins" / kind).glob("*.py")} for kind in ("modules", "action")
    )
    assert set(grouped) >= modules - actions


def test_no_role_has_a_secret_among_its_options():
    """Ansible quotes the source of an option that it cannot template, such as a password that holds {{."""
    for path in ROOT.glob("roles/*/meta/argument_specs.yml"):
        options = yaml.safe_load(path.read_text())["argument_specs"]["main"]["options"]
        assert [name for name in options if re.search("(password|values|products|bmc_proxy|_cluster)$", name)] == []
