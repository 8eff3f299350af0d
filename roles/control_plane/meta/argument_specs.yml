---
argument_specs:
  main:
    short_description: Open or close the control plane to ordinary pods
    version_added: 0.1.0
    description:
      - Sets or removes the control-plane taint that suits the Kubernetes version, and can move pods off afterwards.
      - Run it on localhost. Its variables hold for the whole cluster, so set them in the group C(all).
        Hosts that disagree are an error.
      - The result is in C(control_plane_result), as M(metalpool.k8s.control_plane) describes.
    author: The metalpool.k8s maintainers
    attributes:
      check_mode:
        description: Can say what it would change, with read access alone.
        support: full
      diff_mode:
        description: Shows each Node's taints before and after.
        support: full
    # `make docs` writes the rest, from the declarations in plugins/.
    notes:
      - C(metalpool_cluster) can hold a secret, and so is not among the options. The connection options
        of M(metalpool.k8s.node_state), such as C(kubeconfig) and C(context). Helm gets them too.
    options:
      control_plane_workloads:
        description: V(forbid) taints the control plane, and V(allow) removes the taint. V(auto) allows
          pods until a Ready worker can take them, and forbids them from then on. Unset, the role
          says so and contacts no cluster. One of V(forbid), V(allow), V(auto).
        type: str
      control_plane_force:
        description: Lets V(forbid) go ahead although no worker can take ordinary pods. True or false.
        type: raw
        default: false
      control_plane_evict:
        description: Evicts ordinary pods from a tainted control plane, under their PodDisruptionBudgets.
          Pods that tolerate the taint, have no controller or fit no other Node stay. True or false.
        type: raw
        default: false
      control_plane_evict_timeout:
        description: How long the pods may take to leave. In seconds, or as a time such as V(10m).
        type: str
        default: 5m
      metalpool_cluster_id:
        description: The UID of the namespace C(kube-system). Any other cluster is refused.
        type: str
      metalpool_lease_namespace:
        description: The namespace of the Lease C(metalpool), through which runs that write take turns.
          All must use the same.
        type: str
        default: kube-system
      metalpool_lease_wait:
        description: How long to wait for another run to release the Lease. In seconds, or as a time
          such as V(10m).
        type: str
        default: 15m
