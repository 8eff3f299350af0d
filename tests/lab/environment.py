"""The environment in which programs talk to the lab, and to no other cluster."""

import os
import sys
from pathlib import Path

from tests.lab import binaries

_FOREIGN = ("ANSIBLE_", "BMC_", "HELM_", "K8S_AUTH_", "KUBE")
_PROXIES = ("http_proxy", "https_proxy", "all_proxy")


def python_path(*folders):
    """A PYTHONPATH that has these first, and keeps the tests' start-up hook."""
    return os.pathsep.join(map(str, (*folders, *filter(None, [os.environ.get("PYTHONPATH")]))))


def lab_environment(plane, directory):
    """The caller's environment without their own cluster, BMC, proxy or Ansible settings."""
    # With this one, Ansible looks for no other. It runs as for a new user, but spends less CPU on waiting for a task.
    defaults = directory / "defaults.cfg"
    defaults.write_text("[defaults]\ninternal_poll_interval = 0.02\n")
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_FOREIGN) and name.lower() not in _PROXIES
    }
    return inherited | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), str(binaries.tools()), os.environ["PATH"]]),
        "KUBECONFIG": str(plane.kubeconfig()),
        "KUBECACHEDIR": str(directory / "kubectl"),
        "HELM_CACHE_HOME": str(directory / "helm"),
        "HELM_CONFIG_HOME": str(directory / "helm"),
        "HELM_DATA_HOME": str(directory / "helm"),
        "ANSIBLE_CONFIG": str(defaults),
        "ANSIBLE_COLLECTIONS_PATH": str(binaries.CACHE / "collections"),
        "ANSIBLE_HOME": str(directory / "ansible"),
    }
