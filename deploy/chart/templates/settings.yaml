{{- define "kedge.settingsMetadata" -}}
name: {{ .name }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  app.kubernetes.io/name: {{ .name }}
  app.kubernetes.io/part-of: argocd
annotations:
  helm.sh/resource-policy: keep
  argocd.argoproj.io/sync-options: Delete=false
{{- end }}

{{- $settings := deepCopy .Values.settings }}
{{- $host := or (and .Values.ingress.enabled .Values.ingress.host) (and .Values.httpRoute.enabled .Values.httpRoute.host) }}
{{- if and $host (not (hasKey $settings.cm "url")) }}
  {{- $_ := set $settings.cm "url" (print "https://" $host (include "kedge.rootPath" . | trimSuffix "/")) }}
{{- end }}
{{- if $settings.create }}
{{- $names := dict "cm" "argocd-cm" "params" "argocd-cmd-params-cm" "rbac" "argocd-rbac-cm" "notifications" "argocd-notifications-cm"
  "knownHosts" "argocd-ssh-known-hosts-cm" "tlsCerts" "argocd-tls-certs-cm" "gpgKeys" "argocd-gpg-keys-cm" }}
{{- range $key, $name := $names }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "kedge.settingsMetadata" (dict "root" $ "name" $name) | nindent 2 }}
{{- /* With no data, applying this claims no key, so what was set by hand or by the API stays. */}}
{{- with include "kedge.texts" (index $settings $key) | fromJson }}
data:
  {{- range $key, $text := . }}
  {{ toJson $key }}: {{ toJson $text }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- if $settings.createSecrets }}
{{- range list "argocd-secret" "argocd-notifications-secret" }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "kedge.settingsMetadata" (dict "root" $ "name" .) | nindent 2 }}
type: Opaque
{{- end }}
{{- end }}

{{- range $name, $plugin := .Values.repoServer.plugins }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: kedge-plugin-{{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "kedge.labels" "kedge-repo-server" | nindent 4 }}
data:
  plugin.yaml: {{ dict "apiVersion" "argoproj.io/v1alpha1" "kind" "ConfigManagementPlugin" "metadata" (dict "name" $name) "spec" $plugin.spec | toYaml | toJson }}
{{- end }}
