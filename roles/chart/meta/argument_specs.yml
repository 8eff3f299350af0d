---
# The action checks the values and holds the defaults: an AWX survey sends text, and empty text for no answer.
argument_specs:
  main:
    short_description: Install a Helm chart onto pools, having proved that its pods land there
    version_added: 0.1.0
    description:
      - Renders the chart, and refuses a workload that could run outside its pools or fits no Node.
      - Then installs it, waits, and verifies where the pods are. Run it on localhost.
      # Not among the options, since Ansible quotes the source of an option that it cannot template.
      - Three more variables can hold secrets. C(chart_values) has the chart's values, as a mapping or as YAML text,
        which replace those of the installed release. C(chart_password) goes with C(chart_username).
        C(metalpool_cluster) is a mapping with the connection options of M(metalpool.k8s.node_state).
        Helm gets the same connection, so the C(K8S_AUTH_*) variables need no kubeconfig.
      - The result is in C(chart_result), as M(metalpool.k8s.chart) describes.
    author: The metalpool.k8s maintainers
    attributes:
      check_mode:
        description: Renders and checks the chart, and says what it would change.
        support: full
      diff_mode:
        description: Shows each changed manifest, with secrets hidden.
        support: full
    options:
      chart_name:
        description: The chart's name, as in its C(Chart.yaml). Required.
        type: str
      chart_source:
        description: An C(oci://) prefix, a repository's URL, or a local folder or archive. Required to install.
        type: str
      chart_version:
        description: The chart's version. By default, the newest that the source has.
        type: raw
      chart_pools:
        description: The pools that its pods belong on, from C(metalpool_pools). Required to install.
        type: raw
      chart_release:
        description: The release's name. By default, the chart's.
        type: str
      chart_namespace:
        description: The release's namespace, which is made if need be. By default, the release's name.
        type: str
      chart_placement:
        description:
          - The paths in the values that take C(nodeSelector), C(affinity) and C(tolerations); V(.) is the top level.
          - By default, every path at which the chart's C(values.yaml) has a C(nodeSelector).
          - An entry with C(path), C(pools) and C(workloads) puts some workloads on other pools.
        type: raw
      chart_unplaced:
        description: Workloads that may run anywhere, as patterns such as V(Job/*-migrate).
        type: raw
      chart_crds:
        description:
          - What happens to the CRDs in C(crds/).
          - V(create) adds the missing ones, V(upgrade) applies all along with the release, and V(skip) none.
        type: str
        default: create
      chart_state:
        description: V(present), or V(absent) to uninstall. CRDs and the namespace stay.
        type: str
        default: present
      chart_username:
        description: The login at the registry or repository.
        type: str
      chart_ca_path:
        description: The CA that signed the source's certificate.
        type: str
      chart_plain_http:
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
