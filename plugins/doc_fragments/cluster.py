# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
"""The options with which a module reaches the cluster."""

from __future__ import annotations

from ..module_utils._common.variables import declared
from ..module_utils._kube.settings import ClusterId
from ..plugin_utils._docs import documented, fragment, in_group


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  kubeconfig:
    description:
      - A kubeconfig, as a path or as a mapping.
      - By default, as for kubectl, E(KUBECONFIG) or C(~/.kube/config), then the service account of Ansible's own pod.
    type: raw
  context:
    description: The kubeconfig context to use, instead of the current one.
    type: str
  host:
    description: The URL of the API server. Together with credentials, it replaces the kubeconfig.
    type: str
  api_key:
    description: A bearer token. It replaces all credentials in the kubeconfig, a client certificate too.
    type: str
  username:
    description: The user name for basic authentication, which only a proxy in front of the API server may accept.
    type: str
  password:
    description: The password for basic authentication.
    type: str
  validate_certs:
    description: Whether to verify the API server's certificate. It is verified unless the kubeconfig says otherwise.
    type: bool
    aliases: [verify_ssl]
  ca_cert:
    description: The CA that signed the API server's certificate.
    type: path
    aliases: [ssl_ca_cert]
  client_cert:
    description: A client certificate.
    type: path
    aliases: [cert_file]
  client_key:
    description: The key of the client certificate.
    type: path
    aliases: [key_file]
  proxy:
    description: The URL of a proxy, with its login. By default, the kubeconfig's C(proxy-url), then E(HTTPS_PROXY).
    type: str
  no_proxy:
    description: Hosts, domains and networks, separated by commas, that are reached without the proxy.
    type: str
  proxy_headers:
    description: Headers for the proxy.
    type: dict
    suboptions:
      proxy_basic_auth:
        description: C(user:password) for the C(Proxy-Authorization) header.
        type: str
      basic_auth:
        description: C(user:password) for the C(Authorization) header.
        type: str
      user_agent:
        description: The C(User-Agent) header.
        type: str
  persist_config:
    description: Whether a refreshed OpenID Connect token is saved to the kubeconfig.
    type: bool
  impersonate_user:
    description: A user to act as.
    type: str
  impersonate_groups:
    description: Groups to act as.
    type: list
    elements: str
notes:
  - The connection options are those of C(kubernetes.core). Each falls back to an environment variable, C(K8S_AUTH_)
    and its name in capitals, such as E(K8S_AUTH_KUBECONFIG).
requirements:
  - kubernetes
"""

    GROUP = fragment(documented(declared(ClusterId)), attributes={"action_group": in_group("cluster")})
