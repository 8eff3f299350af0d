---
argument_specs:
  main:
    short_description: Install a Helm chart onto pools, having proved that its pods land there
    version_added: 0.1.0
    description:
      - Renders the chart, and refuses a workload that could run outside its pools or fits no Node.
      - Then installs it, waits, and verifies where the pods are. Run it on localhost.
      - The result is in C(chart_result), as M(metalpool.k8s.chart) describes.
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
      - C(chart_values) can hold a secret, and so is not among the options. The chart's values, or
        YAML text. They replace the release's.
      - C(chart_password) can hold a secret, and so is not among the options. The password of that
        login.
      - C(metalpool_cluster) can hold a secret, and so is not among the options. The connection options
        of M(metalpool.k8s.node_state), such as C(kubeconfig) and C(context). Helm gets them too.
    options:
      chart_name:
        description: The chart's name, as in its C(Chart.yaml). Required.
        type: str
      chart_version:
        description: Its version. By default, the source's newest.
        type: str
      chart_pools:
        description: The pools that its pods belong on. Required to install.
        type: list
      chart_release:
        description: The release's name. By default, the chart's.
        type: str
      chart_namespace:
        description: The release's namespace, which is made if need be. By default, its name.
        type: str
      chart_placement:
        description: The paths in the values that take C(nodeSelector), C(affinity) and C(tolerations);
          V(.) is the top level. By default, every path at which the chart's C(values.yaml) has a
          C(nodeSelector). An entry with C(path), C(pools) and C(workloads) puts some workloads on
          other pools.
        type: list
      chart_unplaced:
        description: Workloads that may run anywhere, as patterns such as V(Job/*-migrate).
        type: list
      chart_crds:
        description: Of the CRDs in C(crds/), V(create) adds the missing ones, V(upgrade) applies
          all, and V(skip) none. One of V(create), V(upgrade), V(skip).
        type: str
        default: create
      chart_state:
        description: V(absent) uninstalls. CRDs and the namespace stay. One of V(present), V(absent).
        type: str
        default: present
      chart_source:
        description: An C(oci://) prefix, a repository's URL, or a local folder or archive. Required
          to install.
        type: str
      chart_username:
        description: The login at the registry or repository.
        type: str
      chart_ca_path:
        description: The CA that signed the source's certificate.
        type: str
      chart_plain_http:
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
