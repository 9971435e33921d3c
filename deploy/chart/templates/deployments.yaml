{{- $all := include "kedge.services" . | fromJson }}
{{- range $key, $s := $all }}
{{- $in := dict "root" $ "all" $all "s" $s }}
{{- $v := $s.values }}
{{- $own := include "kedge.volumes" $in | fromYamlArray }}
{{- $mounts := list }}
{{- $volumes := include "kedge.pluginVolumes" $in | fromYamlArray }}
{{- range $own }}
  {{- $mounts = append $mounts (dict "name" .volume.name "mountPath" .mountPath) }}
  {{- $volumes = append $volumes .volume }}
{{- end }}
{{- $labels := merge (include "kedge.labels" $s.name | fromYaml) $v.podLabels }}
{{- if hasKey $v.serviceAccount.annotations "azure.workload.identity/client-id" }}
  {{- $_ := set $labels "azure.workload.identity/use" "true" }}
{{- end }}
{{- $annotations := deepCopy $v.podAnnotations }}
{{- /* These are read at the start, so a change must replace the Pod. */}}
{{- if and (ne $key "redis") (or $.Values.settings.params $v.plugins $v.serviceAccount.annotations) }}
  {{- $_ := set $annotations "kedge.dev/start-settings" (list $.Values.settings.params $v.plugins $v.serviceAccount.annotations | toJson | sha256sum) }}
{{- end }}
{{- /* Only a wish, so that a cluster of one node can run every replica. */}}
{{- if and (gt (int $v.replicas) 1) (not $v.topologySpreadConstraints) }}
  {{- $selector := dict "matchLabels" (include "kedge.labels" $s.name | fromYaml) }}
  {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
    {{- $spread := dict "maxSkew" 1 "topologyKey" . "whenUnsatisfiable" "ScheduleAnyway" "labelSelector" $selector }}
    {{- $_ := set $v "topologySpreadConstraints" (append ($v.topologySpreadConstraints | default list) $spread) }}
  {{- end }}
{{- end }}
---
apiVersion: apps/v1
kind: {{ if $s.nodes }}StatefulSet{{ else }}Deployment{{ end }}
metadata:
  name: {{ $s.name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "kedge.labels" $s.name | nindent 4 }}
spec:
  replicas: {{ $v.replicas }}
  {{- if $s.nodes }}
  serviceName: {{ $s.service | quote }}
  podManagementPolicy: Parallel
  {{- /* The Sentinels need a moment to see a node again before the next goes. */}}
  minReadySeconds: 15
  {{- end }}
  selector:
    matchLabels: {{- include "kedge.labels" $s.name | nindent 6 }}
  template:
    metadata:
      labels: {{- toYaml $labels | nindent 8 }}
      {{- with $annotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $s.account | quote }}
      automountServiceAccountToken: {{ $s.kubernetes | default false }}
      {{- /* A Service's variables would start with KEDGE_, as those of the flags do. */}}
      enableServiceLinks: false
      securityContext: {{- toYaml $v.podSecurityContext | nindent 8 }}
      nodeSelector: {{- merge (deepCopy $v.nodeSelector) (dict "kubernetes.io/os" "linux") | toYaml | nindent 8 }}
      {{- range $field, $value := pick $v "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
      {{- if $value }}
      {{- dict $field $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
      {{- range . }}
      - name: {{ quote . }}
      {{- end }}
      {{- end }}
      {{- with include "kedge.initContainers" $in | trim }}
      initContainers: {{- . | nindent 6 }}
      {{- end }}
      containers:
      - name: {{ trimPrefix "kedge-" $s.name }}
        {{- if eq $key "redis" }}
        image: {{ $v.image | quote }}
        {{- if $s.nodes }}
        command: [sh, /etc/kedge/redis-node.sh, redis]
        workingDir: /data
        {{- else }}
        command: [redis-server]
        {{- end }}
        args: {{- include "kedge.redisArgs" $in | trim | nindent 8 }}
        {{- else }}
        image: {{ include "kedge.image" $ }}
        imagePullPolicy: {{ $.Values.image.pullPolicy }}
        command: [{{ ternary $all.apiServer.name $s.name (eq $key "dex") }}]
        args: {{- include "kedge.args" $in | trim | nindent 8 }}
        {{- end }}
        {{- range $v.args }}
        - {{ quote . }}
        {{- end }}
        {{- with include "kedge.env" $in | trim }}
        env: {{- . | nindent 8 }}
        {{- end }}
        {{- with $v.envFrom }}
        envFrom: {{- toYaml . | nindent 8 }}
        {{- end }}
        ports:
        {{- range $name, $port := omit $s.ports "sentinel" }}
        - {name: {{ $name }}, containerPort: {{ $port }}}
        {{- end }}
        {{- include "kedge.probes" $in | nindent 8 }}
        {{- if $s.drains }}
        {{- /* Its Service needs a moment to stop sending requests. */}}
        lifecycle:
          preStop: {sleep: {seconds: 5}}
        {{- end }}
        resources: {{- toYaml $v.resources | nindent 10 }}
        securityContext: {{- toYaml $v.securityContext | nindent 10 }}
        {{- with concat $mounts $v.volumeMounts }}
        volumeMounts: {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with print (include "kedge.pluginContainers" $in) (include "kedge.sentinelContainer" $in) | trim }}
      {{- . | nindent 6 }}
      {{- end }}
      {{- with concat $volumes $v.volumes }}
      volumes: {{- toYaml . | nindent 6 }}
      {{- end }}
{{- end }}
