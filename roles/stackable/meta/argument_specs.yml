---
argument_specs:
  main:
    short_description: Install Stackable's operators and products onto their pools
    version_added: 0.1.0
    author: The metalpool.k8s maintainers
    attributes:
      check_mode:
        description: Renders and checks the charts and products, and says what it would change.
        support: full
      diff_mode:
        description: Shows each changed manifest, with secrets hidden.
        support: full
    description:
      - Puts the operators' controllers on one pool, and their CSI node drivers and the products on others.
      - Checks all of them before it installs any. Run it on localhost, with its variables in the group C(all).
      - With none of C(stackable_release), C(stackable_operators) and C(stackable_products) set, the role says that it
        is skipped, and contacts no cluster.
      - The result is in C(stackable_result), as M(metalpool.k8s.stackable) describes.
    # `make docs` writes the rest, from the declarations in plugins/.
      - C(stackable_values) - Chart values by operator, and under C(all) for every one.
      - 'C(stackable_products) - Manifests, as a list or as YAML text. Each role of a product among
        them gets a workload pool. One with C(state: absent) is deleted, and its volumes stay.'
      - C(stackable_chart_password) - The password of that login.
      - C(metalpool_cluster) - The connection options of M(metalpool.k8s.node_state), such as C(kubeconfig)
        and C(context). Helm gets them too.
    options:
      stackable_release:
        type: str
        description: A version from V(24.11.0) on, or V(0.0.0-dev). It turns the role on.
      stackable_replace_dev:
        type: bool
        default: false
        description: V(true) lets a release replace V(0.0.0-dev). Your objects lose the fields that
          the release's CRDs lack.
      stackable_operators:
        type: list
        elements: str
        description: The operators besides the base ones, such as V(nifi), or V(all).
      stackable_base_operators:
        type: list
        elements: str
        default:
          - commons
          - secret
          - listener
        description: The operators that every product needs, installed too. Leave out one that something
          else installs.
      stackable_absent_operators:
        type: list
        elements: str
        description: Operators to uninstall, unless products or volumes use them.
      stackable_state:
        type: str
        choices:
          - present
          - absent
        default: present
        description: V(absent) uninstalls all the operators named, on that condition.
      stackable_operators_pool:
        type: list
        elements: str
        description: The pool of the operators' controllers.
      stackable_workload_pools:
        type: list
        elements: str
        description: The pools of the CSI node drivers and the products. The first is the products'
          default.
      stackable_namespace:
        type: str
        default: stackable-operators
        description: The namespace of new operators. One that is installed already stays where it
          is.
      stackable_kubelet_dir:
        type: str
        description: The kubelet's folder on the Nodes, such as V(/var/snap/microk8s/common/var/lib/kubelet).
          By default, the chart's, C(/var/lib/kubelet). With a wrong one, volumes stay Pending.
      stackable_products_namespace:
        type: str
        default: default
        description: The namespace of the manifests that name none. A missing namespace is made.
      stackable_chart_source:
        type: str
        description: An C(oci://) prefix, a repository's URL, or a local folder or archive. A folder
          holds the charts C(<name>-operator). By default, where Stackable publishes the release.
      stackable_chart_username:
        type: str
        description: The login at the registry or repository.
      stackable_chart_ca_path:
        type: path
        description: The CA that signed the source's certificate.
      stackable_chart_plain_http:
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
      node_sitter_startup_taint:
        type: str
        description: The key of the taint with which the cloud creates each Node, and which node-sitter
          lifts.
