{{- range $s := include "kedge.services" . | fromJson }}
{{- if gt (int $s.values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $s.name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "kedge.labels" $s.name | nindent 4 }}
spec:
  maxUnavailable: 1
  {{- /* A Pod that is of no use must not hold up its node's drain. */}}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "kedge.labels" $s.name | nindent 6 }}
{{- end }}
{{- end }}
