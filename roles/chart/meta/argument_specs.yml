---
argument_specs:
  main:
    short_description: Install a Helm chart onto pools, having proved that its pods land there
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
      - Renders the chart, and refuses a workload that could run outside its pools or fits no Node.
      - Then installs it, waits, and verifies where the pods are. Run it on localhost.
      - The result is in C(chart_result), as M(metalpool.k8s.chart) describes.
    # `make docs` writes the rest, from the declarations in plugins/.
      - C(chart_values) - The chart's values, or YAML text. They replace the release's.
      - C(chart_password) - The password of that login.
      - C(metalpool_cluster) - The connection options of M(metalpool.k8s.node_state), such as C(kubeconfig)
        and C(context). Helm gets them too.
    options:
      chart_name:
        type: str
        description: The chart's name, as in its C(Chart.yaml). Required.
      chart_version:
        type: str
        description: Its version. By default, the source's newest.
      chart_pools:
        type: list
        elements: str
        description: The pools that its pods belong on. Required to install.
      chart_release:
        type: str
        description: The release's name. By default, the chart's.
      chart_namespace:
        type: str
        description: The release's namespace, which is made if need be. By default, its name.
      chart_placement:
        type: list
        elements: raw
        description: The paths in the values that take C(nodeSelector), C(affinity) and C(tolerations);
          V(.) is the top level. By default, every path at which the chart's C(values.yaml) has a
          C(nodeSelector), and the same in each subchart that needs it. An entry with C(path), C(pools)
          and C(workloads) puts some workloads on other pools. V([]) adds nothing, and only checks
          the placement that C(chart_values) give.
      chart_unplaced:
        type: list
        elements: str
        description: Workloads that may run anywhere, as patterns such as V(Job/*-migrate).
      chart_crds:
        type: str
        choices:
          - create
          - upgrade
          - skip
        default: create
        description: Of the CRDs in C(crds/), V(create) adds the missing ones, V(upgrade) applies
          all, and V(skip) none.
      chart_state:
        type: str
        choices:
          - present
          - absent
        default: present
        description: V(absent) uninstalls. CRDs and the namespace stay.
      chart_source:
        type: str
        description: An C(oci://) prefix, a repository's URL, or a local folder or archive. Required
          to install.
      chart_username:
        type: str
        description: The login at the registry or repository.
      chart_ca_path:
        type: path
        description: The CA that signed the source's certificate.
      chart_plain_http:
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
