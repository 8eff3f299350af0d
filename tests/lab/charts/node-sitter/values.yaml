---
nodeDrainerEnabled: true
tolerationName: ""
customCerts: ""
customKubeletFlags: ""
containerdProxy: ""
containerdNoProxy: ""
image: registry.example.com/node-sitter
nodeSelector: {}
affinity: {}
tolerations: []
