---
argument_specs:
  main:
    short_description: Install node-sitter onto the preemptible pool
    version_added: 0.1.0
    author: The metalpool.k8s maintainers
    attributes:
      check_mode:
        description: Renders and checks the chart, and says what it would change.
        support: full
      diff_mode:
        description: Shows each changed manifest, with secrets hidden.
        support: full
    description:
      - Confirms in the rendered chart that each setting arrived, and reports the Nodes that still have the start-up
        taint.
      - Run it on localhost, with its variables in the group C(all).
      - With none of its variables set, the role says that it is skipped. C(node_sitter_startup_taint), which other
        roles read too, and the C(node_sitter_chart_*) ones do not turn it on.
      - The result is in C(node_sitter_result), as M(metalpool.k8s.node_sitter) describes.
    # `make docs` writes the rest, from the declarations in plugins/.
      - C(node_sitter_certificates) - PEM text or a PEM file's path, or a list of either, for the Nodes
        to trust. A change restarts containerd.
      - C(node_sitter_proxy) - One URL, containerd's proxy for both HTTP and HTTPS. A change restarts
        containerd.
      - C(node_sitter_values) - Other values of the chart.
      - C(node_sitter_chart_password) - The password of that login.
      - C(metalpool_cluster) - The connection options of M(metalpool.k8s.node_state), such as C(kubeconfig)
        and C(context). Helm gets them too.
    options:
      node_sitter_pool:
        type: list
        elements: str
        description: The C(external) pools of the preemptible Nodes. Required to install.
      node_sitter_drainer:
        type: bool
        default: true
        description: Whether a stopping VM evicts its pods.
      node_sitter_kubelet_flags:
        type: list
        elements: str
        description: Flags to add to the kubelet's. A change restarts it.
      node_sitter_no_proxy:
        type: list
        elements: str
        description: The hosts and networks that bypass the proxy.
      node_sitter_state:
        type: str
        choices:
          - present
          - absent
        default: present
        description: V(absent) uninstalls it, which undoes its settings on the Nodes.
      node_sitter_version:
        type: str
        default: 0.1.6
        description: The chart's version.
      node_sitter_namespace:
        type: str
        default: node-sitter
        description: A namespace of its own. V(default) is refused, since it misbehaves there.
      node_sitter_release_name:
        type: str
        default: node-sitter
        description: The Helm release's name. To take one over, give its name and namespace; values
          that were set by hand stay.
      node_sitter_startup_taint:
        type: str
        description: The key of the taint with which the cloud creates each Node, and which node-sitter
          lifts.
      node_sitter_chart_source:
        type: str
        description: An C(oci://) prefix, a repository's URL, or a local folder or archive. By default,
          Yandex's registry.
      node_sitter_chart_username:
        type: str
        description: The login at the registry or repository.
      node_sitter_chart_ca_path:
        type: path
        description: The CA that signed the source's certificate.
      node_sitter_chart_plain_http:
        type: bool
        default: false
        description: V(true) for a registry without TLS.
      metalpool_pool_label:
        type: str
        default: nodepool
        description: The key of the label that names a Node's pool.
      metalpool_pools:
        type: list
        elements: dict
        description: Pools, each with a C(name) and any of C(match), C(labels), C(taints), C(min_nodes),
          C(external) and C(selector). A Node joins the first that it matches.
      metalpool_rules:
        type: list
        elements: dict
        description: Rules, each with a C(name), a C(match), and C(labels) or C(taints). Every rule
          that matches applies.
      metalpool_cluster_id:
        type: str
        description: The UID of the namespace C(kube-system). Any other cluster is refused.
      metalpool_lease_namespace:
        type: str
        default: kube-system
        description: The namespace of the Lease C(metalpool), through which runs that write take turns.
          All must use the same.
      metalpool_lease_wait:
        type: str
        default: 15m
        description: How long to wait for another run to release the Lease. In seconds, or as a time
          such as V(10m).
      metalpool_helm:
        type: str
        default: helm
        description: The Helm program.
      metalpool_wait:
        type: bool
        default: true
        description: Waits for the Deployments, StatefulSets and DaemonSets, and then verifies their
          pods' Nodes.
      metalpool_wait_timeout:
        type: str
        default: 10m
        description: How long to wait. In seconds, or as a time such as V(10m).
      metalpool_repair_drift:
        type: bool
        default: false
        description: Puts back what people have edited in a release's objects. Otherwise that is only
          reported, unless it leaves a workload with no pods, which fails the run. Fields that a controller
          owns are left either way.
      metalpool_plan_json:
        type: path
        description: A file to write the plan to as JSON, also in check mode.
      metalpool_plan_markdown:
        type: path
        description: A file to write the plan to as a pull request's comment, also in check mode.
      metalpool_fail_on_changes:
        type: bool
        default: false
        description: Fails a check run if anything would change.
      metalpool_apply_digest:
        type: str
        description: The digest of an approved check run. If the plan has changed since, nothing is
          written.
      metalpool_plan_for_approval:
        type: bool
        default: false
        description: Has a check run plan what the guards hold as if it were approved, and list it,
          instead of failing. That plan's digest lets exactly those Nodes through.
