---
# It has the rights of metalpool-manager in rbac/, which a kustomization cannot reach from here.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: metalpool-watch
  namespace: metalpool
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: metalpool-watch
  labels: {app.kubernetes.io/name: metalpool-watch}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, patch]
  # For the condition HardwareDegraded.
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [patch]
  # For metalpool_cluster_id.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  # These two are only for nodes_drain.
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  # The rest shows the guards what a change would do to running pods.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list]
  - apiGroups: [""]
    resources: [persistentvolumeclaims, persistentvolumes]
    verbs: [list]
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [csinodes]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: metalpool-watch
  labels: {app.kubernetes.io/name: metalpool-watch}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: metalpool-watch}
subjects:
  - {kind: ServiceAccount, name: metalpool-watch, namespace: metalpool}
---
# Every run that writes takes turns through this one. The right to create a Lease cannot be limited to one name.
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: metalpool
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: metalpool-watch
  namespace: kube-system
  labels: {app.kubernetes.io/name: metalpool-watch}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [metalpool]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: metalpool-watch
  namespace: kube-system
  labels: {app.kubernetes.io/name: metalpool-watch}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: metalpool-watch}
subjects:
  - {kind: ServiceAccount, name: metalpool-watch, namespace: metalpool}
---
# A Node's Events go in the namespace default.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: metalpool-watch
  namespace: default
  labels: {app.kubernetes.io/name: metalpool-watch}
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: metalpool-watch
  namespace: default
  labels: {app.kubernetes.io/name: metalpool-watch}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: metalpool-watch}
subjects:
  - {kind: ServiceAccount, name: metalpool-watch, namespace: metalpool}
