---
account: metalpool-manager
vars:
  watch_interval: 0.5s
  metalpool_rules:
    - name: fence-bad-storage
      match: {hardware.health.components.storage: Critical}
      taints: ["hardware.metalpool/storage=critical:NoSchedule"]

machines:
  w1:
    server: {}
  w2:
    server: {}
