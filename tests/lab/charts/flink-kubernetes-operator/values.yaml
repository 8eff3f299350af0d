---
watchNamespaces: []
webhook:
  create: true
  keystore: {passwordSecretRef: {name: flink-webhook, key: password}}
jobServiceAccount: {name: flink}
operatorPod: {annotations: {}, nodeSelector: {}, affinity: {}, tolerations: []}
operatorHealth: {port: 8085}
defaultConfiguration:
  flink-conf.yaml: |
    kubernetes.operator.reconcile.interval: 15 s
    kubernetes.operator.observer.progress-check.interval: 5 s
