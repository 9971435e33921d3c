{{/* The parts of a Pod. Each takes a dict of root, all (the services) and s (this one). */}}

{{- define "kedge.args" -}}
{{- $s := .s }}{{ $all := .all }}{{ $values := .root.Values }}
{{- if eq $s.key "dex" }}
- dex
- --probe-listen=:{{ $s.ports.probes }}
{{- end }}
{{- with $s.main }}
- --listen=:{{ index $s.ports . }}
{{- end }}
- --metrics-listen=:{{ $s.ports.metrics }}
- --params-dir=/var/run/kedge/params
{{- if not $values.tls }}
- --plaintext
{{- else if ne $s.key "controller" }}
- --internal-dir=/var/run/kedge/internal
{{- end }}
{{- if $s.kubernetes }}
- --namespace={{ .root.Release.Namespace }}
{{- end }}
{{- if has "repoServer" $s.calls }}
- --repo-server={{ $all.repoServer.service }}:{{ $all.repoServer.ports.grpc }}
{{- end }}
{{- if has "redis" $s.calls }}
{{- include "kedge.redisFlags" . }}
{{- end }}
{{- if and (has "dex" $s.calls) $all.dex }}
- --dex-server={{ $all.dex.service }}:{{ $all.dex.ports.web }}
{{- end }}
{{- if eq $s.key "appsetController" }}
- --enable-leader-election
{{- end }}
{{- if eq $s.key "repoServer" }}
- --cache-dir=/var/cache/kedge
{{- with $s.values.plugins }}
- --plugin-dir=/home/argocd/cmp-server/plugins
{{- range $name, $plugin := . }}
{{- if $plugin.spec.discover }}
- {{ print "--plugin-require=" (list $name $plugin.spec.version | compact | join "-") | quote }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- define "kedge.redisArgs" -}}
{{- if not .s.nodes }}
- --port
- {{ .s.ports.redis | quote }}
{{- end }}
- --requirepass
- $(REDIS_PASSWORD)
- --maxmemory
- {{ .s.values.maxMemory | quote }}
- --maxmemory-policy
- allkeys-lru
- --save
- ""
- --appendonly
- "no"
{{- end }}

{{- define "kedge.env" -}}
{{- if or (eq .s.key "redis") (has "redis" .s.calls) }}
{{- $external := .root.Values.redis.external.existingSecret }}
{{- if or .all.redis $external }}
- name: REDIS_PASSWORD
  valueFrom:
    secretKeyRef: {name: {{ ternary "kedge-redis" $external (hasKey .all "redis") | quote }}, key: auth}
{{- end }}
{{- if and (not .all.redis) $external }}
{{- range $name, $key := dict "REDIS_USERNAME" "auth_username" "REDIS_SENTINEL_USERNAME" "sentinel_username" "REDIS_SENTINEL_PASSWORD" "sentinel_auth" }}
- name: {{ $name }}
  valueFrom:
    secretKeyRef: {name: {{ quote $external }}, key: {{ $key }}, optional: true}
{{- end }}
{{- else if .s.nodes }}
- name: POD_NAME
  valueFrom:
    fieldRef: {fieldPath: metadata.name}
- name: NODES
  value: {{ range $i, $host := .s.nodes }}{{ if $i }} {{ end }}{{ $host }}:{{ $.s.ports.redis }}:{{ $.s.ports.sentinel }}{{ end }}
{{- else if dig "redis" "nodes" list .all }}
- name: REDIS_SENTINEL_PASSWORD
  valueFrom:
    secretKeyRef: {name: kedge-redis, key: auth}
{{- end }}
{{- end }}
{{- with .s.values.env }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "kedge.probes" -}}
{{- $alive := dict "tcpSocket" (dict "port" "redis") }}
{{- $ready := $alive }}
{{- if ne .s.key "redis" }}
  {{- $port := ternary "probes" "metrics" (hasKey .s.ports "probes") }}
  {{- $alive = dict "httpGet" (dict "port" $port "path" "/healthz") }}
  {{- $ready = dict "httpGet" (dict "port" $port "path" "/readyz") }}
{{- end -}}
startupProbe:
  {{- toYaml $alive | nindent 2 }}
  periodSeconds: 2
  timeoutSeconds: 2
  failureThreshold: 150
livenessProbe:
  {{- toYaml $alive | nindent 2 }}
  periodSeconds: 20
  timeoutSeconds: 10
readinessProbe:
  {{- toYaml $ready | nindent 2 }}
  periodSeconds: 5
  timeoutSeconds: 5
{{- end }}

