---
argument_specs:
  main:
    short_description: Install node-sitter onto the preemptible pool
    version_added: 0.1.0
    description:
      - Confirms in the rendered chart that each setting arrived, and reports the Nodes that still have the start-up
        taint.
      - Run it on localhost, with its variables in the group C(all).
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
    # `make docs` writes the rest, from the declarations in plugins/.
    notes:
      - C(node_sitter_certificates) can hold a secret, and so is not among the options. PEM text or
        a PEM file's path, or a list of either, for the Nodes to trust. A change restarts containerd.
      - C(node_sitter_proxy) can hold a secret, and so is not among the options. One URL, the proxy
        for containerd. A change restarts that.
      - C(node_sitter_values) can hold a secret, and so is not among the options. Other values of
        the chart.
      - C(node_sitter_chart_password) can hold a secret, and so is not among the options. The password
        of that login.
      - C(metalpool_cluster) can hold a secret, and so is not among the options. The connection options
        of M(metalpool.k8s.node_state), such as C(kubeconfig) and C(context). Helm gets them too.
    options:
      node_sitter_pool:
        description: The C(external) pools of the preemptible Nodes. Required to install.
        type: list
      node_sitter_drainer:
        description: Whether a stopping VM evicts its pods. True or false.
        type: raw
        default: true
      node_sitter_kubelet_flags:
        description: Flags to add to the kubelet's. A change restarts it.
        type: list
      node_sitter_no_proxy:
        description: The hosts and networks that bypass the proxy.
        type: list
      node_sitter_state:
        description: V(absent) uninstalls it, which undoes its settings on the Nodes. One of V(present),
          V(absent).
        type: str
        default: present
      node_sitter_version:
        description: The chart's version.
        type: str
        default: 0.1.6
      node_sitter_namespace:
        description: A namespace of its own, since it misbehaves in V(default).
        type: str
        default: node-sitter
      node_sitter_release_name:
        description: The Helm release's name. To take one over, give its name and namespace; its values
          are replaced.
        type: str
        default: node-sitter
      node_sitter_startup_taint:
        description: The key of the taint with which the cloud creates each Node, and which node-sitter
          lifts.
        type: str
      node_sitter_chart_source:
        description: An C(oci://) prefix, a repository's URL, or a local folder or archive. By default,
          Yandex's registry.
        type: str
      node_sitter_chart_username:
        description: The login at the registry or repository.
        type: str
      node_sitter_chart_ca_path:
        description: The CA that signed the source's certificate.
        type: str
      node_sitter_chart_plain_http:
        description: V(true) for a registry without TLS. True or false.
        type: raw
        default: false
      metalpool_pool_label:
        description: The key of the label that names a Node's pool.
        type: str
        default: nodepool
      metalpool_pools:
        description: Pools, each with a C(name) and any of C(match), C(labels), C(taints), C(min_nodes),
          C(external) and C(selector). A Node joins the first that it matches.
        type: list
      metalpool_rules:
        description: Rules, each with a C(name), a C(match), and C(labels) or C(taints). Every rule
          that matches applies.
        type: list
      metalpool_cluster_id:
        description: The UID of the namespace C(kube-system). Any other cluster is refused.
        type: str
      metalpool_helm:
        description: The Helm program.
        type: str
        default: helm
      metalpool_wait:
        description: Waits for the workloads, and then verifies their pods' Nodes. True or false.
        type: raw
        default: true
      metalpool_wait_timeout:
        description: How long to wait. In seconds, or as a time such as V(10m).
        type: str
        default: 10m
