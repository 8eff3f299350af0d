"""Runs a kubeconfig's exec plugin. The Python library logs its failure, and goes on without credentials."""

from __future__ import annotations

import base64
import json
import math
import re
import subprocess
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from .._common.documents import yaml_documents
from .._common.errors import InvalidValueError, MetalpoolError
from .._common.hiding import Secrets
from .._common.text import printable
from .._model.node import Json

# Long enough for a login in a browser. Without a limit, an unattended run would wait for that for ever.
TIMEOUT = 300
_GROUP = "client.authentication.k8s.io"
# Each version of the protocol, and its default for interactiveMode.
_VERSIONS = {f"{_GROUP}/v1": None, f"{_GROUP}/v1beta1": "IfAvailable"}
_CLUSTER_INFO = ("server", "tls-server-name", "insecure-skip-tls-verify", "certificate-authority-data", "proxy-url")
_QUOTED_LINES = 20


def run_exec_plugin(plugin: Json, cluster: Json, environ: Mapping[str, str]) -> tuple[dict[str, Any], float]:
    """The credentials, as the fields of a kubeconfig's user, and when they expire."""
    title = f"The kubeconfig's exec plugin {plugin.get('command') or ''}".rstrip()
    version = plugin.get("apiVersion") or ""
    if version not in _VERSIONS or not plugin.get("command"):
        raise MetalpoolError(f"{title} needs a command, and the apiVersion {' or '.join(_VERSIONS)}. Correct it.")
    if (plugin.get("interactiveMode") or _VERSIONS[version]) not in ("Never", "IfAvailable"):
        raise MetalpoolError(f"{title} gets no terminal under Ansible. Set its interactiveMode to IfAvailable.")

    spec: dict[str, Any] = {"interactive": False}
    if plugin.get("provideClusterInfo"):
        extensions = {each.get("name"): each.get("extension") for each in cluster.get("extensions", ())}
        spec["cluster"] = {name: cluster[name] for name in _CLUSTER_INFO if name in cluster}
        spec["cluster"]["config"] = extensions.get(f"{_GROUP}/exec")
    variables = {each.get("name") or "": each.get("value") or "" for each in plugin.get("env") or ()}
    request = json.dumps({"apiVersion": version, "kind": "ExecCredential", "spec": spec})
    output = _output(title, plugin, {**environ, **variables, "KUBERNETES_EXEC_INFO": request})
    try:
        return _credentials(output, version)
    except (AttributeError, InvalidValueError, KeyError, TypeError, ValueError):
        # What it printed is left out, since that may be a token.
        raise MetalpoolError(
            f"{title} printed no ExecCredential of {version} with a token, or with a certificate and its key. "
            "Check it with `kubectl auth whoami`."
        ) from None


def _output(title: str, plugin: Json, environ: Mapping[str, str]) -> bytes:
    command = [plugin["command"], *(plugin.get("args") or ())]
    try:
        done = subprocess.run(
            command, env=environ, stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT, check=True
        )
    except (OSError, ValueError) as error:
        hint = plugin.get("installHint") or "Install it where Ansible runs, or correct its command."
        raise MetalpoolError(f"{title} cannot be started: {getattr(error, 'strerror', error)}. {hint}") from None
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
        ended = isinstance(error, subprocess.CalledProcessError)
        how = f"failed with exit code {getattr(error, 'returncode', '')}" if ended else f"was stopped after {TIMEOUT} s"
        said = _secrets_of(plugin).scrub((error.stderr or b"").decode(errors="replace")).strip()
        lines = [f"  {printable(line)}" for line in said.splitlines()[-_QUOTED_LINES:]]
        remedy = "Mend that or log in again, until `kubectl auth whoami` works here."
        raise MetalpoolError("\n".join([f"{title} {how}{':' if lines else '.'}", *lines, remedy])) from None
    return done.stdout


def _secrets_of(plugin: Json) -> Secrets:
    """A plugin may quote its arguments. Any long word among them, or in its variables, may be a credential."""
    words = [word for each in plugin.get("args") or () for word in each.split("=", 1)]
    texts = [*words, *(each.get("value") or "" for each in plugin.get("env") or ())]
    return Secrets([plugin, words, {"secrets": [each for each in texts if re.fullmatch(r"[^-\s]\S{7,}", each)]}])


def _credentials(output: bytes, version: str) -> tuple[dict[str, Any], float]:
    answer: Any = json.loads(output) if output.lstrip().startswith(b"{") else next(yaml_documents(output), {})
    status = answer["status"]
    fields = {"token": status["token"].strip()} if status.get("token") else {}
    if status.get("clientCertificateData") or status.get("clientKeyData"):
        for name, key in (("client-certificate-data", "clientCertificateData"), ("client-key-data", "clientKeyData")):
            fields[name] = base64.b64encode(status[key].encode()).decode()
    if answer.get("apiVersion", version) != version or not (fields and all(fields.values())):
        raise ValueError(version)
    expiry = status.get("expirationTimestamp")
    return fields, datetime.fromisoformat(expiry).timestamp() if expiry else math.inf
