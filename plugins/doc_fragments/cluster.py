# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The options with which a module reaches the cluster."""

from __future__ import annotations

from ..module_utils._common.variables import declared
from ..module_utils._kube.options import CONNECTION_OPTIONS
from ..module_utils._kube.settings import ClusterId
from ..plugin_utils._docs import READ_ONLY, described, documented, fragment, in_group

_DESCRIPTIONS = {
    "kubeconfig": [
        "A kubeconfig, as a path or as a mapping.",
        "By default, as for kubectl, E(KUBECONFIG) or C(~/.kube/config), then the service account of Ansible's own "
        "pod.",
    ],
    "context": "The kubeconfig context to use, instead of the current one.",
    "host": "The URL of the API server. Together with credentials, it replaces the kubeconfig.",
    "api_key": "A bearer token. It replaces all credentials in the kubeconfig, a client certificate too.",
    "username": "The user name for basic authentication, which only a proxy in front of the API server may accept.",
    "password": "The password for basic authentication.",
    "validate_certs": "Whether to verify the API server's certificate. It is verified unless the kubeconfig says "
    "otherwise.",
    "ca_cert": "The CA that signed the API server's certificate.",
    "client_cert": "A client certificate.",
    "client_key": "The key of the client certificate.",
    "proxy": "The URL of a proxy, with its login. By default, the kubeconfig's C(proxy-url), then E(HTTPS_PROXY).",
    "no_proxy": "Hosts, domains and networks, separated by commas, that are reached without the proxy.",
    "proxy_headers": "Headers for the proxy.",
    "proxy_basic_auth": "C(user:password) for the C(Proxy-Authorization) header.",
    "basic_auth": "C(user:password) for the C(Authorization) header.",
    "user_agent": "The C(User-Agent) header.",
    "persist_config": "Whether a refreshed OpenID Connect token is saved to the kubeconfig.",
    "impersonate_user": "A user to act as.",
    "impersonate_groups": "Groups to act as.",
}


class ModuleDocFragment:
    DOCUMENTATION = fragment(
        described(CONNECTION_OPTIONS, _DESCRIPTIONS),
        notes=[
            "The connection options are those of C(kubernetes.core). Each falls back to an environment variable, "
            "C(K8S_AUTH_) and its name in capitals, such as E(K8S_AUTH_KUBECONFIG)."
        ],
        requirements=["kubernetes"],
    )
    GROUP = fragment(documented(declared(ClusterId)), attributes={"action_group": in_group("cluster")})
    READING = fragment({}, attributes=READ_ONLY)
    # For an action, which has no connection options.
    ACTION = fragment(
        {},
        requirements=["kubernetes"],
        attributes={"action": {"description": "Runs on the controller, and logs in to no host.", "support": "full"}},
    )
