{{- $s := (include "kedge.services" . | fromJson).redis | default dict }}
{{- if $s.nodes }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $s.name }}-node
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "kedge.labels" $s.name | nindent 4 }}
data:
  redis-node.sh: {{ .Files.Get "scripts/redis-node.sh" | replace "\r" "" | toJson }}
{{- range $i, $_ := $s.nodes }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $s.service }}-{{ $i }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "kedge.labels" $s.name | nindent 4 }}
spec:
  {{- /* The nodes must find each other before any is ready. */}}
  publishNotReadyAddresses: true
  selector:
    {{- include "kedge.labels" $s.name | nindent 4 }}
    statefulset.kubernetes.io/pod-name: {{ $s.name }}-{{ $i }}
  ports:
  {{- range $name, $port := $s.ports }}
  - {name: {{ $name }}, port: {{ $port }}, targetPort: {{ $name }}}
  {{- end }}
{{- end }}
{{- end }}
