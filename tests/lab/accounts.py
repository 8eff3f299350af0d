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
    [fleet.environment["K8S_AUTH_API_KEY"]] = tokens_of(fleet, account)


def tokens_of(fleet, *accounts):
    """Applies rbac/, and returns a token for each account."""
    command = [binaries.tools() / "kubectl", "apply", "--filename", binaries.ROOT / "rbac"]
    subprocess.run(command, env=fleet.environment, check=True, stdout=subprocess.DEVNULL)
    return [fleet.cluster.token(account, "kube-system") for account in accounts]
