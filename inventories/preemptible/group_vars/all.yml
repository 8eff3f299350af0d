---
metalpool_pools:
  # External, so that a VM is in it from the moment that the cloud creates it again.
  - name: preemptible
    external: true
    selector: {yandex.cloud/preemptible: "true"}
  - name: steady
    match: {node.role: worker}

node_sitter_pool: preemptible
node_sitter_drainer: true
# The key of the taint with which the node group was created, as in node-sitter=1:NoSchedule.
node_sitter_startup_taint: node-sitter
