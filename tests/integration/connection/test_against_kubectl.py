"""Our client, the Helm that we start and kubectl reach the same server as the same user, or all three refuse."""

import json
import os
import re
import subprocess
import sys
import uuid
from contextlib import suppress
from types import SimpleNamespace

import pytest

from plugins.module_utils._charts.helm.program import Helm
from plugins.module_utils._common.errors import MetalpoolError
from plugins.module_utils._kube.client import ApiError, connect
from tests.integration.connection.cases import CASES, PROXY_LOGIN
from tests.integration.connection.servers import arrivals
from tests.lab import binaries
from tests.lab.bmc.proxies import Proxy
from tests.lab.charts.workshop import CORE
from tests.lab.processes import wait_for

FLAGS = {
    "kubeconfig": "--kubeconfig={}",
    "context": "--context={}",
    "host": "--server={}",
    "api_key": "--token={}",
    "username": "--username={}",
    "password": "--password={}",
    "ca_cert": "--certificate-authority={}",
    "validate_certs": "--insecure-skip-tls-verify",
    "client_cert": "--client-certificate={}",
    "client_key": "--client-key={}",
    "impersonate_user": "--as={}",
    "impersonate_groups": "--as-group={0[0]}",
}


@pytest.fixture
def prepare(servers, tmp_path, monkeypatch):
    """Writes a case's files, and returns its options, its environment, kubectl's flags and the proxies."""
    monkeypatch.chdir(tmp_path)
    with Proxy("http", PROXY_LOGIN) as proxy, Proxy("socks5", PROXY_LOGIN) as socks:
        places = {"here": tmp_path, "proxy": proxy.address, "socks": socks.address}
        for name, plane in servers.items():
            places |= {name: plane.url, f"{name}_ca": plane.ca_path, f"{name}_port": plane.url.rpartition(":")[2]}

        def filled(value):
            return json.loads(re.sub(r"\{(\w+)\}", lambda found: str(places[found[1]]), json.dumps(value)))

        def prepare(case):
            for name, content in filled(case.files).items():
                (tmp_path / name).parent.mkdir(exist_ok=True)
                (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
                (tmp_path / name).chmod(0o700)
            options = filled(case.options)
            flags = filled(case.kubectl) or [FLAGS[name].format(value) for name, value in options.items()]
            path = os.pathsep.join([str(binaries.tools()), os.defpath])
            environ = {"PATH": path, "HOME": str(tmp_path / "home"), "KUBECONFIG": str(tmp_path / "a")}
            return options, environ | filled(case.environ), flags, (proxy, socks)

        yield prepare


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_all_three_agree(case, servers, prepare, tmp_path):
    options, environ, flags, proxies = prepare(case)
    # Each asks about a namespace of its own, by which the audit logs tell them apart.
    namespaces = {tool: f"{tool}-{uuid.uuid4().hex}" for tool in ("kubectl", "ours", "helm")}
    tunnels, refusal, warnings = {}, "", ()

    def note_tunnels(tool):
        tunnels[tool] = any(proxy.tunnels for proxy in proxies)
        for proxy in proxies:
            proxy.tunnels.clear()

    command = ["kubectl", *flags, "get", "--raw", f"/api/v1/namespaces/{namespaces['kubectl']}/secrets"]
    kubectl = subprocess.run(command, env=environ, input="", capture_output=True, text=True, check=False)
    note_tunnels("kubectl")
    try:
        with connect(options, environ) as client:
            warnings = client.connection.warnings
            try:
                client.get(f"/api/v1/namespaces/{namespaces['ours']}/secrets")
            except MetalpoolError as error:
                refusal = "" if isinstance(error, ApiError) and error.status == 403 else str(error)
            note_tunnels("ours")
            with suppress(MetalpoolError):  # There is no such release, and most of these users may not look.
                release = SimpleNamespace(name="probe", namespace=namespaces["helm"])
                Helm("helm", CORE, client, tmp_path, environ).uninstall(release, timeout=5, wait=False)
            note_tunnels("helm")
    except MetalpoolError as error:
        refusal = str(error)

    if case.reaches:
        assert refusal == ""
        with suppress(TimeoutError):  # A server logs a request just after it has answered.
            wait_for(lambda: all(arrivals(servers, each) for each in namespaces.values()), "the log", timeout=5)
    else:
        assert kubectl.returncode != 0
        assert case.refusal in refusal
        assert [word for word in ("s3cret", "rbac/") if word in refusal] == []
    expected = {case.reaches} if case.reaches else set()
    seen = {tool: arrivals(servers, namespace) for tool, namespace in namespaces.items()}
    assert seen == dict.fromkeys(namespaces, expected), kubectl.stderr
    assert set(tunnels.values()) == {case.tunnel}, tunnels
    assert any(case.warning in each for each in warnings) if case.warning else not warnings, warnings


@pytest.mark.parametrize("name", ["only an intermediate CA", "no key identifiers"])
def test_the_newest_python_verifies_the_same_certificates(name, prepare):
    """From 3.13 on, Python's defaults are stricter than Go's."""
    _options, environ, _flags, _proxies = prepare(CASES[name])
    code = (
        "import os; from plugins.module_utils._kube.client import connect\n"
        "with connect({}, os.environ) as client: print(client.get('/version')['gitVersion'])"
    )
    libraries = [str(binaries.ROOT), *(each for each in sys.path if each.endswith("site-packages"))]
    environ |= {"PYTHONPATH": os.pathsep.join(libraries), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        [binaries.newest_python(), "-c", code], env=environ, capture_output=True, text=True, check=False
    )
    assert done.stdout.startswith(f"v{binaries.CURRENT}"), done.stderr
