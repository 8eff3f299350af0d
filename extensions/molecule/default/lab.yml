---
account: metalpool-manager
machines:
  gpu1:
    server: {generation: 6, gpus: 2}
    failed: [dimm]
  data1:
    server: {generation: 7}
    vars: {node_labels: {rack: 12}}
  data2:
    server: {generation: 5, hardened: false}
    failed: [disk]
  vm1:
    vars: {node_labels: {virtual: true}}
