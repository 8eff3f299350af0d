apiVersion: apps/v1
kind: DaemonSet
metadata: {name: {{ .Release.Name }}-{{ .Chart.Name }}}
spec:
  selector: {matchLabels: {app: {{ .Chart.Name }}}}
  template:
    metadata: {labels: {app: {{ .Chart.Name }}}}
    spec:
      containers: [{name: cache, image: registry.example.com/cache:1}]
      {{- pick .Values "nodeSelector" "tolerations" | toYaml | nindent 6 }}
