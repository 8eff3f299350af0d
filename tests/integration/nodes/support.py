"""Runs the collection's own run loop in this process, on the real cluster."""

import subprocess

from plugins.module_utils._kube.settings import Access
from plugins.module_utils._nodes.result import node_report
from plugins.module_utils._nodes.run import reconcile
from tests.lab import binaries
from tests.unit.nodes.world import World


def inventory(cluster, *names, **settings):
    """A World whose hosts and readings go with real Nodes."""
    for name in names:
        cluster.add_node(name)
    return World(**settings).add(*names)


def apply(client, world, check=False, digest=None, access=None, progress=print, **options):
    outcome = reconcile(client, world.fleet(**options), access or Access(), check, progress, digest)
    return node_report(outcome, check, with_diff=True)


def before_requests(client, method, prefix, action, times=1):
    """Lets someone else act just before the client's next requests of one kind, which then go out unchanged."""
    request, left = client.request, [times]

    def interposed(verb, path, *arguments, **options):
        if verb == method and path.startswith(prefix) and left[0] > 0:
            left[0] -= 1
            action()
        return request(verb, path, *arguments, **options)

    client.request = interposed


def kubectl(cluster, *words):
    subprocess.run([binaries.tools() / "kubectl", "--kubeconfig", cluster.plane.kubeconfig(), *words], check=True)
