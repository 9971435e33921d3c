{{/*
What the chart knows of each service, by its key in the values. The other templates read it through kedge.services.
calls lists the services whose main port it connects to: the NetworkPolicies follow from that.
*/}}
{{- define "kedge.catalog" -}}
controller:
  name: kedge-application-controller
  argocdAccount: argocd-application-controller
  argocdService: argocd-metrics
  ports: {grpc: 8086, metrics: 8082}
  main: grpc
  calls: [repoServer, redis, controller]
  kubernetes: true
repoServer:
  name: kedge-repo-server
  argocdAccount: argocd-repo-server
  ports: {grpc: 8081, metrics: 8084}
  main: grpc
  calls: [redis]
  drains: true
apiServer:
  name: kedge-api-server
  argocdAccount: argocd-server
  argocdService: argocd-server
  ports: {api: 8080, metrics: 8083}
  main: api
  calls: [repoServer, redis, controller, dex]
  kubernetes: true
  drains: true
appsetController:
  name: kedge-appset-controller
  argocdAccount: argocd-applicationset-controller
  argocdService: argocd-applicationset-controller
  ports: {metrics: 8087}
  calls: [repoServer, redis]
  kubernetes: true
notifications:
  name: kedge-notifications
  argocdAccount: argocd-notifications-controller
  argocdService: argocd-notifications-controller-metrics
  ports: {metrics: 9001}
  calls: [repoServer]
  kubernetes: true
dex:
  name: kedge-dex
  argocdAccount: argocd-dex-server
  ports: {web: 5556, metrics: 5558, probes: 5559}
  main: web
  calls: []
  kubernetes: true
redis:
  name: kedge-redis
  argocdAccount: argocd-redis
  ports: {redis: 6379}
  main: redis
  calls: []
{{- end }}

{{/* The services that are switched on, as JSON: each with its values over the defaults, and its names. */}}
{{- define "kedge.services" -}}
{{- $all := dict }}
{{- range $key, $s := include "kedge.catalog" . | fromYaml }}
  {{- $values := mergeOverwrite (deepCopy $.Values.pods) (deepCopy (index $.Values $key)) }}
  {{- /* The default arguments are flags of Kedge's. */}}
  {{- if eq $key "redis" }}
    {{- $_ := set $values "args" $.Values.redis.args }}
  {{- end }}
  {{- if dig "enabled" true $values }}
    {{- $_ := set $s "key" $key }}
    {{- $_ = set $s "values" $values }}
    {{- $_ = set $s "account" ($values.serviceAccount.name | default (and $.Values.argocdNames $s.argocdAccount) | default $s.name) }}
    {{- $_ = set $s "service" ($values.service.name | default (and $.Values.argocdNames $s.argocdService) | default $s.name) }}
    {{- /* Several Redis nodes run under Sentinel, and each has a Service of its own, whose address outlasts its Pod. */}}
    {{- if and (eq $key "redis") (gt (int $values.replicas) 1) }}
      {{- $_ = set $s.ports "sentinel" 26379 }}
      {{- $_ = set $s "calls" (list "redis") }}
      {{- $_ = set $s "nodes" list }}
      {{- range until (int $values.replicas) }}
        {{- $_ = set $s "nodes" (append $s.nodes (printf "%s-%d.%s.svc" $s.service . $.Release.Namespace)) }}
      {{- end }}
    {{- end }}
    {{- $_ = set $all $key $s }}
  {{- end }}
{{- end }}
{{- toJson $all }}
{{- end }}

{{/* The labels of a service's objects, and their selector. They take its name. */}}
{{- define "kedge.labels" -}}
app.kubernetes.io/name: {{ . | quote }}
app.kubernetes.io/part-of: kedge
{{- end }}

{{- define "kedge.image" -}}
{{- with .Values.image -}}
{{ printf "%s:%s%s" .repository (.tag | default $.Chart.AppVersion) (and .digest (print "@" .digest)) | quote }}
{{- end -}}
{{- end }}

{{/* "true" or nothing, for a setting that Kedge reads as a switch. */}}
{{- define "kedge.on" -}}
{{- if has (toString . | trim | lower) (list "true" "t" "1") }}true{{ end -}}
{{- end }}

{{/* The port of the API's Service that a proxy should use. */}}
{{- define "kedge.apiPort" -}}
{{- if or (not .Values.tls) (eq (toString (index .Values.settings.params "server.insecure")) "true") }}80{{ else }}443{{ end -}}
{{- end }}

{{- define "kedge.rootPath" -}}
/{{ index .Values.settings.params "server.rootpath" | default "" | trimAll "/ " }}
{{- end }}

{{/* Values as the text that a ConfigMap or a Secret holds, in JSON. A null is left out. */}}
{{- define "kedge.texts" -}}
{{- $texts := dict }}
{{- range $key, $value := . }}
  {{- if kindIs "string" $value }}
    {{- $_ := set $texts $key $value }}
  {{- else if or (kindIs "map" $value) (kindIs "slice" $value) }}
    {{- $_ := set $texts $key (print (toYaml $value) "\n") }}
  {{- else if not (kindIs "invalid" $value) }}
    {{- $_ := set $texts $key (toJson $value) }}
  {{- end }}
{{- end }}
{{- toJson $texts }}
{{- end }}
