# The one image of all services and Dex. None is public: `make image` builds it.
image:
  repository: kedge
  # By default the chart's appVersion.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Gives the ServiceAccounts, the API's Service and the Services that only serve metrics the names that Argo CD's have.
argocdNames: false

# Mutual TLS between the services, and TLS on the API's port. Turn it off only inside a mesh.
tls: true

# The data of Argo CD's ConfigMaps. A list or a map is stored as YAML.
settings:
  # false leaves the ConfigMaps to whoever made them.
  create: true
  # false leaves argocd-secret and argocd-notifications-secret, which the chart makes empty, to whoever made them.
  createSecrets: true
  # argocd-cm. By default, url is the Ingress's or the HTTPRoute's.
  cm: {}
  # argocd-cmd-params-cm. The chart reads it too, to choose permissions and routes, even if create is false.
  params: {}
  # argocd-rbac-cm
  rbac: {}
  # argocd-notifications-cm
  notifications: {}
  # argocd-ssh-known-hosts-cm, whose key is ssh_known_hosts
  knownHosts: {}
  # argocd-tls-certs-cm
  tlsCerts: {}
  # argocd-gpg-keys-cm
  gpgKeys: {}

# An Application to start from, with its project and its repository's credential. Uninstalling keeps all three.
root:
  enabled: false
  name: root
  # The Application's spec.source: repoURL, path, targetRevision and so on.
  source: {}
  # Merged over the rest of its spec, which syncs, prunes and heals this cluster.
  spec: {}
  project:
    create: true
    name: root
    # Merged over a spec that lets the root's repository deploy anything to this cluster.
    spec: {}
  # The keys of a repository Secret, such as sshPrivateKey or useAzureWorkloadIdentity. Never commit a secret one.
  credential: {}

# The defaults of every Pod. Each service takes the same keys: its maps are merged over these, and its lists replace them.
pods:
  # Set it for each service. One with several gets a disruption budget, and is spread over nodes and zones.
  replicas: 1
  # More arguments, variables and files of the main container.
  args: []
  env: []
  envFrom: []
  volumes: []
  volumeMounts: []
  resources: {}
  podLabels: {}
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
  priorityClassName: ""
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 999
    runAsGroup: 999
    fsGroup: 999
    seccompProfile: {type: RuntimeDefault}
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}
  serviceAccount:
    create: true
    name: ""
    # For workload identity. With azure.workload.identity/client-id, the Pod gets the label that Azure needs.
    annotations: {}
  service:
    name: ""
    type: ClusterIP
    labels: {}
    annotations: {}
    # More fields of its spec, such as loadBalancerSourceRanges.
    spec: {}

controller:
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 4Gi}
  # What Kedge may deploy to its own cluster. [] is enough if it deploys to other clusters only.
  clusterRules:
  - {apiGroups: ["*"], resources: ["*"], verbs: ["*"]}

repoServer:
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 4Gi}
  # A sidecar for each name. Each has an image and the spec of a ConfigManagementPlugin, and may have args, env,
  # envFrom, resources and volumeMounts.
  plugins: {}

apiServer:
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 1Gi}
  # What users may see and do in Kedge's own cluster, within their permissions. settings.cm adds to it: exec.enabled
  # for terminals, and application.sync.impersonation.enabled. [] is enough if Kedge deploys to other clusters only.
  clusterRules:
  - {apiGroups: ["*"], resources: ["*"], verbs: [get, patch, delete]}
  - {apiGroups: [""], resources: [events], verbs: [list]}
  # The built-in actions that make an object.
  - {apiGroups: [batch], resources: [jobs], verbs: [create]}

appsetController:
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 1Gi}
  # More rules in the control namespace, such as list on the kind that a cluster decision generator reads.
  rules: []

notifications:
  enabled: true
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {memory: 512Mi}

dex:
  enabled: true
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {memory: 256Mi}

redis:
  enabled: true
  # 3 or 5 run under Sentinel.
  replicas: 1
  image: redis:8.2-alpine
  # Beyond this, Redis drops the entries that were used longest ago. Keep it well below the container's limit.
  maxMemory: 256mb
  resources:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {memory: 512Mi}
  # Used when enabled is false. With no address, Kedge runs without Redis.
  external:
    # HOST:PORT or, with a sentinelMaster, the Sentinels' with commas between them.
    address: ""
    sentinelMaster: ""
    db: 0
    # A Secret with the key auth, and optionally auth_username, sentinel_auth and sentinel_username.
    existingSecret: ""
    tls: false
    # A Secret whose ca.crt is trusted in place of the system's CAs. It implies tls.
    tlsSecret: ""
    # Shows Redis that Secret's tls.crt and tls.key.
    clientCertificate: false

ingress:
  enabled: false
  host: ""
  className: ""
  annotations: {}
  # The Secret with the host's certificate, if the ingress controller needs one.
  tlsSecret: ""

httpRoute:
  enabled: false
  host: ""
  parentRefs: []
  annotations: {}

networkPolicy:
  enabled: true
  # The peers that may reach the API, and the metrics. [] admits all.
  apiFrom: []
  metricsFrom:
  - namespaceSelector: {}

monitoring:
  serviceMonitor:
    enabled: false
    interval: 30s
    # true keeps the metrics' own namespace label, which otherwise becomes exported_namespace.
    honorLabels: false
    labels: {}
  # A PrometheusRule with the alerts.
  rules:
    enabled: false
    labels: {}
  # A ConfigMap with the dashboard, for Grafana's sidecar.
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}
