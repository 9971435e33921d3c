{{- define "kedge.rootMetadata" -}}
name: {{ .name | quote }}
namespace: {{ .root.Release.Namespace | quote }}
annotations:
  helm.sh/resource-policy: keep
{{- end }}

{{- with .Values.root }}
{{- if .enabled }}
{{- $url := required "root.source.repoURL is needed when root.enabled is true" .source.repoURL }}
{{- $here := "https://kubernetes.default.svc" }}
{{- with .credential }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "kedge.rootMetadata" (dict "root" $ "name" (print "repo-" $.Values.root.name)) | nindent 2 }}
  labels:
    argocd.argoproj.io/secret-type: repository
data:
  {{- range $key, $text := merge (include "kedge.texts" . | fromJson) (dict "url" $url) }}
  {{ toJson $key }}: {{ b64enc $text | quote }}
  {{- end }}
{{- end }}
{{- if .project.create }}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {{- include "kedge.rootMetadata" (dict "root" $ "name" .project.name) | nindent 2 }}
{{- $project := dict "sourceRepos" (list $url) "destinations" (list (dict "server" $here "namespace" "*"))
  "clusterResourceWhitelist" (list (dict "group" "*" "kind" "*")) }}
spec: {{- mergeOverwrite $project .project.spec | toYaml | nindent 2 }}
{{- end }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{- include "kedge.rootMetadata" (dict "root" $ "name" .name) | nindent 2 }}
{{- $spec := dict "project" .project.name "source" .source "destination" (dict "server" $here "namespace" $.Release.Namespace)
  "syncPolicy" (dict "automated" (dict "prune" true "selfHeal" true)) }}
spec: {{- mergeOverwrite $spec .spec | toYaml | nindent 2 }}
{{- end }}
{{- end }}
