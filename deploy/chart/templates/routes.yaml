{{- $api := (include "kedge.services" . | fromJson).apiServer }}
{{- with .Values.ingress }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $api.service | quote }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "kedge.labels" $api.name | nindent 4 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecret }}
  tls:
  - {hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecret }}}
  {{- end }}
  rules:
  - host: {{ required "ingress.host is needed when ingress.enabled is true" .host | quote }}
    http:
      paths:
      - path: {{ include "kedge.rootPath" $ | quote }}
        pathType: Prefix
        backend:
          service: {name: {{ $api.service | quote }}, port: {number: {{ include "kedge.apiPort" $ }}}}
{{- end }}
{{- end }}

{{- with .Values.httpRoute }}
{{- if .enabled }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: {{ $api.service | quote }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "kedge.labels" $api.name | nindent 4 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  parentRefs: {{- .parentRefs | default nil | required "httpRoute.parentRefs is needed when httpRoute.enabled is true" | toYaml | nindent 2 }}
  hostnames: [{{ required "httpRoute.host is needed when httpRoute.enabled is true" .host | quote }}]
  rules:
  - matches:
    - path: {type: PathPrefix, value: {{ include "kedge.rootPath" $ | quote }}}
    backendRefs:
    - {group: "", kind: Service, name: {{ $api.service | quote }}, port: {{ include "kedge.apiPort" $ }}, weight: 1}
{{- end }}
{{- end }}
