---
nodeSelector: {}
