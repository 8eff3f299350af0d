{{- /* stackable.py writes layout.json: each workload, and the paths at which that release reads its values. */}}
{{- range (.Files.Get "layout.json" | fromJson).workloads }}
{{- $placement := ternary $.Values (get $.Values .placement) (eq .placement "") }}
---
apiVersion: apps/v1
kind: {{ .kind }}
metadata: {name: {{ .name }}}
spec:
  selector: {matchLabels: {app: {{ .name }}}}
  template:
    metadata:
      labels: {app: {{ .name }}}
      annotations: {{ merge (dict "lab.example.com/creates" (toJson .creates) "lab.example.com/operates" (.operates | default "")) $placement.podAnnotations | toJson }}
    spec:
      containers:
        - name: main
          image: registry.example.com/{{ $.Chart.Name }}:{{ $.Chart.Version }}
          {{- if .driver }}
          {{- $kubelet := ternary $.Values (get $.Values .kubelet) (eq .kubelet "") }}
          args: [--kubelet-registration-path={{ $kubelet.kubeletDir }}/plugins/{{ .driver }}/csi.sock]
          {{- end }}
      {{- pick $placement "nodeSelector" "tolerations" "affinity" | toYaml | nindent 6 }}
{{- end }}
{{- if (.Values.secretMigrationJob).enabled }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: secret-operator-secret-migration
  annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: registry.example.com/tools}]
{{- end }}
