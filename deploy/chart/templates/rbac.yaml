{{- $rules := include "kedge.rules" . | fromYaml }}
{{- range $key, $s := include "kedge.services" . | fromJson }}
{{- if $s.values.serviceAccount.create }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $s.account | quote }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "kedge.labels" $s.name | nindent 4 }}
  {{- with $s.values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
{{- $own := index $rules $key | default dict }}
{{- $home := concat ($own.home | default list) ($s.values.rules | default list) }}
{{- $cluster := concat ($own.cluster | default list) ($s.values.clusterRules | default list) }}
{{- range $kind, $granted := dict "Role" $home "ClusterRole" $cluster }}
{{- if $granted }}
{{- $metadata := dict "name" $s.name "namespace" $.Release.Namespace }}
{{- if eq $kind "ClusterRole" }}
  {{- /* Several installations may share a cluster. */}}
  {{- $metadata = dict "name" (print $s.name "-" $.Release.Namespace) }}
{{- end }}
{{- $_ := set $metadata "labels" (include "kedge.labels" $s.name | fromYaml) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules:
{{ toYaml $granted }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $metadata.name }}}
subjects:
- {kind: ServiceAccount, name: {{ $s.account | quote }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- end }}
{{- end }}
