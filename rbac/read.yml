---
# Enough for report, explain, the inventory plugin, the *_info modules, and --check of everything but charts.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: metalpool-reader
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: metalpool-read
rules:
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [get, list]
  # For the watcher, which need not list the Nodes again and again.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [watch]
  # For metalpool_cluster_id, and for explain to tell an empty namespace from a misspelt one.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  # For --check to foresee a blocked eviction. Without it, that is a warning.
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  # The rest shows which pods need which CSI driver, and where it runs.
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
  name: metalpool-reader
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: metalpool-read}
subjects:
  - {kind: ServiceAccount, name: metalpool-reader, namespace: kube-system}