{{/* The main container's own volumes, each with the path at which it is mounted. */}}
{{- define "kedge.volumes" -}}
{{- if ne .s.key "redis" }}
- {mountPath: /tmp, volume: {name: tmp, emptyDir: {}}}
- mountPath: /var/run/kedge/params
  volume: {name: params, configMap: {name: argocd-cmd-params-cm, optional: true}}
{{- /* The controller makes this Secret, so it cannot wait for it. The CA's key stays with the controller. */}}
{{- if and .root.Values.tls (ne .s.key "controller") }}
- mountPath: /var/run/kedge/internal
  volume:
    name: internal
    secret:
      secretName: kedge-internal
      items:
      {{- range list "ca.crt" "tls.crt" "tls.key" "cache.key" }}
      - {key: {{ . }}, path: {{ . }}}
      {{- end }}
{{- end }}
{{- end }}
{{- if .s.nodes }}
- {mountPath: /data, volume: {name: data, emptyDir: {}}}
- {mountPath: /etc/kedge, volume: {name: script, configMap: {name: {{ .s.name }}-node}}}
{{- end }}
{{- if and (not .all.redis) (has "redis" .s.calls) .root.Values.redis.external.tlsSecret }}
- {mountPath: /var/run/kedge/redis, volume: {name: redis-tls, secret: {secretName: {{ quote .root.Values.redis.external.tlsSecret }}}}}
{{- end }}
{{- if eq .s.key "repoServer" }}
- {mountPath: /var/cache/kedge, volume: {name: cache, emptyDir: {}}}
{{- if .s.values.plugins }}
- {mountPath: /home/argocd/cmp-server/plugins, volume: {name: plugin-sockets, emptyDir: {}}}
{{- end }}
{{- end }}
{{- end }}

{{- define "kedge.initContainers" -}}
{{- $container := dict }}
{{- /* A container's variables are read when it starts, so the main one finds the Secret that this one makes. */}}
{{- if and (eq .s.key "controller") .all.redis }}
  {{- $container = dict "name" "redis-password" "args" (list "redis-password" (print "--namespace=" .root.Release.Namespace)) }}
{{- else if .s.values.plugins }}
  {{- $container = dict "name" "copy-program" "args" (list "copy" "/var/run/argocd/argocd-cmp-server") }}
  {{- $_ := set $container "volumeMounts" (list (dict "name" "plugin-program" "mountPath" "/var/run/argocd")) }}
{{- end }}
{{- with $container }}
- {{ toYaml . | indent 2 | trim }}
  image: {{ include "kedge.image" $.root }}
  imagePullPolicy: {{ $.root.Values.image.pullPolicy }}
  command: [{{ $.s.name }}]
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {memory: 512Mi}
  securityContext: {{- toYaml $.s.values.securityContext | nindent 4 }}
{{- end }}
{{- end }}

{{/* A plugin runs what anyone who can push has written, so it shares only its socket's folder with the repo server. */}}
{{- define "kedge.pluginContainers" -}}
{{- range $name, $plugin := .s.values.plugins }}
- name: plugin-{{ $name }}
  image: {{ $plugin.image | quote }}
  command: [/var/run/argocd/argocd-cmp-server]
  args:
  - --config-dir-path=/home/argocd/cmp-server/config
  - --plugin-dir=/home/argocd/cmp-server/plugins
  {{- range $plugin.args }}
  - {{ quote . }}
  {{- end }}
  {{- with pick $plugin "env" "envFrom" }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  resources: {{- $plugin.resources | default (dict "requests" (dict "cpu" "10m" "memory" "64Mi") "limits" (dict "memory" "1Gi")) | toYaml | nindent 4 }}
  securityContext: {{- toYaml $.s.values.securityContext | nindent 4 }}
  volumeMounts:
  - {name: plugin-program, mountPath: /var/run/argocd, readOnly: true}
  - {name: plugin-sockets, mountPath: /home/argocd/cmp-server/plugins}
  - {name: config-{{ $name }}, mountPath: /home/argocd/cmp-server/config}
  - {name: tmp-{{ $name }}, mountPath: /tmp}
  {{- with $plugin.volumeMounts }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "kedge.pluginVolumes" -}}
{{- with .s.values.plugins }}
- {name: plugin-program, emptyDir: {}}
{{- range $name, $_ := . }}
- {name: config-{{ $name }}, configMap: {name: kedge-plugin-{{ $name }}}}
- {name: tmp-{{ $name }}, emptyDir: {}}
{{- end }}
{{- end }}
{{- end }}
