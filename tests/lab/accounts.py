"""The service accounts in rbac/, so that tests run with the privileges that users are told to grant."""

import subprocess

from tests.lab import binaries

# What rbac/ granted before there were conditions, apart from the Lease's own Role.
READS = [
    {"apiGroups": [""], "resources": ["nodes", "pods"], "verbs": ["get", "list"]},
    {"apiGroups": [""], "resources": ["persistentvolumeclaims", "persistentvolumes"], "verbs": ["list"]},
    {"apiGroups": ["apps", "storage.k8s.io"], "resources": ["daemonsets", "csinodes"], "verbs": ["list"]},
]
WRITES = [
    {"apiGroups": [""], "resources": ["nodes"], "verbs": ["patch"]},
    {"apiGroups": ["coordination.k8s.io"], "resources": ["leases"], "verbs": ["get", "update", "create"]},
]


def act_as(fleet, account):
    """The collection uses the account from now on, and kubectl stays the administrator."""

    def kubectl(*words):
        command = [binaries.tools() / "kubectl", *words]
        return subprocess.run(command, env=fleet.environment, check=True, stdout=subprocess.PIPE, text=True).stdout

    kubectl("apply", "--filename", binaries.ROOT / "rbac")
    token = kubectl("create", "token", account, "--namespace", "kube-system", "--duration", "24h")
    fleet.environment["K8S_AUTH_API_KEY"] = token.strip()
