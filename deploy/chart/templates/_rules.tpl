{{/*
What each service asks of Kubernetes: home in the control namespace, and cluster everywhere. The repo server and Redis ask nothing.
*/}}
{{- define "kedge.rules" -}}
{{- $params := .Values.settings.params }}
{{- $cm := .Values.settings.cm }}
{{- $apps := index $params "application.namespaces" }}
{{- $sets := index $params "applicationsetcontroller.namespaces" -}}
controller:
  home:
  {{- include "kedge.findsArgoCD" . | nindent 2 }}
  - {apiGroups: [""], resources: [configmaps, secrets], verbs: [list, watch]}
  - {apiGroups: [""], resources: [secrets], verbs: [create, patch]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [kedge-internal, kedge-redis], verbs: [get, update]}
  - {apiGroups: [argoproj.io], resources: [appprojects], verbs: [get, list, watch, create, patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, create, update, patch, delete]}
  {{- include "kedge.controllerObjects" . | nindent 2 }}
  cluster:
  # No finalizer runs while the CRD is being deleted.
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], resourceNames: [applications.argoproj.io], verbs: [get]}
  {{- if $apps }}
  {{- include "kedge.controllerObjects" . | nindent 2 }}
  {{- end }}
apiServer:
  home:
  {{- include "kedge.findsArgoCD" . | nindent 2 }}
  - {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, create, update, patch, delete]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create]}
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [argocd-cm, argocd-ssh-known-hosts-cm, argocd-tls-certs-cm, argocd-gpg-keys-cm, kedge-rbac-last-good]
    verbs: [update]
  - {apiGroups: [argoproj.io], resources: [appprojects], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch]}
  {{- include "kedge.apiObjects" . | nindent 2 }}
  cluster:
  {{- if or $apps $sets }}
  {{- include "kedge.apiObjects" . | nindent 2 }}
  {{- end }}
  {{- if include "kedge.on" (index $cm "exec.enabled") }}
  - {apiGroups: [""], resources: [pods/exec], verbs: [get, create]}
  {{- end }}
  {{- if include "kedge.on" (index $cm "application.sync.impersonation.enabled") }}
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [impersonate]}
  {{- end }}
appsetController:
  home:
  {{- include "kedge.findsArgoCD" . | nindent 2 }}
  - {apiGroups: [""], resources: [configmaps, secrets], verbs: [list, watch]}
  - {apiGroups: [argoproj.io], resources: [appprojects], verbs: [list, watch]}
  {{- include "kedge.leader" "kedge-appset-controller" | nindent 2 }}
  {{- include "kedge.setObjects" . | nindent 2 }}
  cluster:
  {{- if $sets }}
  {{- include "kedge.setObjects" . | nindent 2 }}
  {{- end }}
notifications:
  home:
  {{- include "kedge.findsArgoCD" . | nindent 2 }}
  - {apiGroups: [""], resources: [configmaps, secrets], verbs: [list, watch]}
  - {apiGroups: [argoproj.io], resources: [appprojects], verbs: [list, watch]}
  - {apiGroups: [argoproj.io], resources: [applicationsets], verbs: [get, list, watch, patch]}
  {{- include "kedge.leader" "kedge-notifications" | nindent 2 }}
  {{- include "kedge.notifiedObjects" . | nindent 2 }}
  cluster:
  {{- if $apps }}
  {{- include "kedge.notifiedObjects" . | nindent 2 }}
  {{- if include "kedge.on" (index $params "notificationscontroller.selfservice.enabled") }}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [argocd-notifications-cm], verbs: [list, watch]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [argocd-notifications-secret], verbs: [list, watch]}
  {{- end }}
  {{- end }}
dex:
  home:
  - {apiGroups: [""], resources: [configmaps, secrets], verbs: [list, watch]}
{{- end }}

{{/* The rules below are needed in every namespace that may hold Applications or sets. */}}

{{- define "kedge.controllerObjects" -}}
- {apiGroups: [argoproj.io], resources: [applications], verbs: [get, list, watch, patch]}
# A set is refreshed before one of its Applications deletes an object.
- {apiGroups: [argoproj.io], resources: [applicationsets], verbs: [get, patch]}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
{{- end }}

{{- define "kedge.apiObjects" -}}
- {apiGroups: [argoproj.io], resources: [applications, applicationsets], verbs: [get, list, watch, create, patch, delete]}
- {apiGroups: [""], resources: [events], verbs: [list, create]}
{{- end }}

{{- define "kedge.setObjects" -}}
- {apiGroups: [argoproj.io], resources: [applications], verbs: [get, list, watch, create, patch, delete]}
- {apiGroups: [argoproj.io], resources: [applicationsets], verbs: [get, list, watch, patch]}
- {apiGroups: [argoproj.io], resources: [applicationsets/status], verbs: [patch]}
# Some clusters let only those who may do this make a set the owner of an Application.
- {apiGroups: [argoproj.io], resources: [applicationsets/finalizers], verbs: [update]}
- {apiGroups: [""], resources: [configmaps, secrets], verbs: [get]}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
{{- end }}

{{- define "kedge.notifiedObjects" -}}
- {apiGroups: [argoproj.io], resources: [applications], verbs: [get, list, watch, patch]}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
{{- end }}

{{- define "kedge.leader" -}}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ . }}], verbs: [get, update]}
{{- end }}

{{/* Kedge stands by while Argo CD's controller runs. */}}
{{- define "kedge.findsArgoCD" -}}
- {apiGroups: [""], resources: [pods], verbs: [list, watch]}
- {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [list, watch]}
{{- end }}
