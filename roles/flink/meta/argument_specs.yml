---
argument_specs:
  main:
    short_description: Install the Flink operator and its deployments onto their pools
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
      - Checks the operator's options and every deployment before it changes anything.
      - Run it on localhost, with its variables in the group C(all).
      - With no version, operator's pool, state, configuration or deployment set, the role says that it is skipped.
      - The result is in C(flink_result), as M(metalpool.k8s.flink) describes.
    # `make docs` writes the rest, from the declarations in plugins/.
      - C(flink_operator_configuration) - Its options, and the defaults for all deployments.
      - C(flink_deployments) - Manifests, as a list or as YAML text. Secrets and other kinds may be
        among them. The pods of another kind, such as a Deployment, are neither placed nor checked.
        C(state) beside C(kind), set to V(absent), removes an object; leaving its entry out does not.
      - C(flink_values) - Other values of the chart.
      - C(flink_chart_password) - The password of that login.
      - C(metalpool_cluster) - The connection options of M(metalpool.k8s.node_state), such as C(kubeconfig)
        and C(context). Helm gets them too.
    options:
      flink_operator_version:
        type: str
        description: The operator's version, from V(1.10.0) on. Required to install.
      flink_operator_pool:
        type: list
        elements: str
        description: Its pool. Required to install.
      flink_watch_namespaces:
        type: list
        elements: str
        description: The namespaces of the deployments. Each is made if missing, and gets the ServiceAccount
          C(flink). By default, the operator watches all, and only its own namespace gets that account.
      flink_state:
        type: str
        choices:
          - present
          - absent
        default: present
        description: V(absent) uninstalls the operator, unless it has deployments.
      flink_namespace:
        type: str
        default: flink
        description: The operator's namespace.
      flink_release_name:
        type: str
        default: flink-kubernetes-operator
        description: The Helm release's name. To take one over, give its name and namespace; its values
          are replaced.
      flink_jobmanager_pools:
        type: list
        elements: str
        description: The pools of each C(jobManager), unless its deployment has the annotation C(metalpool.k8s/jobmanager-pools).
      flink_taskmanager_pools:
        type: list
        elements: str
        description: The pools of each C(taskManager), unless its deployment has the annotation C(metalpool.k8s/taskmanager-pools).
      flink_limits:
        type: dict
        description: By per-job option, V(forbidden) or a mapping with C(min), C(max) or C(allowed).
          They cover only the deployments that are made through this role.
      flink_chart_source:
        type: str
        description: An C(oci://) prefix, a repository's URL, or a local folder or archive. By default,
          Apache's archive.
      flink_chart_username:
        type: str
        description: The login at the registry or repository.
      flink_chart_ca_path:
        type: path
        description: The CA that signed the source's certificate.
      flink_chart_plain_http:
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
