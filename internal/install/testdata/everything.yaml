image: {repository: registry.example.test/kedge, tag: "1.10", pullSecrets: [registry]}
argocdNames: true
settings:
  cm:
    exec.enabled: true
    application.sync.impersonation.enabled: "true"
    kedge.prune.guard.minimum: 2000000
    resource.exclusions: [{apiGroups: [cilium.io], kinds: [CiliumIdentity]}]
    ui.bannercontent: "\"{{ not a template }}\"\r\n---\n# é"
    removed: null
  params: {server.insecure: true, server.rootpath: /cd/, application.namespaces: team-*}
  rbac:
    policy.csv: |
      g, platform-team, role:admin
root:
  enabled: true
  source: {repoURL: "https://git.example.test/ops.git", path: clusters/production}
  spec: {syncPolicy: {automated: {prune: false}}}
  credential: {useAzureWorkloadIdentity: true}
pods:
  nodeSelector: {pool: system}
  tolerations: [{key: CriticalAddonsOnly, operator: Exists}]
  priorityClassName: system-cluster-critical
  env: [{name: HTTPS_PROXY, value: "http://proxy.example.test:3128"}]
repoServer:
  replicas: 2
  args: [--cache-size=1Gi]
  serviceAccount:
    annotations: {azure.workload.identity/client-id: "1234"}
  volumes: [{name: keys, secret: {secretName: keys}}]
  plugins:
    sops:
      image: registry.example.test/sops:3
      spec: {generate: {command: [sops]}}
      env: [{name: SOPS_AGE_KEY_FILE, value: /keys/age}]
      volumeMounts: [{name: keys, mountPath: /keys}]
apiServer:
  service: {type: LoadBalancer}
  serviceAccount: {create: false, name: ours}
ingress: {enabled: true, host: cd.example.test, className: traefik, tlsSecret: cd-tls}
httpRoute: {enabled: true, host: cd.example.test, parentRefs: [{name: public}]}
monitoring:
  serviceMonitor: {enabled: true, labels: {release: prometheus}}
  rules: {enabled: true}
  dashboard: {enabled: true}
