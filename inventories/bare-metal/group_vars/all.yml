---
# The password comes from BMC_PASSWORD. To keep it in a vault, add: bmc_password: "{{ vault_bmc_password }}"
bmc_username: monitor

metalpool_pools:
  - name: gpu
    match: {hardware.gpu.count: {ge: 1}}
    taints: ["nvidia.com/gpu=present:NoSchedule"]
  - name: data
    match: {hardware.memory.gib: {ge: 256}, hardware.storage.nvme: {ge: 2}}
  - name: services

metalpool_rules:
  - name: fence-bad-storage
    match: {hardware.health.components.storage: Critical}
    taints: ["hardware.metalpool/storage=critical:NoSchedule"]
