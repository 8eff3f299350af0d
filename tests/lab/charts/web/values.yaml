---
image: registry.example.com/web
replicas: 2
nodeSelector: {}
tolerations: []
affinity: {}
# Without one, the chart makes one up each time it is rendered.
password: ""
agent:
  enabled: false
  nodeSelector: {}
  tolerations: []
  affinity: {}
# A hook that takes no placement.
migrate: false
# An object that the API server refuses.
broken: false
