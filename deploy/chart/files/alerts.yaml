# Prometheus rules for Kedge. They name no job, so they work however the services are scraped.
groups:
- name: kedge-services
  rules:
  - alert: KedgeControllerDown
    expr: absent(kedge_ready{component="kedge-application-controller"} == 1)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No application controller is ready, so nothing is synced.
  - alert: KedgeApplicationsUnheld
    expr: min(kedge_app_unheld) > 0
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: 'No controller works on {{ $value }} Applications: Argo CD still runs, or the Leases cannot be written. The logs say which.'
  - alert: KedgeRepoServerDown
    expr: absent(kedge_ready{component="kedge-repo-server"} == 1)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No repo server is ready, so no commit is seen or rendered.
  - alert: KedgeAPIServerDown
    expr: absent(kedge_ready{component="kedge-api-server"} == 1)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No API server is ready. Syncs go on by polling, without webhooks, the CLI or the dashboard.
  - alert: KedgeAppSetControllerDown
    expr: absent(kedge_ready{component="kedge-appset-controller"} == 1)
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: No ApplicationSet controller is ready, so no Application is generated.
  - alert: KedgeReplicaNotReady
    expr: kedge_ready == 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.component }} at {{ $labels.instance }} is not ready. Its /readyz says why.'
  - alert: KedgeQueueSlow
    expr: histogram_quantile(0.9, sum by (name, le) (rate(kedge_queue_wait_seconds_bucket{priority!="periodic"}[10m]))) > 30
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: 'Changes wait {{ $value | humanizeDuration }} in the queue {{ $labels.name }}.'
  - alert: KedgeRedisFailing
    expr: sum by (initiator) (rate(argocd_redis_request_total{failed="true"}[5m])) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.initiator }} cannot use Redis. Syncs go on, more slowly.'
  - alert: KedgeWebhooksRefused
    expr: sum by (host, code) (increase(kedge_webhook_events_total{host!="unknown", code!="200"}[30m])) > 3
    labels: {severity: warning}
    annotations:
      summary: 'Webhooks from {{ $labels.host }} are refused with {{ $labels.code }}. The API server logs why.'

- name: kedge-connections
  rules:
  - alert: KedgeClusterUnreachable
    expr: min by (server) (argocd_cluster_connection_status) == 0
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: 'The cluster {{ $labels.server }} does not answer, or refuses the credentials.'
  - alert: KedgeRepositoryFailing
    expr: sum by (repo, revision) (increase(argocd_git_lsremote_fail_total[10m])) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.revision }} of {{ $labels.repo }} cannot be resolved, so new commits are not seen.'

- name: kedge-applications
  rules:
  # A counter appears with its first failure, which increase() alone would miss.
  - alert: KedgeSyncFailed
    expr: |
      sum by (namespace, name, project) (
        increase(argocd_app_sync_total{phase=~"Failed|Error", dry_run="false"}[15m]) > 0
        or argocd_app_sync_total{phase=~"Failed|Error", dry_run="false"} unless argocd_app_sync_total offset 15m
      )
    labels: {severity: warning}
    annotations:
      summary: 'A sync of {{ $labels.name }} has failed.'
  - alert: KedgeApplicationDegraded
    expr: max by (namespace, name, project) (argocd_app_info{health_status="Degraded"})
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.name }} is Degraded.'
  - alert: KedgeApplicationNotSynced
    expr: max by (namespace, name, project) (argocd_app_info{autosync_enabled="true", sync_status="OutOfSync"})
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.name }} syncs automatically, but stays OutOfSync.'
  - alert: KedgeApplicationUnknown
    expr: max by (namespace, name, project) (argocd_app_info{sync_status="Unknown"})
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.name }} cannot be compared. Its conditions say why.'
  - alert: KedgeGuardHolds
    expr: sum by (condition) (kedge_app_conditions{condition=~"PruneGuardWarning|SelfHealWarning"}) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: '{{ $value }} Applications have the condition {{ $labels.condition }}, and need a person.'
  - alert: KedgeApplicationSetFailing
    expr: max by (namespace, name, resource_update_status) (argocd_appset_info{resource_update_status!="ApplicationSetUpToDate"})
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: 'The ApplicationSet {{ $labels.name }} is not up to date: {{ $labels.resource_update_status }}.'
