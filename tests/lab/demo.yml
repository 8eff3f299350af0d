---
# The fleet of `make demo` and `make lab`. machines.py says what a machine can have.
charts: {from: folder, stackable: [26.3.0]}

vars:
  bmc_admin_username: operator
  bmc_admin_password: lab-admin-secret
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
  control_plane_workloads: auto
  maintenance_settle: 2s # Instead of a minute.
  watch_interval: 1s # Instead of 10.
  stackable_release: 26.3.0
  stackable_chart_source: "{{ lab_charts }}"
  stackable_operators: [nifi]
  stackable_operators_pool: services
  stackable_workload_pools: [data, gpu]

machines:
  control1:
    node:
      labels: {node-role.kubernetes.io/control-plane: ""}
      taints: ["node-role.kubernetes.io/control-plane:NoSchedule"]
  gpu1:
    server: {generation: 6, gpus: 2, memory_gib: 512}
    node: {memory: 512Gi}
  data1:
    server: {generation: 7, memory_gib: 256, nvme: 4}
    vars: {node_labels: {rack: r12}}
  data2:
    server: {generation: 5, memory_gib: 256, nvme: 4}
    failed: [disk]
  old1:
    server: {generation: 4, hdd: 6, ssd: 0, hardened: false}
    node: {memory: 128Gi}
  vm1:
    vars: {node_pool: services}
