{{- define "placement" }}
{{- with pick . "nodeSelector" "tolerations" "affinity" }}{{ toYaml . | nindent 6 }}{{ end }}
{{- end }}
