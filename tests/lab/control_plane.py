"""Starts etcd, kube-apiserver, kube-scheduler and kube-controller-manager on loopback."""

import json
import secrets
from collections.abc import Callable
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import requests
import trustme
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.lab import binaries
from tests.lab.api import Api, ApiError
from tests.lab.processes import daemon, free_ports, wait_for


@dataclass(frozen=True)
class ControlPlane:
    """`admin` skips RBAC and throttling. `guest` may do only what a test grants it."""

    directory: Path
    version: str
    url: str
    tokens: dict
    api: Api
    restart_apiserver: Callable
    stop_apiserver: Callable

    @property
    def ca_path(self):
        return self.directory / "ca.pem"

    def kubeconfig(self, user="admin"):
        return self.directory / f"{user}.kubeconfig"


@contextmanager
def control_plane(directory, version=binaries.CURRENT, flags=(), controllers=True, tokens=None):
    """`flags` are for the API server. Without `controllers`, only that and etcd run."""
    directory.mkdir(parents=True, exist_ok=True)
    programs = binaries.kubernetes(version)
    etcd = binaries.tools() / "etcd"
    api_port, etcd_port, peer_port = free_ports(3)
    url = f"https://127.0.0.1:{api_port}"
    tokens = tokens or {"admin": secrets.token_hex(16), "guest": secrets.token_hex(16)}
    _write_credentials(directory, url, tokens)

    with ExitStack() as stack:
        api = stack.enter_context(closing(Api(url, directory / "ca.pem", tokens["admin"])))
        running = {}

        def start(program, *flags):
            log = directory / f"{program.name}.log"
            running[log] = stack.enter_context(daemon([program, *flags], log))

        def answers(path):
            for log, process in running.items():
                if process.poll() is not None:
                    raise RuntimeError(f"{log.stem} stopped:\n{log.read_text()[-2000:]}")
            try:
                return api.request("GET", path).ok
            except (ApiError, requests.ConnectionError):
                return False

        def stop_apiserver():
            if previous := running.get(directory / "kube-apiserver.log"):
                previous.kill()
                previous.wait()

        def restart_apiserver():
            stop_apiserver()
            start(programs / "kube-apiserver", *_apiserver_flags(directory, version, api_port, etcd_port), *flags)
            wait_for(lambda: answers("/readyz"), "kube-apiserver")

        plane = ControlPlane(directory, version, url, tokens, api, restart_apiserver, stop_apiserver)
        start(etcd, *_etcd_flags(directory, etcd_port, peer_port))
        restart_apiserver()
        if not controllers:
            wait_for(lambda: answers("/api/v1/namespaces/kube-system"), "the namespaces")
            yield plane
            return

        client = (f"--kubeconfig={plane.kubeconfig()}", "--leader-elect=false", "--secure-port=0")
        client += ("--kube-api-qps=500", "--kube-api-burst=1000")
        # With no real kubelet there are no heartbeats, and this controller would mark every Node unreachable.
        lifecycle = "nodelifecycle" if version != binaries.CURRENT else "node-lifecycle-controller"
        client += ("--port=0",) if version == binaries.TOO_OLD else ()  # Its plain port opens on every interface.
        start(programs / "kube-scheduler", *client)
        start(
            programs / "kube-controller-manager",
            *client,
            f"--controllers=*,-{lifecycle},-ttl",  # That would annotate a new Node at any moment of a test.
            f"--service-account-private-key-file={directory / 'signing.pem'}",  # Before 1.21, a pod waits for a token.
            f"--flex-volume-plugin-dir={directory / 'flex'}",
        )
        wait_for(lambda: answers("/api/v1/namespaces/default/serviceaccounts/default"), "kube-controller-manager")
        yield plane


def _etcd_flags(directory, port, peer_port):
    client, peer = f"http://127.0.0.1:{port}", f"http://127.0.0.1:{peer_port}"
    return (
        f"--data-dir={directory / 'etcd'}",
        f"--listen-client-urls={client}",
        f"--advertise-client-urls={client}",
        f"--listen-peer-urls={peer}",
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
    )


def _apiserver_flags(directory, version, port, etcd_port):
    return (
        f"--etcd-servers=http://127.0.0.1:{etcd_port}",
        "--bind-address=127.0.0.1",
        *(["--insecure-port=0"] if version == binaries.TOO_OLD else []),
        "--advertise-address=127.0.0.1",
        f"--secure-port={port}",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=127.200.0.0/16",  # Keeps calls to webhooks on this machine.
        f"--cert-dir={directory}",
        f"--tls-cert-file={directory / 'server.pem'}",
        f"--tls-private-key-file={directory / 'server.pem'}",
        f"--token-auth-file={directory / 'tokens.csv'}",
        "--authorization-mode=RBAC",
        "--allow-privileged",
        "--service-account-issuer=https://127.0.0.1",
        f"--service-account-key-file={directory / 'signing.pem'}",
        f"--service-account-signing-key-file={directory / 'signing.pem'}",
    )


def _write_credentials(directory, url, tokens):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(directory / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(directory / "server.pem")
    (directory / "signing.pem").write_bytes(
        rsa.generate_private_key(65537, 2048).private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        )
    )
    groups = {"admin": ",system:masters"}
    rows = (f"{token},{user},{user}{groups.get(user, '')}\n" for user, token in tokens.items())
    (directory / "tokens.csv").write_text("".join(rows))
    for user, token in tokens.items():
        kubeconfig = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "lab",
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": user}}],
            "clusters": [
                {"name": "lab", "cluster": {"server": url, "certificate-authority": str(directory / "ca.pem")}}
            ],
            "users": [{"name": user, "user": {"token": token}}],
        }
        path = directory / f"{user}.kubeconfig"
        path.touch(0o600)
        path.write_text(json.dumps(kubeconfig))
