---
# The action checks the values and holds the defaults: an AWX survey sends text, and empty text for no answer.
argument_specs:
  main:
    short_description: Install Stackable's operators and products onto their pools
    version_added: 0.1.0
    description:
      - Puts the operators' controllers on one pool, and their CSI node drivers and the products on others.
      - Checks all of them before it installs any. Run it on localhost, with its variables in the group C(all).
      # Not among the options, since Ansible quotes the source of an option that it cannot template.
      - Four more variables can hold secrets. C(stackable_values) has chart values by operator, and under C(all) for
        every one. C(stackable_products) has manifests, as a list or as YAML text, and each role of a product among them
        gets a workload pool. C(stackable_chart_password) goes with C(stackable_chart_username).
        C(metalpool_cluster) is a mapping with the connection options of M(metalpool.k8s.node_state), for Helm too.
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
    options:
      stackable_release:
        description: A version from V(24.11.0) on, or V(0.0.0-dev). It turns the role on.
        type: str
      stackable_operators:
        description: The operators besides the base ones, such as V(nifi) or V(spark-k8s), or V(all).
        type: raw
      stackable_base_operators:
        description: The operators that every product needs, installed too. Leave out one that something else installs.
        type: raw
        default: [commons, secret, listener]
      stackable_absent_operators:
        description: Operators to uninstall, which is refused while products or volumes use them.
        type: raw
      stackable_state:
        description: V(absent) uninstalls all the operators named, under the same condition.
        type: str
        default: present
      stackable_operators_pool:
        description: The pool of the operators' controllers.
        type: raw
      stackable_workload_pools:
        description: The pools of the CSI node drivers and the products. The first is the products' default.
        type: raw
      stackable_namespace:
        description: The namespace of new operators. One that is installed already stays where it is.
        type: str
        default: stackable-operators
      stackable_kubelet_dir:
        description:
          - The kubelet's folder on the Nodes, such as V(/var/snap/microk8s/common/var/lib/kubelet).
          - By default, the chart's, C(/var/lib/kubelet). With a wrong one, volumes stay Pending.
        type: str
      stackable_products_namespace:
        description: The namespace of the manifests that name none. A missing namespace is made.
        type: str
        default: default
      stackable_chart_source:
        description:
          - An C(oci://) prefix, a repository's URL, or a folder that holds the C(<name>-operator) charts.
          - By default, where Stackable publishes the release.
        type: str
      stackable_chart_username:
        description: The login at the registry or repository.
        type: str
      stackable_chart_ca_path:
        description: The CA that signed the source's certificate.
        type: str
      stackable_chart_plain_http:
        description: V(true) for a registry without TLS.
        type: raw
        default: false
      metalpool_wait:
        description: Whether to wait for Deployments, StatefulSets and DaemonSets, and then verify their pods' Nodes.
        type: raw
        default: true
      metalpool_wait_timeout:
        description: How long to wait, in seconds or as a time such as V(10m).
        type: str
        default: "600"
      metalpool_helm:
        description: The Helm program.
        type: str
        default: helm
      metalpool_cluster_id:
        description: The UID of the namespace C(kube-system). Any other cluster is refused.
        type: str
