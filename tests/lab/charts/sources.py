"""A folder of packaged charts, and a classic repository and a real OCI registry that serve it."""

import base64
import functools
import http.server
import json
import os
import shutil
import socket
import ssl
import subprocess
import sys
import tarfile
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import trustme
import yaml

from tests.lab import binaries
from tests.lab.charts import stackable
from tests.lab.processes import daemon, free_ports, wait_for

USERNAME, PASSWORD = "reader", "lab-registry-password"
_BCRYPT_OF_PASSWORD = "$2b$04$3E6Ur8bLddvGV2moQ25VzuOU2mQLVuhtOy/7HuMC6qbxE/9cNwUCS"
NO_REGISTRY = "docker-registry is not installed (apt-get install docker-registry)"


def has_registry():
    """In CI its absence is an error, so that no test of it is skipped there."""
    if shutil.which("docker-registry") is None and os.environ.get("CI"):
        raise RuntimeError(NO_REGISTRY)
    return shutil.which("docker-registry") is not None


def package_charts(folder, releases=(), operators=stackable.OPERATORS):
    """Fills `folder` with `<name>-<version>.tgz` for each stand-in, and each operator of Stackable's `releases`."""
    folder.mkdir(parents=True, exist_ok=True)
    for metadata in Path(__file__).parent.glob("*/Chart.yaml"):
        package(metadata.parent, folder)
    for release in releases:
        with tempfile.TemporaryDirectory() as scratch:
            for operator in operators:
                package(stackable.write_chart(Path(scratch), operator, release), folder)
    return folder


def package(chart, folder):
    metadata = yaml.safe_load((chart / "Chart.yaml").read_text())
    with tarfile.open(folder / f"{metadata['name']}-{metadata['version']}.tgz", "w:gz") as archive:
        archive.add(chart, metadata["name"])


def write_certificates(directory):
    """Returns the paths of a private CA and of its certificate and key for 127.0.0.1."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(directory / "charts-ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(directory / "charts.pem")
    return directory / "charts-ca.pem", directory / "charts.pem"


@contextmanager
def repository(folder, certificate=None):
    """Yields its URL. With a certificate, it speaks TLS and wants the login."""
    login = "Basic " + base64.b64encode(f"{USERNAME}:{PASSWORD}".encode()).decode()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def send_head(self):
            if certificate and self.headers["Authorization"] != login:
                return self.send_error(401)
            return super().send_head()

        def log_message(self, *arguments):
            pass

    _helm(folder, "repo", "index", folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def registry(folder, directory, certificate=None):
    """Yields its `oci://` prefix. With a certificate, it speaks TLS and wants the login."""
    directory.mkdir(parents=True, exist_ok=True)
    with _serving_registry(directory) as prefix:
        for archive in folder.glob("*.tgz"):
            _helm(directory, "push", archive, prefix, "--plain-http")
        if not certificate:
            yield prefix
            return
    (directory / "htpasswd").write_text(f"{USERNAME}:{_BCRYPT_OF_PASSWORD}\n")
    auth = {"htpasswd": {"realm": "lab", "path": str(directory / "htpasswd")}}
    with _serving_registry(directory, {"certificate": str(certificate), "key": str(certificate)}, auth) as prefix:
        yield prefix


@contextmanager
def serving_charts(description, directory):
    """Yields the location of the charts that a lab file asks for: `charts: {from: registry, stackable: [26.3.0]}`.

    `from` is folder (the default), repository or registry, which is one without TLS.
    """
    operators = description.get("operators", stackable.OPERATORS)
    folder = package_charts(directory / "charts", description.get("stackable", ()), operators)
    kind = description.get("from", "folder")
    if kind == "folder":
        yield str(folder)
        return
    if kind == "registry" and not has_registry():
        print(f"Serving the charts from a classic repository, since {NO_REGISTRY}", file=sys.stderr)
        kind = "repository"
    with {"registry": registry(folder, directory / "registry"), "repository": repository(folder)}[kind] as location:
        yield location


@contextmanager
def _serving_registry(directory, tls=None, auth=None):
    (port,) = free_ports(1)
    config = {
        "version": "0.1",
        "storage": {"filesystem": {"rootdirectory": str(directory / "blobs")}},
        "http": {"addr": f"127.0.0.1:{port}", **({"tls": tls} if tls else {})},
        **({"auth": auth} if auth else {}),
    }
    (directory / "config.yml").write_text(json.dumps(config))

    def listens():
        if process.poll() is not None:
            raise RuntimeError(f"docker-registry stopped:\n{(directory / 'log').read_text()[-2000:]}")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with daemon([shutil.which("docker-registry"), "serve", directory / "config.yml"], directory / "log") as process:
        wait_for(listens, "docker-registry")
        yield f"oci://127.0.0.1:{port}/charts"


def _helm(home, *arguments):
    subprocess.run([binaries.tools() / "helm", *arguments], env={"HOME": str(home)}, check=True, capture_output=True)
