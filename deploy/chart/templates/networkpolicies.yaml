{{- if .Values.networkPolicy.enabled }}
{{- $all := include "kedge.services" . | fromJson }}
{{- range $key, $s := $all }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $s.name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "kedge.labels" $s.name | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "kedge.labels" $s.name | nindent 6 }}
  {{- /* Redis calls only its other nodes. The others call hosts that only the Applications and the settings name. */}}
  policyTypes: [Ingress{{ if eq $key "redis" }}, Egress{{ end }}]
  {{- if $s.nodes }}
  egress:
  - to:
    - podSelector:
        matchLabels: {{- include "kedge.labels" $s.name | nindent 10 }}
  - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
  {{- end }}
  ingress:
  {{- with $s.main }}
  - ports: [{port: {{ index $s.ports . }}}{{ with $s.ports.sentinel }}, {port: {{ . }}}{{ end }}]
    {{- if eq $key "apiServer" }}
    {{- with $.Values.networkPolicy.apiFrom }}
    from: {{- toYaml . | nindent 4 }}
    {{- end }}
    {{- else }}
    from:
    {{- range $all }}
    {{- if has $key .calls }}
    - podSelector:
        matchLabels: {{- include "kedge.labels" .name | nindent 10 }}
    {{- end }}
    {{- end }}
    {{- end }}
  {{- end }}
  {{- with $s.ports.metrics }}
  - ports: [{port: {{ . }}}]
    {{- with $.Values.networkPolicy.metricsFrom }}
    from: {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
