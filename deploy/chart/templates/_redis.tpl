{{/* How the services reach Redis, and the Sentinel beside each node. Each takes a dict as those of _pod.tpl do. */}}

{{- define "kedge.redisFlags" -}}
{{- $redis := .all.redis }}{{ $external := .root.Values.redis.external }}
{{- if not $redis }}
- {{ print "--redis=" $external.address | quote }}
{{- with $external.sentinelMaster }}
- {{ print "--redis-sentinel-master=" . | quote }}
{{- end }}
{{- with $external.db }}
- --redis-db={{ int . }}
{{- end }}
{{- if $external.tls }}
- --redis-tls
{{- end }}
{{- if $external.tlsSecret }}
- --redis-ca-file=/var/run/kedge/redis/ca.crt
{{- end }}
{{- if $external.clientCertificate }}
{{- $_ := required "redis.external.clientCertificate needs redis.external.tlsSecret" $external.tlsSecret }}
- --redis-cert-file=/var/run/kedge/redis/tls.crt
- --redis-key-file=/var/run/kedge/redis/tls.key
{{- end }}
{{- else if $redis.nodes }}
- --redis={{ range $i, $host := $redis.nodes }}{{ if $i }},{{ end }}{{ $host }}:{{ $redis.ports.sentinel }}{{ end }}
- --redis-sentinel-master=kedge
{{- else }}
- --redis={{ $redis.service }}:{{ $redis.ports.redis }}
{{- end }}
{{- end }}

{{- define "kedge.sentinelContainer" -}}
{{- if .s.nodes }}
- name: sentinel
  image: {{ .s.values.image | quote }}
  command: [sh, /etc/kedge/redis-node.sh, sentinel]
  workingDir: /data
  env: {{- include "kedge.env" . | trim | nindent 2 }}
  ports:
  - {name: sentinel, containerPort: {{ .s.ports.sentinel }}}
  readinessProbe:
    tcpSocket: {port: sentinel}
    periodSeconds: 5
  resources:
    requests: {cpu: 10m, memory: 16Mi}
    limits: {memory: 128Mi}
  securityContext: {{- toYaml .s.values.securityContext | nindent 4 }}
  volumeMounts:
  - {name: data, mountPath: /data}
  - {name: script, mountPath: /etc/kedge}
{{- end }}
{{- end }}
