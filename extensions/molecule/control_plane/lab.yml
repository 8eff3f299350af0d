---
account: metalpool-manager
vars:
  control_plane_workloads: auto
  control_plane_evict: true

machines:
  control1:
    node:
      labels: {node-role.kubernetes.io/control-plane: ""}
      taints: ["node-role.kubernetes.io/control-plane:NoSchedule"]
