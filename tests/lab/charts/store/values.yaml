---
replicas: 1
server:
  # As in HashiCorp's charts, these three are text for tpl.
  nodeSelector: null
  tolerations: ""
  affinity: |
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 1
          podAffinityTerm:
            labelSelector: {matchLabels: {app: "{{ .Release.Name }}"}}
            topologyKey: kubernetes.io/hostname
# It ends up within a Secret, and in the pod's arguments.
motto: ""
# Adds a Job with no placement, once the chart's own CRD is there.
tidyShelves: false
# Adds an object of a kind that the chart does not define.
monitor: false
sessions:
  enabled: false
