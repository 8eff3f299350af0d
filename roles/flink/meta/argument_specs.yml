---
argument_specs:
  main:
    short_description: Install the Flink operator and its deployments onto their pools
    version_added: 0.1.0
    description:
      - Checks the operator's options and every deployment before it changes anything.
      - Run it on localhost, with its variables in the group C(all).
      - With no version, operator's pool, state, configuration or deployment set, the role says that it is skipped.
      - The result is in C(flink_result), as M(metalpool.k8s.flink) describes.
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
      - C(flink_operator_configuration) can hold a secret, and so is not among the options. Its options,
        and the defaults for all deployments.
      - C(flink_deployments) can hold a secret, and so is not among the options. Manifests, as a list
        or as YAML text. Secrets and other kinds may be among them. The pods of another kind, such
        as a Deployment, are neither placed nor checked.
      - C(flink_values) can hold a secret, and so is not among the options. Other values of the chart.
      - C(flink_chart_password) can hold a secret, and so is not among the options. The password of
        that login.
      - C(metalpool_cluster) can hold a secret, and so is not among the options. The connection options
        of M(metalpool.k8s.node_state), such as C(kubeconfig) and C(context). Helm gets them too.
    options:
      flink_operator_version:
        description: The operator's version, from V(1.10.0) on. Required to install.
        type: str
      flink_operator_pool:
        description: Its pool. Required to install.
        type: list
      flink_watch_namespaces:
        description: The namespaces of the deployments. Each is made if missing, and gets the ServiceAccount
          C(flink). By default, the operator watches all, and only its own namespace gets that account.
        type: list
      flink_state:
        description: V(absent) uninstalls the operator, unless it has deployments. One of V(present),
          V(absent).
        type: str
        default: present
      flink_namespace:
        description: The operator's namespace.
        type: str
        default: flink
      flink_release_name:
        description: The Helm release's name. To take one over, give its name and namespace; its values
          are replaced.
        type: str
        default: flink-kubernetes-operator
      flink_jobmanager_pools:
        description: The pools of each C(jobManager), unless its deployment has the annotation C(metalpool.k8s/jobmanager-pools).
        type: list
      flink_taskmanager_pools:
        description: The pools of each C(taskManager), unless its deployment has the annotation C(metalpool.k8s/taskmanager-pools).
        type: list
      flink_limits:
        description: By per-job option, V(forbidden) or a mapping with C(min), C(max) or C(allowed).
          They cover only the deployments that are made through this role. A mapping.
        type: raw
      flink_chart_source:
        description: An C(oci://) prefix, a repository's URL, or a local folder or archive. By default,
          Apache's archive.
        type: str
      flink_chart_username:
        description: The login at the registry or repository.
        type: str
      flink_chart_ca_path:
        description: The CA that signed the source's certificate.
        type: str
      flink_chart_plain_http:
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
