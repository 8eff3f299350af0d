apiVersion: apps/v1
kind: Deployment
metadata: {name: flink-kubernetes-operator}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: flink-operator}}
  template:
    metadata:
      labels: {app: flink-operator}
      annotations: {{ toJson .Values.operatorPod.annotations }}
    spec:
      {{- pick .Values.operatorPod "nodeSelector" "affinity" "tolerations" | toYaml | nindent 6 }}
      containers: [{name: operator, image: registry.example.com/flink-operator}]
      volumes:
        - name: configuration
          configMap:
            name: flink-operator-config
            items: [{key: flink-conf.yaml, path: flink-conf.yaml}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: flink-operator-config}
data:
  flink-conf.yaml: |
    {{- index .Values.defaultConfiguration "flink-conf.yaml" | nindent 4 }}
    kubernetes.operator.health.probe.port: {{ .Values.operatorHealth.port }}
    {{- with .Values.watchNamespaces }}
    kubernetes.operator.watched.namespaces: {{ join "," . }}
    {{- end }}
{{- range .Values.watchNamespaces | default (list .Release.Namespace) }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ $.Values.jobServiceAccount.name }}, namespace: {{ . }}}
{{- end }}
{{- if .Values.webhook.create }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: flink-webhook}
spec:
  commonName: flink-webhook
  dnsNames: [flink-webhook.{{ .Release.Namespace }}.svc]
  secretName: flink-webhook-certificate
  issuerRef: {kind: Issuer, name: flink-webhook}
  keystores:
    pkcs12: {create: true, passwordSecretRef: {{ toJson .Values.webhook.keystore.passwordSecretRef }}}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: flink-webhook}
spec: {selfSigned: {}}
{{- end }}
