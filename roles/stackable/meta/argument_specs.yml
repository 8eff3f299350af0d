---
argument_specs:
  main:
    short_description: Install Stackable's operators and products onto their pools
    version_added: 0.1.0
    description:
      - Puts the operators' controllers on one pool, and their CSI node drivers and the products on others.
      - Checks all of them before it installs any. Run it on localhost, with its variables in the group C(all).
      - With none of C(stackable_release), C(stackable_operators) and C(stackable_products) set, the role says that it
        is skipped, and contacts no cluster.
      - The result is in C(stackable_result), as M(metalpool.k8s.stackable) describes.
    author: The metalpool.k8s maintainers
    attributes:
      check_mode:
        description: Renders and checks the charts and products, and says what it would change.
        support: full
      diff_mode:
        description: Shows each changed manifest, with secrets hidden.
        support: full
    # `make docs` writes the rest, from the declarations in plugins/.
    notes:
      - C(stackable_values) can hold a secret, and so is not among the options. Chart values by operator,
        and under C(all) for every one.
      - C(stackable_products) can hold a secret, and so is not among the options. Manifests, as a
        list or as YAML text. Each role of a product among them gets a workload pool.
      - C(stackable_chart_password) can hold a secret, and so is not among the options. The password
        of that login.
      - C(metalpool_cluster) can hold a secret, and so is not among the options. The connection options
        of M(metalpool.k8s.node_state), such as C(kubeconfig) and C(context). Helm gets them too.
    options:
      stackable_release:
        description: A version from V(24.11.0) on, or V(0.0.0-dev). It turns the role on.
        type: str
      stackable_operators:
        description: The operators besides the base ones, such as V(nifi), or V(all).
        type: list
      stackable_base_operators:
        description: The operators that every product needs, installed too. Leave out one that something
          else installs. By default, C(commons, secret, listener).
        type: list
      stackable_absent_operators:
        description: Operators to uninstall, unless products or volumes use them.
        type: list
      stackable_state:
        description: V(absent) uninstalls all the operators named, on that condition. One of V(present),
          V(absent).
        type: str
        default: present
      stackable_operators_pool:
        description: The pool of the operators' controllers.
        type: list
      stackable_workload_pools:
        description: The pools of the CSI node drivers and the products. The first is the products'
          default.
        type: list
      stackable_namespace:
        description: The namespace of new operators. One that is installed already stays where it
          is.
        type: str
        default: stackable-operators
      stackable_kubelet_dir:
        description: The kubelet's folder on the Nodes, such as V(/var/snap/microk8s/common/var/lib/kubelet).
          By default, the chart's, C(/var/lib/kubelet). With a wrong one, volumes stay Pending.
        type: str
      stackable_products_namespace:
        description: The namespace of the manifests that name none. A missing namespace is made.
        type: str
        default: default
      stackable_chart_source:
        description: An C(oci://) prefix, a repository's URL, or a local folder or archive. By default,
          where Stackable publishes the release.
        type: str
      stackable_chart_username:
        description: The login at the registry or repository.
        type: str
      stackable_chart_ca_path:
        description: The CA that signed the source's certificate.
        type: str
      stackable_chart_plain_http:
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
      node_sitter_startup_taint:
        description: The key of the taint with which the cloud creates each Node, and which node-sitter
          lifts.
        type: str
