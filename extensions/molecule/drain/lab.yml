---
account: metalpool-manager
vars:
  metalpool_pools: [{name: web}, {name: batch}]

machines:
  w1:
    vars: {node_pool: "{{ w1_pool | default('web') }}"}
  w2:
    vars: {node_pool: web}
