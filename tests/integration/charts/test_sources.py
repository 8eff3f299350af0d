"""Check mode pulls and renders the chart as a real run does, and the rest does not depend on the source."""

import json
import subprocess

import pytest

from plugins.module_utils._charts.helm.sources import registry_config
from plugins.module_utils._charts.release import Source
from tests.lab.charts import sources

LOGIN = {"chart_username": sources.USERNAME, "chart_password": sources.PASSWORD}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return sources.package_charts(tmp_path_factory.mktemp("charts"))


@pytest.fixture(params=["repository", "registry"])
def serve(request, folder, tmp_path):
    if request.param == "repository":
        return lambda certificate=None: sources.repository(folder, certificate)
    if not sources.has_registry():
        pytest.skip(sources.NO_REGISTRY)
    return lambda certificate=None: sources.registry(folder, tmp_path / "registry", certificate)


@pytest.mark.usefixtures("either_helm")
def test_a_private_source_needs_its_ca_and_login(lab, serve, tmp_path):
    authority, certificate = sources.write_certificates(tmp_path)
    with serve(certificate) as location:
        lab.vars |= {"chart_source": location, "chart_version": "1.0.0"}
        assert "*_ca_path" in lab.run(**LOGIN)["msg"]

        lab.vars["chart_ca_path"] = str(authority)
        refusal = lab.run(chart_username=sources.USERNAME, chart_password="not-the-password")["msg"]
        assert "*_password" in refusal
        assert "not-the-password" not in refusal

        assert "Cannot get web 9.0.0" in lab.run(chart_version="9.0.0", **LOGIN)["msg"]
        assert lab.converge(check=True, **LOGIN)["releases"]["web"]["version"] == "1.0.0"


@pytest.mark.usefixtures("either_helm")
def test_a_plain_source_gives_its_newest_version(lab, serve):
    with serve() as location:
        result = lab.converge(check=True, chart_source=location, chart_plain_http=True)
    assert result["releases"]["web"]["version"] == "1.0.0"


def test_an_archive_is_named_or_found_by_version(lab, folder, tmp_path):
    assert lab.converge(chart_source=str(folder / "web-1.0.0.tgz"))["changed"]
    assert not lab.converge(chart_source=str(folder), chart_version="1.0.0")["changed"]
    assert "There is no chart web at" in lab.run(chart_source=str(tmp_path))["msg"]

    (tmp_path / "web.tgz").write_text("<html>")
    assert "Cannot read the chart" in lab.run(chart_source=str(tmp_path / "web.tgz"))["msg"]


@pytest.mark.parametrize("host", ["docker.io", "registry-1.docker.io"])
def test_helm_finds_a_docker_hub_login(host, environment, tmp_path):
    """Logging out contacts nothing, and removes the very entry that Helm would log in with."""
    config = tmp_path / "config.json"
    config.write_text(registry_config(Source(f"oci://{host}/charts", "reader", "secret")))
    before = json.loads(config.read_text())["auths"].keys()
    command = ["helm", "registry", "logout", "docker.io", f"--registry-config={config}"]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    assert before - json.loads(config.read_text())["auths"].keys() == {"https://index.docker.io/v1/"}
