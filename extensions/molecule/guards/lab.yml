---
account: metalpool-manager
vars:
  nodes_max_disruption: 2
  nodes_recover_after: 0
  metalpool_rules:
    - name: fence-bad-storage
      match: {hardware.health.components.storage: Critical}
      taints: ["hardware.metalpool/storage=critical:NoSchedule"]

machines:
  w1: {server: {}}
  w2: {server: {}}
  w3: {server: {}}
  w4: {server: {}}
  w5: {server: {}}
