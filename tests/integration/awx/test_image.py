"""The execution environment, as far as it can be checked without a container engine or a network."""

import hashlib
import io
import platform
import re
import subprocess
import tarfile

import pytest

from tests.integration import tarball
from tests.lab import binaries
from tests.unit.awx.definitions import AWX


def run(*command, **options):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_tarball_alone_makes_a_context_from_which_the_collection_installs(environment, tmp_path):
    source, build = tmp_path / "source", tmp_path / "context/_build"
    # An empty path, or ansible-galaxy would find this checkout and install nothing.
    environment |= {"ANSIBLE_COLLECTIONS_PATH": str(tmp_path / "installed")}
    run("tar", "--extract", "--file", tarball.build(source), "awx", cwd=source)

    definition = ("--file", "awx/execution-environment.yml", "--output-filename", "Containerfile")
    run("ansible-builder", "create", *definition, "--context", build.parent, cwd=source, env=environment)

    copied = re.findall(r"^COPY (_build\S*)", (build.parent / "Containerfile").read_text(), re.MULTILINE)
    assert "_build/helm/install-helm.sh" in copied
    assert [path for path in copied if not (build.parent / path).exists()] == []
    # These two are the image's own steps.
    offline = ("--offline", "--no-deps")
    run("ansible-galaxy", "collection", "install", *offline, "-r", "requirements.yml", cwd=build, env=environment)
    libraries = tmp_path / "libraries.txt"
    lists = ("--user-pip=requirements.txt", f"--write-pip={libraries}")
    run("ansible-builder", "introspect", *lists, tmp_path / "installed", cwd=build, env=environment)
    found = set(re.findall(r"(?m)^[\w-]+", libraries.read_text()))
    assert {"jmespath", "kubernetes", "proliantutils", "prometheus-client", "sushy"} <= found


@pytest.mark.parametrize("pinned", [True, False])
def test_helm_is_installed_only_if_its_checksum_is_the_pinned_one(pinned, tmp_path):
    folder = {"x86_64": "linux-amd64", "aarch64": "linux-arm64"}[platform.machine()]
    # The mirror has only the release that the tests of charts run.
    release = run(binaries.helm3(), "version", "--template={{.Version}}").partition("+")[0]
    archive = tmp_path / f"helm-{release}-{folder}.tar.gz"
    with tarfile.open(archive, "w:gz") as tar:
        tar.addfile(tarfile.TarInfo(f"{folder}/helm"), io.BytesIO())
    script = (AWX / "install-helm.sh").read_text()
    if pinned:
        script = re.sub(r"[0-9a-f]{64}", hashlib.sha256(archive.read_bytes()).hexdigest(), script)

    command = ["env", f"HELM_MIRROR={tmp_path.as_uri()}", "sh", "-c", script, "install-helm.sh", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)

    assert (done.returncode == 0, (tmp_path / "helm").exists()) == (pinned, pinned), done.stderr
    assert ("FAILED" in done.stdout) != pinned
