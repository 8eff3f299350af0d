---
# With read.yml, enough for nodes and control_plane.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: metalpool-manager
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: metalpool-manage
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [patch]
  # For the condition HardwareDegraded. Without it, that is a warning.
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [patch]
  # Only for nodes_drain, control_plane_evict and maintenance.
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: metalpool-manager-read
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: metalpool-read}
subjects:
  - {kind: ServiceAccount, name: metalpool-manager, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: metalpool-manager
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: metalpool-manage}
subjects:
  - {kind: ServiceAccount, name: metalpool-manager, namespace: kube-system}
---
# Made here, because the right to create a Lease cannot be limited to one name.
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: metalpool
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: metalpool-lease
  namespace: kube-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [metalpool]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: metalpool-lease
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: metalpool-lease}
subjects:
  - {kind: ServiceAccount, name: metalpool-manager, namespace: kube-system}
---
# A Node's Events are kept in this namespace. Without the right, that is a warning.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: metalpool-events
  namespace: default
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: metalpool-events
  namespace: default
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: metalpool-events}
subjects:
  - {kind: ServiceAccount, name: metalpool-manager, namespace: kube-system}
