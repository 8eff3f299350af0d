{{- $placement := pick .Values "nodeSelector" "affinity" "tolerations" }}
{{- $containers := list (dict "name" "idle" "image" .Values.image) }}
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: node-sitter}
spec:
  selector: {matchLabels: {app: node-sitter}}
  template:
    metadata: {labels: {app: node-sitter}}
    spec:
      {{- toYaml $placement | nindent 6 }}
      containers: {{ toJson $containers }}
      initContainers:
        - name: configure
          image: {{ .Values.image }}
          env:
            - {name: TAINT_NAME, value: "{{ .Values.tolerationName }}"}
            - {name: NODE_DRAINER_ENABLED, value: "{{ if .Values.nodeDrainerEnabled }}1{{ end }}"}
            - {name: CUSTOM_KUBELET_FLAGS, value: "{{ .Values.customKubeletFlags }}"}
            - {name: CONTAINERD_PROXY, value: "{{ .Values.containerdProxy }}"}
            - {name: CONTAINERD_NO_PROXY, value: "{{ .Values.containerdNoProxy }}"}
            - {name: CUSTOM_CERTS, value: {{ toJson .Values.customCerts }}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: node-sitter-finisher
  annotations: {helm.sh/hook: post-delete, helm.sh/hook-delete-policy: hook-succeeded}
spec:
  template:
    spec:
      {{- toYaml $placement | nindent 6 }}
      containers: {{ toJson $containers }}
      restartPolicy: Never
