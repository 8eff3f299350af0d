"""Runs Helm, and kubernetes.core's `helm` module, on the cluster that the client talks to.

The module runs as a process of its own, fed through standard input. So several releases can install at once, and
neither its arguments nor its result, which holds the values in clear text, pass through Ansible's output.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ..._common.errors import MetalpoolError
from ..._kube.client import Client
from ..._kube.proxy import variable
from ..._model.node import Json
from ..release import Chart, Release, Rendered

_MODULE = "ansible_collections.kubernetes.core.plugins.modules.helm"
_OLDEST_HELM = (3, 13)
# For each major release of Helm, the oldest kubernetes.core that can drive it as we do.
_OLDEST_CORE = {3: (6, 0), 4: (6, 5)}
_INSTALL_CORE = "ansible-galaxy collection install --upgrade 'kubernetes.core:>=6.6.0'"


@dataclass(frozen=True)
class KubernetesCore:
    """`root` is the folder that holds its `ansible_collections`."""

    root: Path
    version: str

    @classmethod
    def at(cls, collection: Path | None) -> KubernetesCore:
        if collection is None:
            raise MetalpoolError(f"The collection kubernetes.core is missing. Install it: {_INSTALL_CORE}")
        version = ""  # A git checkout has no manifest.
        with suppress(OSError, KeyError, ValueError):
            version = json.loads((collection / "MANIFEST.json").read_text())["collection_info"]["version"]
        return cls(collection.parents[2], version)


def check_pair(helm: str, core: str) -> None:
    oldest = _OLDEST_CORE.get(_numbers(helm)[0]) if _numbers(helm) >= _OLDEST_HELM else None
    if oldest is None:
        raise MetalpoolError(f"Helm {helm} cannot be used. Install Helm 4, or Helm 3 from 3.13 on.")
    if core and _numbers(core) < oldest:
        raise MetalpoolError(f"kubernetes.core {core} cannot work with Helm {helm}. Upgrade it: {_INSTALL_CORE}")


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", version)[:2])


class Helm:
    """Safe to share between threads. `scratch` is private, and takes all that must not be on a command line."""

    def __init__(
        self, program: str, core: KubernetesCore, client: Client, scratch: Path, environ: Mapping[str, str]
    ) -> None:
        found = shutil.which(Path(program).expanduser(), path=environ.get("PATH"))
        if found is None:
            raise MetalpoolError(f"There is no program {program}. Install Helm, or give its path in metalpool_helm.")
        if environ.get("HELM_DRIVER", "") not in ("", "secret", "secrets"):
            raise MetalpoolError("Only releases that Helm keeps in Secrets can be managed. Unset HELM_DRIVER.")
        self.scratch = scratch
        self._program, self._core, self._client = str(Path(found).absolute()), core, client
        self._running: set[subprocess.Popen[str]] = set()
        self.stopped = False
        self._lock = threading.Lock()
        elsewhere = ("HELM_KUBE", "HELM_NAMESPACE", "HELM_DEBUG", "K8S_AUTH_", "KUBERNETES_SERVICE_")
        self._environ = {name: value for name, value in environ.items() if not name.startswith(elsewhere)}
        self._environ |= {"KUBECONFIG": os.devnull, "TMPDIR": str(scratch)}
        self.version = self.run("version", "--template={{.Version}}").strip().removeprefix("v")
        check_pair(self.version, core.version)

    def run(self, *arguments: str, environ: Mapping[str, str] | None = None, stdin: str = "") -> str:
        code, output, errors = self._spawn([self._program, *arguments], environ or {}, stdin)
        if code:
            # `repo update` gives the cause on standard output.
            cause = output.partition("Unable to get an update")[2].partition("\n")[2].strip()
            raise MetalpoolError(f"Helm says: {cause or _gist(errors or output)}")
        return output

    def render(self, release: Release, chart: Chart, values: Json, upgrade: bool) -> Rendered:
        """Against the cluster, so that `lookup` and `.Capabilities` find what they will when it is installed."""
        flags = [f"--namespace={release.namespace}", "--include-crds", "--values=-", "--dry-run=server"]
        flags += ["--is-upgrade"] if upgrade else []
        flags += ["--validate"] if self.version.startswith("3") else []  # Or else it keeps its built-in list of APIs.
        # What goes to files is not validated, which would fail on the kinds that the chart's own CRDs are to define.
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            flags.append(f"--output-dir={folder}")
            self.run("template", release.name, chart.path, *flags, environ=self._on_cluster(), stdin=_json(values))
            files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
            return Rendered.from_text("\n".join(path.read_text("utf-8", "replace") for path in files))

    def install(
        self, release: Release, chart: Chart, values: Json, stored: Json | None, timeout: int, new_namespace: bool
    ) -> None:
        """`stored` are the values that the release has now."""
        # The module does nothing if its values files, merged by their top keys alone, equal the release's values; it
        # sees neither a deleted workload nor an edited chart. Helm merges deeply, so to Helm this file adds nothing.
        hollow: dict[str, Any] = {key: {} for key, value in values.items() if isinstance(value, Mapping)}
        if {**values, **hollow} == stored:
            unused = (key for key, value in chart.defaults.items() if isinstance(value, Mapping) and key not in values)
            hollow[next(unused, "global")] = {}
        arguments = {
            "chart_ref": chart.path,
            "values_files": [self.private_file(_json(each)) for each in (values, hollow)],
            "create_namespace": new_namespace,
            "skip_crds": True,
            "timeout": f"{timeout}s",
        }
        if self.version.startswith("4"):
            arguments["server_side"] = "false"  # Or else any field that was edited by hand is a conflict.
        self._module(release, arguments)

    def uninstall(self, release: Release, timeout: int, wait: bool) -> None:
        # Version 6 uninstalls with this option alone, and announces that version 7 will drop it.
        limit = "wait_timeout" if _numbers(self._core.version) < (7,) else "timeout"
        self._module(release, {"release_state": "absent", "wait": wait, limit: f"{timeout}s"})

    def private_file(self, content: str) -> str:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=self.scratch, delete=False) as file:
            file.write(content)
        return file.name

    def stop(self) -> None:
        """Ends each Helm at once. It could not tidy up anyway, as the module that reads its output goes with it."""
        with self._lock:
            self.stopped = True
            for process in self._running:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def _on_cluster(self) -> dict[str, str]:
        return {
            "KUBECONFIG": self.private_file(_json(self._client.kubeconfig())),
            "KUBECACHEDIR": tempfile.mkdtemp(dir=self.scratch),  # A cached catalogue would lack the newest kinds.
            # Our choice of proxy is in the kubeconfig. Where that names none, Helm would look at the environment.
            "NO_PROXY": f"{urlsplit(self._client.host).hostname},{variable(self._environ, 'NO_PROXY')}",
        }

    def _module(self, release: Release, arguments: Mapping[str, Any]) -> None:
        named = {"release_name": release.name, "release_namespace": release.namespace, "binary_path": self._program}
        environ = self._on_cluster() | {
            "HELM_PLUGINS": str(self.scratch / "no-plugins"),  # With helm-diff, the module would overrule our plan.
            "PYTHONPATH": os.pathsep.join(filter(None, (str(self._core.root), self._environ.get("PYTHONPATH")))),
        }
        request = json.dumps({"ANSIBLE_MODULE_ARGS": {**named, **arguments, "_ansible_no_log": True}})
        _code, output, errors = self._spawn([sys.executable, "-P", "-m", _MODULE], environ, request)
        try:
            result = json.loads(output)
        except ValueError:
            raise MetalpoolError(f"kubernetes.core's helm module broke down: {_gist(errors)}") from None
        if result.get("failed"):
            raise MetalpoolError(f"Helm says: {_gist(result.get('stderr') or result['msg'])}")
        if not result.get("changed"):
            raise MetalpoolError("kubernetes.core found nothing to do, so something else got there first. Run again.")

    def _spawn(self, command: Sequence[str], environ: Mapping[str, str], stdin: str) -> tuple[int, str, str]:
        with self._lock:
            if self.stopped:
                raise MetalpoolError("The run was stopped.")
            process = subprocess.Popen(
                command,
                env={**self._environ, **environ},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                process_group=0,
            )
            self._running.add(process)
        output, errors = process.communicate(stdin)
        with self._lock:
            self._running.discard(process)
        return process.returncode, output, errors


def _json(content: Json) -> str:
    """Helm reads JSON as YAML, which has no surrogate pairs."""
    return json.dumps(content, ensure_ascii=False)


def _gist(text: str) -> str:
    lines = [line for line in text.strip().splitlines() if line.strip() and not line.startswith("Use --debug")]
    start = next((index for index, line in enumerate(lines) if line.startswith("Error: ")), max(len(lines) - 10, 0))
    return "\n".join(lines[start:]).removeprefix("Error: ")
