{{- define "pod" }}
    metadata: {labels: {app: assorted, kind: {{ .kind }}}}
    spec:
      nodeSelector: {{ toJson .nodeSelector }}
      initContainers: [{name: first, image: registry.example.com/a:1}, {name: second, image: registry.example.com/a:1}]
      containers:
        - name: main
          image: registry.example.com/a:1
          resources: {limits: {cpu: 10m}}
          env: [{name: A, value: a}, {name: B, value: $(A)}, {name: C, value: $(B)}]
{{- end }}
{{- range $kind, $own := dict "Deployment" "strategy: {type: Recreate}" "StatefulSet" "serviceName: assorted" }}
---
apiVersion: apps/v1
kind: {{ $kind }}
metadata: {name: assorted}
spec:
  {{ $own }}
  selector: {matchLabels: {kind: {{ $kind }}}}
  template:
    {{- include "pod" (dict "kind" $kind "nodeSelector" $.Values.nodeSelector) }}
{{- end }}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: assorted}
spec:
  schedule: 0 0 30 2 *
  jobTemplate:
    spec:
      template:
        {{- include "pod" (dict "kind" "CronJob" "nodeSelector" .Values.nodeSelector) | indent 4 }}
          restartPolicy: Never
---
apiVersion: v1
kind: Service
metadata: {name: assorted}
spec: {selector: {app: assorted}, ports: [{name: http, port: 80}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: assorted}
data: {8080: here, image: logo.png}
---
apiVersion: v1
kind: Secret
metadata: {name: assorted}
data: {tls.crt: ""}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: assorted}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
# It has no rules, so it is never called.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: assorted}
webhooks:
  - name: assorted.example.com
    sideEffects: None
    admissionReviewVersions: [v1]
    clientConfig: {caBundle: "", service: {name: assorted, namespace: {{ .Release.Namespace }}}}
