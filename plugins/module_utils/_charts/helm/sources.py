"""Gets each chart in hand, once, so that what is installed is what was checked."""

from __future__ import annotations

import base64
import io
import json
import re
import tarfile
import tempfile
import threading
from dataclasses import replace
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from ..._common.errors import MetalpoolError
from ..._common.hiding import Secrets
from ..release import Chart, Release, Source
from .program import Helm

_DOCKER_HUB = "https://index.docker.io/v1/"
_DOCKER_HUB_HOSTS = ("docker.io", "index.docker.io", "registry-1.docker.io")
_HINTS = (
    (r"x509|certificate", "Give the CA that signed its certificate in the role's *_ca_path."),
    (r"HTTP response to HTTPS", "For a registry without TLS, set the role's *_plain_http."),
    (r"\b40[13]\b|[Uu]nauthorized|credential", "Check the role's *_username and *_password."),
)


class Charts:
    """Safe to share between threads. The user's own Helm settings are read, but never written."""

    def __init__(self, helm: Helm) -> None:
        self.helm = helm
        self._indexed: dict[Source, dict[str, str] | MetalpoolError] = {}
        self._pulled: dict[tuple[Source, str, str | None], Path] = {}
        self._lock = threading.Lock()

    def fetch(self, release: Release) -> Chart:
        is_local = not (release.source.is_oci or release.source.is_repository)
        key = (release.source, release.chart, release.version)
        if not (is_local or key in self._pulled):
            self._pulled[key] = self._pull(release)
        chart = _read(_locate(release) if is_local else self._pulled[key])
        if chart.name != release.chart:
            raise MetalpoolError(f"{chart.path} is the chart {chart.name}, not {release.chart}. Correct the source.")
        if is_local and release.version and release.version.removeprefix("v") != chart.version.removeprefix("v"):
            raise MetalpoolError(
                f"{chart.path} is version {chart.version}, not {release.version}. Correct the version or the source."
            )
        return chart

    def _pull(self, release: Release) -> Path:
        source, folder = release.source, Path(tempfile.mkdtemp(dir=self.helm.scratch))
        flags = [f"--destination={folder}", *([f"--version={release.version}"] if release.version else [])]
        if source.ca_path:
            ca_file = Path(source.ca_path).expanduser()
            if not ca_file.is_file():
                raise MetalpoolError(f"There is no CA file {source.ca_path}. Correct its path.")
            source = replace(source, ca_path=str(ca_file))
        try:
            if source.is_oci:
                self._pull_from_registry(source, release.chart, flags)
            else:
                self.helm.run("pull", f"source/{release.chart}", *flags, environ=self._repository(source))
        except MetalpoolError as error:
            said = Secrets([{"password": source.password}]).scrub(str(error))
            hints = (hint for sign, hint in _HINTS if re.search(sign, said))
            wanted = " ".join(filter(None, (release.chart, release.version)))
            hint = next(hints, "Check the source, the chart's name and its version.")
            raise MetalpoolError(f"Cannot get {wanted} from {source.location}. {said}\n{hint}") from None
        return next(folder.iterdir())

    def _pull_from_registry(self, source: Source, chart: str, flags: list[str]) -> None:
        environ = {}
        if source.username:
            environ["HELM_REGISTRY_CONFIG"] = self.helm.private_file(registry_config(source))
        transport = [f"--ca-file={source.ca_path}"] if source.ca_path else []
        transport += ["--plain-http"] if source.plain_http else []
        reference = f"{source.location.removesuffix(f'/{chart}')}/{chart}"
        self.helm.run("pull", reference, *flags, *transport, environ=environ)

    def _repository(self, source: Source) -> dict[str, str]:
        """The settings under which Helm knows the repository as `source`. Its index is downloaded once."""
        with self._lock:
            if source not in self._indexed:
                entry = {"name": "source", "url": source.location, "username": source.username}
                entry |= {"password": source.password, "caFile": source.ca_path}
                environ = {
                    "HELM_REPOSITORY_CONFIG": self.helm.private_file(json.dumps({"repositories": [entry]})),
                    "HELM_REPOSITORY_CACHE": tempfile.mkdtemp(dir=self.helm.scratch),
                }
                try:
                    said = self.helm.run("repo", "update", environ=environ)
                    if "Unable to get an update" in said:  # Helm 3 exits with 0 all the same.
                        raise MetalpoolError(f"Helm says: {said}")
                    self._indexed[source] = environ
                except MetalpoolError as error:
                    self._indexed[source] = error
            found = self._indexed[source]
        if isinstance(found, MetalpoolError):
            raise found
        return found


def registry_config(source: Source) -> str:
    """The login, as Docker's config.json has it. Helm looks Docker Hub up by an older name."""
    host = urlsplit(source.location).netloc
    names = [host, *([_DOCKER_HUB] if host.lower().removesuffix(":443") in _DOCKER_HUB_HOSTS else [])]
    login = base64.b64encode(f"{source.username}:{source.password}".encode()).decode()
    return json.dumps({"auths": {name: {"auth": login} for name in names}})


def _locate(release: Release) -> Path:
    root, name, version = Path(release.source.location).expanduser().absolute(), release.chart, release.version
    versioned = [root / f"{name}-{version}.tgz", root / version / name] if version else []
    for path in (root, *versioned, root / name):
        if path.is_file() or (path / "Chart.yaml").is_file():
            return path
    raise MetalpoolError(
        f"There is no chart {name} at {root}. Give the chart's folder or archive, or a folder that holds "
        f"{name}/ or {name}-{version or '<version>'}.tgz."
    )


def _read(path: Path) -> Chart:
    try:
        return _chart(str(path), _folder_files(path) if path.is_dir() else _archive_files(path.read_bytes()))
    except (OSError, EOFError, tarfile.TarError) as error:
        cause = str(error).splitlines()[0].rstrip(":")
        raise MetalpoolError(
            f"Cannot read the chart {path}: {cause}. Give a folder, or what `helm package` makes."
        ) from None


def _chart(path: str, files: dict[str, bytes]) -> Chart:
    bundled: dict[str, dict[str, bytes]] = {}
    for name, content in files.items():
        if within := re.fullmatch(r"(charts/[^/]+)/(.+)", name):
            bundled.setdefault(within[1], {})[within[2]] = content
        elif re.fullmatch(r"charts/[^/._][^/]*\.tgz", name):
            bundled[name] = _archive_files(content)
    return Chart(path, files, tuple(_chart(f"{path}/{name}", each) for name, each in bundled.items()))


def _folder_files(folder: Path) -> dict[str, bytes]:
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path.as_posix(): (folder / path).read_bytes() for path in paths if not path.parts[0].startswith(".")}


def _archive_files(archive: bytes) -> dict[str, bytes]:
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        contents = ((member, tar.extractfile(member)) for member in tar if member.isfile())
        return {"/".join(PurePosixPath(member.name).parts[1:]): file.read() for member, file in contents if file}
