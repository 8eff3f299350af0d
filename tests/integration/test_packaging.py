"""The collection as a user gets it: installed outside the checkout, by the README's own steps."""

import os
import re
import shutil

import pytest

from tests.integration.tarball import build, run
from tests.lab import binaries
from tests.lab.__main__ import running_lab
from tests.lab.binaries import ROOT
from tests.lab.environment import python_path

CORE = "ansible_collections/kubernetes/core"


def readme_step(start):
    return re.search(rf"^{start}[^#\n]*", (ROOT / "README.md").read_text(), re.MULTILINE)[0].strip()


@pytest.fixture
def fleet(tmp_path):
    """The lab, without the checkout or the start-up hook. No Galaxy is at hand, so kubernetes.core is there already."""
    shutil.copytree(binaries.CACHE / "collections" / CORE, tmp_path / "collections" / CORE)
    with running_lab(ROOT / "tests/lab/demo.yml") as running:
        del running.environment["ANSIBLE_CONFIG"]
        running.environment.pop("PYTHONPATH", None)
        running.environment["ANSIBLE_COLLECTIONS_PATH"] = str(tmp_path / "collections")
        running.environment["ANSIBLE_GALAXY_SERVER"] = "http://127.0.0.1:1"
        yield running


def install_and_run_site(fleet, source, *arguments):
    run(readme_step("ansible-galaxy collection install").removesuffix(".") + source, fleet.directory, fleet.environment)
    site = fleet.run(*arguments, playbook="metalpool.k8s.site")
    assert site.code == 0, site
    assert site.output.count(f"Cluster: context lab, server {fleet.cluster.api.url}") == 1
    assert "deprecat" not in site.output.lower()
    assert fleet.cluster.labels("gpu1")["nodepool"] == "gpu"
    assert len(fleet.cluster.api.list("deployments", "stackable-operators")) == 4
    return site


def test_the_tarball_runs_site(fleet, tmp_path):
    assert "WARNING" not in install_and_run_site(fleet, str(build(tmp_path))).output


def test_a_git_url_runs_site_on_the_newest_ansible_core(fleet, tmp_path):
    repository = tmp_path / "repository"
    shutil.copytree(ROOT, repository, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    run("git init -q . && git add . && git -c user.name=lab -c user.email=lab@example.com commit -qm copy", repository)
    run(f"{binaries.newest_python()} -m venv venv", tmp_path)
    path = os.pathsep.join([str(tmp_path / "venv/bin"), fleet.environment["PATH"]])
    fleet.environment |= {"PATH": path, "PIP_CONSTRAINT": str(ROOT / "tests/requirements.txt"), "PIP_COMPILE": "0"}
    run(readme_step("pip install"), repository, fleet.environment | {"PYTHONPATH": python_path()})
    newest = re.findall(r"ansible-core==(\S+)", (ROOT / "tests/requirements.txt").read_text())[-1]
    assert f"core {newest}" in run("ansible --version", tmp_path, fleet.environment)

    # The README's steps leave out the optional proliantutils, which the demo's iLO 4 needs.
    site = install_and_run_site(fleet, f"git+file://{repository}", "-e", "nodes_on_unreadable=warn")
    assert site.says("old1.example.com", f"{tmp_path}/venv/bin/python", "pip install"), site

    for library in ("sushy", "kubernetes", "jmespath"):
        shutil.rmtree(next(tmp_path.glob(f"venv/lib/*/site-packages/{library}")))
        missing = fleet.run()
        assert missing.code == 2
        assert re.search(rf"{tmp_path}/venv/bin/python\S* -m pip install \S*{library}", missing.output), missing
