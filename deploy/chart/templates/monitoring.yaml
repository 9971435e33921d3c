{{- define "kedge.monitoringMetadata" -}}
name: {{ .name }}
namespace: {{ .root.Release.Namespace | quote }}
labels: {{- merge (include "kedge.labels" .name | fromYaml) .labels | toYaml | nindent 2 }}
{{- end }}

{{- with .Values.monitoring }}
{{- if .serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "kedge.monitoringMetadata" (dict "root" $ "name" "kedge" "labels" .serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/part-of: kedge}
    {{- /* Dex runs, and has metrics, only while it has a connector. */}}
    {{- if not (index $.Values.settings.cm "dex.config") }}
    matchExpressions:
    - {key: app.kubernetes.io/name, operator: NotIn, values: [kedge-dex]}
    {{- end }}
  endpoints:
  - {port: metrics, interval: {{ quote .serviceMonitor.interval }}, honorLabels: {{ .serviceMonitor.honorLabels }}}
{{- end }}
{{- if .rules.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "kedge.monitoringMetadata" (dict "root" $ "name" "kedge" "labels" .rules.labels) | nindent 2 }}
spec: {{- $.Files.Get "files/alerts.yaml" | required "the chart lacks files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "kedge.monitoringMetadata" (dict "root" $ "name" "kedge-dashboard" "labels" .dashboard.labels) | nindent 2 }}
data:
  kedge.json: {{ $.Files.Get "files/dashboard.json" | required "the chart lacks files/dashboard.json" | toJson }}
{{- end }}
{{- end }}
