{{- range $key, $s := include "kedge.services" . | fromJson }}
{{- $service := $s.values.service }}
{{- if $s.nodes }}{{ continue }}{{ end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $s.service | quote }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- merge (include "kedge.labels" $s.name | fromYaml) $service.labels | toYaml | nindent 4 }}
  {{- with $service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $service.type }}
  {{- with $service.spec }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  {{- /* Its clients keep their connections, so they must see each replica. */}}
  {{- if and (eq $key "repoServer") (eq $service.type "ClusterIP") }}
  clusterIP: None
  {{- end }}
  selector: {{- include "kedge.labels" $s.name | nindent 4 }}
  ports:
  {{- if eq $key "apiServer" }}
  - {name: http, port: 80, targetPort: api}
  - {name: https, port: 443, targetPort: api}
{{- /* The API's Service may be a load balancer, which must not publish the metrics. */}}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $s.service }}-metrics
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "kedge.labels" $s.name | nindent 4 }}
spec:
  selector: {{- include "kedge.labels" $s.name | nindent 4 }}
  ports:
  - {name: metrics, port: {{ $s.ports.metrics }}, targetPort: metrics}
  {{- else }}
  {{- range $name, $port := omit $s.ports "probes" }}
  - {name: {{ $name }}, port: {{ $port }}, targetPort: {{ $name }}}
  {{- end }}
  {{- end }}
{{- end }}
