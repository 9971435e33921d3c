{{- define "web.name" -}}
{{ printf "%s-web" .Release.Name | trunc 63 }}
{{- end }}

{{- define "web.labels" -}}
app: {{ .Release.Name }}
{{- end }}
