---
nodeSelector: {}
tolerations:
  - {key: own, operator: Exists}
