---
# The action checks the values and holds the defaults: an AWX survey sends text, and empty text for no answer.
# Variables that can hold secrets are no options, since Ansible quotes the source of one that it cannot template.
argument_specs:
  main:
    short_description: Install node-sitter onto the preemptible pool
    version_added: 0.1.0
    description:
      - Confirms in the rendered chart that each setting arrived, and reports the Nodes that still have the start-up
        taint.
      - C(node_sitter_proxy) is one URL, the proxy for containerd's HTTP and HTTPS. A change restarts containerd.
      - C(node_sitter_certificates) are PEM text or the path of a PEM file, or a list of either, for the Nodes to trust.
        A change restarts containerd.
      - C(node_sitter_values) are other values of the chart, and C(node_sitter_chart_password) goes with the login.
      - Run it on localhost, with its variables in the group C(all). The C(metalpool_*) ones are as in the role
        C(metalpool.k8s.chart).
      - With none of its variables set, the role says that it is skipped. C(node_sitter_startup_taint), which other
        roles read too, and the C(node_sitter_chart_*) ones do not turn it on.
      - The result is in C(node_sitter_result), as M(metalpool.k8s.node_sitter) describes.
    author: The metalpool.k8s maintainers
    attributes:
      check_mode:
        description: Renders and checks the chart, and says what it would change.
        support: full
      diff_mode:
        description: Shows each changed manifest, with secrets hidden.
        support: full
    options:
      node_sitter_pool:
        description: The C(external) pool of the preemptible Nodes, or several. Required to install.
        type: raw
      node_sitter_startup_taint:
        description: The key of the taint with which the cloud creates each Node, and which node-sitter lifts.
        type: str
      node_sitter_drainer:
        description: Whether a VM that is being stopped evicts its pods.
        type: raw
        default: true
      node_sitter_kubelet_flags:
        description: Flags to add to the kubelet's, as a list or as text. A change restarts the kubelet.
        type: raw
      node_sitter_no_proxy:
        description: The hosts and networks that containerd reaches without the proxy, as a list or separated by commas.
        type: raw
      node_sitter_state:
        description: V(absent) uninstalls it, which undoes its settings on the Nodes.
        type: str
        default: present
      node_sitter_version:
        description: The chart's version.
        type: str
        default: 0.1.6
      node_sitter_namespace:
        description: A namespace of its own. V(default) is refused, since node-sitter misbehaves there.
        type: str
        default: node-sitter
      node_sitter_release_name:
        description:
          - The name of the Helm release.
          - To take over a release, give its name and namespace. Its values are replaced.
        type: str
        default: node-sitter
      node_sitter_chart_source:
        description:
          - An C(oci://) prefix, a repository's URL, or a local folder or archive.
          - By default, Yandex's registry.
        type: str
      node_sitter_chart_username:
        description: The login at the registry or repository.
        type: str
      node_sitter_chart_ca_path:
        description: The CA that signed the source's certificate.
        type: str
      node_sitter_chart_plain_http:
        description: V(true) for a registry without TLS.
        type: raw
        default: false
