---
# KinD names its workers <cluster>-worker, <cluster>-worker2 and so on.
metalpool_pools:
  - name: stackable-operators
    match: {node.name: {regex: "-worker2?$"}}
    min_nodes: 2
  - name: stackable-workloads
    match: {node.name: {regex: "-worker[34]$"}}
    min_nodes: 2

stackable_release: 26.3.0
stackable_operators: [nifi]
stackable_operators_pool: stackable-operators
stackable_workload_pools: [stackable-workloads]
