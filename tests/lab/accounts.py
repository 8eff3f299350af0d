"""The service accounts in rbac/, so that tests run with the privileges that users are told to grant."""

import subprocess

from tests.lab import binaries


def act_as(fleet, account):
    """The collection uses the account from now on, and kubectl stays the administrator."""

    def kubectl(*words):
        command = [binaries.tools() / "kubectl", *words]
        return subprocess.run(command, env=fleet.environment, check=True, stdout=subprocess.PIPE, text=True).stdout

    kubectl("apply", "--filename", binaries.ROOT / "rbac")
    token = kubectl("create", "token", account, "--namespace", "kube-system", "--duration", "24h")
    fleet.environment["K8S_AUTH_API_KEY"] = token.strip()
