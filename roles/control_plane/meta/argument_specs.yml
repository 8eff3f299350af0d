---
argument_specs:
  main:
    short_description: Open or close the control plane to ordinary pods
    version_added: 0.1.0
    author: The metalpool.k8s maintainers
    attributes:
      check_mode:
        description: Can say what it would change, with read access alone.
        support: full
      diff_mode:
        description: Shows each Node's taints before and after.
        support: full
    description:
      - Sets or removes the control-plane taint that suits the Kubernetes version, and can move pods off afterwards.
      - Run it on localhost. Its variables hold for the whole cluster, so set them in the group C(all).
        Hosts that disagree are an error.
      - The result is in C(control_plane_result), as M(metalpool.k8s.control_plane) describes.
    # `make docs` writes the rest, from the declarations in plugins/.
      - C(metalpool_cluster) - The connection options of M(metalpool.k8s.node_state), such as C(kubeconfig)
        and C(context). Helm gets them too.
    options:
      control_plane_workloads:
        type: str
        choices:
          - forbid
          - allow
          - auto
        description: V(forbid) taints the control plane, and V(allow) removes the taint. V(auto) allows
          pods until a Ready worker can take them, and forbids them from then on. Unset, the role
          says so and contacts no cluster.
      control_plane_force:
        type: bool
        default: false
        description: Lets V(forbid) go ahead although no worker can take ordinary pods.
      control_plane_evict:
        type: bool
        default: false
        description: Evicts ordinary pods from a tainted control plane, under their PodDisruptionBudgets.
          Pods that tolerate the taint, have no controller or fit no other Node stay.
      control_plane_evict_timeout:
        type: str
        default: 5m
        description: How long the pods may take to leave. In seconds, or as a time such as V(10m).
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
