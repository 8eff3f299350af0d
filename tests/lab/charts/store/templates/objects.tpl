{{- /* As in Bitnami's charts, the password is made once, and an upgrade that cannot find it fails. */}}
{{- $password := dig "data" "password" "" (lookup "v1" "Secret" .Release.Namespace .Release.Name) }}
{{- if and .Release.IsUpgrade (not $password) }}{{ fail "the current password is needed to upgrade" }}{{ end }}
apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}}
data: {password: {{ $password | default (randAlphaNum 16 | b64enc) | quote }}}
stringData: {config-file: {{ printf "greeting = %v;" .Values.motto | quote }}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  {{- with .Values.replicas }}
  replicas: {{ . }}
  {{- end }}
  selector: {matchLabels: {app: {{ .Release.Name }}}}
  template:
    metadata: {labels: {app: {{ .Release.Name }}}}
    spec:
      hostNetwork: false
      containers:
        - name: store
          image: registry.example.com/store:1
          args: [{{ printf "--greeting=%v" .Values.motto | quote }}]
          resources: {requests: {cpu: 0.01}, limits: {cpu: 1000m}}
          securityContext: {runAsUser: 1, fsGroup: 1}  # The API server drops the second, which is a pod's.
      {{- with .Values.server.nodeSelector }}
      nodeSelector: {{- tpl . $ | nindent 8 }}
      {{- end }}
      {{- if .Values.server.tolerations }}
      tolerations: {{- tpl .Values.server.tolerations . | nindent 8 }}
      {{- end }}
      affinity: {{- tpl .Values.server.affinity . | nindent 8 }}
---
apiVersion: store.example.com/v1
kind: Shelf
metadata: {name: {{ .Release.Name }}}
{{- if or (.Capabilities.APIVersions.Has "policy/v1beta1") (and .Values.tidyShelves (.Capabilities.APIVersions.Has "store.example.com/v1")) }}
---
apiVersion: batch/v1
kind: Job
metadata: {name: {{ .Release.Name }}-tidy}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: tidy, image: registry.example.com/store:1}]
{{- end }}
{{- if .Values.monitor }}
---
apiVersion: monitoring.example.com/v1
kind: Monitor
metadata: {name: {{ .Release.Name }}}
{{- end }}
