{{- range (.Files.Get "layout.json" | fromJson).objects }}
---
{{ tpl (toYaml .) $ }}
{{- end }}
