---
# With read.yml and manage.yml, enough for maintenance_start, maintenance_end, reboot and harden. The rights are the
# manager's. An account of its own shows in the audit log, and can be revoked without stopping the scheduled runs.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: metalpool-maintainer
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: metalpool-maintainer-read
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: metalpool-read}
subjects:
  - {kind: ServiceAccount, name: metalpool-maintainer, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: metalpool-maintainer
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: metalpool-manage}
subjects:
  - {kind: ServiceAccount, name: metalpool-maintainer, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: metalpool-maintainer-lease
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: metalpool-lease}
subjects:
  - {kind: ServiceAccount, name: metalpool-maintainer, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: metalpool-maintainer-events
  namespace: default
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: metalpool-events}
subjects:
  - {kind: ServiceAccount, name: metalpool-maintainer, namespace: kube-system}
