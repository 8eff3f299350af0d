---
account: metalpool-maintainer
vars:
  bmc_admin_username: operator
  bmc_admin_password: lab-admin-secret
  maintenance_settle: 1s
  metalpool_rules:
    - name: fence-bad-storage
      match: {hardware.health.components.storage: Critical}
      taints: ["hardware.metalpool/storage=critical:NoSchedule"]

machines:
  w1:
    server: {}
  w2:
    server: {hardened: false}
