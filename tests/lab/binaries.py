"""Installs the lab's pinned programs from conda-forge, and other releases of Python libraries, into .cache/, once."""

import asyncio
import fcntl
import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = ROOT / ".cache"

CURRENT = "1.34.3"
# The control-plane taint changed its key across these releases.
OLDER = ("1.23.6", "1.24.3")
# It has no Eviction in policy/v1.
TOO_OLD = "1.17.5"


def tools():
    """The folder that holds etcd, kubectl and helm."""
    return _installed("etcd==3.4.16", f"kubernetes-client=={CURRENT}", "kubernetes-helm==4.2.0")


def helm3():
    return _installed("kubernetes-helm==3.19.0") / "helm"


def kubernetes(version):
    """The folder that holds kube-apiserver, kube-scheduler and kube-controller-manager."""
    return _installed(f"kubernetes-server=={version}")


def openssh():
    """The folder that holds sshd and ssh. nss_wrapper gives sshd a list of users other than the machine's."""
    return _installed("openssh==10.5p1", "nss_wrapper==1.1.16")


def ci_tools():
    """The folder that holds curl and jq."""
    return _installed("curl==8.23.0", "jq==1.8.2")


def prometheus():
    return _installed("prometheus==2.34.0") / "prometheus"


def promtool():
    """conda-forge lacks it. Debian's package is only unpacked, as installing it starts a server. None without apt."""
    if shutil.which("promtool") or not shutil.which("apt-get"):
        return shutil.which("promtool")

    def unpack(prefix):
        # It has had a package of its own since Debian 13.
        is_split = subprocess.run(["apt-cache", "search", "--names-only", "^promtool$"], capture_output=True).stdout
        subprocess.run(["apt-get", "download", "-qq", "promtool" if is_split else "prometheus"], cwd=prefix, check=True)
        subprocess.run(["dpkg-deb", "--extract", next(prefix.glob("*.deb")), prefix], check=True)

    return _once("programs", "promtool", "promtool", unpack) / "usr/bin/promtool"


def newest_python():
    """One that the newest ansible-core runs on."""
    return _installed("python==3.13.16") / "python"


def newest_ansible():
    """The folder that holds the newest ansible-core's programs, with the collection's libraries as pinned."""
    requirements, pins = ROOT / "requirements.txt", ROOT / "tests/requirements.txt"

    def install(prefix):
        subprocess.run([newest_python(), "-m", "venv", prefix], check=True)
        _pip(prefix / "bin/python", "ansible-core", "--requirement", requirements, "--constraint", pins)

    # A virtual environment cannot be moved, so its place is part of the key.
    key = " ".join([str(newest_python()), requirements.read_text(), pins.read_text()])
    return _once("libraries", key, "the newest ansible-core", install) / "bin"


def libraries(*specs):
    """A folder for PYTHONPATH, whose releases then stand in for the pinned ones."""
    name = " ".join(specs)
    key = f"{name} {sys.implementation.cache_tag}"
    return _once("libraries", key, name, lambda to: _pip(sys.executable, "--no-deps", "--upgrade", "-t", to, *specs))


def _pip(python, *arguments):
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", *arguments], check=True)


def _installed(*specs):
    name = " ".join(specs)
    return _once("programs", name, name, lambda prefix: asyncio.run(_install(specs, prefix))) / "bin"


def _once(folder, key, name, install):
    prefix = CACHE / folder / hashlib.sha256(key.encode()).hexdigest()[:12]
    prefix.mkdir(parents=True, exist_ok=True)
    with (prefix / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Test workers start at the same time.
        if not (prefix / "installed").exists():
            print("Installing", name, file=sys.stderr, flush=True)
            install(prefix)
            (prefix / "installed").touch()
    return prefix


async def _install(specs, prefix):
    import rattler

    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    # kubernetes-server asks for the kubelet's package, which the lab never runs and which is slow to unpack.
    needed = [record for record in records if record.name.normalized != "kubernetes-node"]
    await rattler.install(needed, prefix, show_progress=False)


if __name__ == "__main__":
    tools()
    openssh()
    helm3()
    for release in (CURRENT, *OLDER, TOO_OLD):
        kubernetes(release)
