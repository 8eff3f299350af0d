---
metalpool_pool_label: karpenter.sh/nodepool

# These are Karpenter's NodePools. They are never written, and may be empty. Repeat a NodePool's taints here, so that
# the charts tolerate them.
metalpool_pools:
  - name: stackable-operators
    external: true
  - name: stackable-workloads
    external: true
    taints: ["dedicated=stackable:NoSchedule"]

stackable_release: 26.3.0
stackable_operators: [nifi]
stackable_operators_pool: stackable-operators
stackable_workload_pools: [stackable-workloads]
