---
account: metalpool-manager
machines:
  w1: &labelled
    server: {}
    failed: [fan]
    node: {labels: {health: OK}}
  w2: *labelled
  w3: *labelled
