# Kedge on one machine, with a small Kubernetes to deploy to. It is for trying things: nothing here uses TLS, and the
# passwords are public. docs/install.md says how to start it.
name: kedge

# All share the network of kubernetes, so each finds the others at localhost, on their default ports.
x-beside: &beside
  network_mode: service:kubernetes
  restart: on-failure
  depends_on:
    kubernetes: {condition: service_healthy}

x-kedge: &kedge
  <<: *beside
  image: ${KEDGE_IMAGE:-kedge:0.1.0}
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]
  environment: {KEDGE_PLAINTEXT: "true", KUBECONFIG: /kubeconfig/config}
  volumes: ["kubeconfig:/kubeconfig:ro"]

services:
  kubernetes:
    image: rancher/k3s:v1.34.3-k3s1
    command:
    - server
    - --disable=traefik,servicelb,metrics-server
    - --write-kubeconfig=/kubeconfig/config
    - --write-kubeconfig-mode=644
    # A container's own name changes when it is made again.
    - --node-name=node
    privileged: true
    tmpfs: [/run, /var/run]
    environment: {KUBECONFIG: /kubeconfig/config}
    # k3s applies what it finds among its manifests.
    volumes:
    - kubernetes:/var/lib/rancher/k3s
    - kubernetes-node:/etc/rancher/node
    - kubeconfig:/kubeconfig
    - ./deploy/crds:/var/lib/rancher/k3s/server/manifests/kedge-crds:ro
    - ./deploy/compose:/var/lib/rancher/k3s/server/manifests/kedge-settings:ro
    healthcheck:
      test: [CMD-SHELL, "kubectl get applications,applicationsets,appprojects && kubectl -n argocd get configmap argocd-cm"]
      interval: 5s
      start_period: 3m
    ports:
    - 127.0.0.1:8080:8080 # Kedge
    - 127.0.0.1:8025:8025 # Mailpit
    - 127.0.0.1:6443:6443 # Kubernetes

  kedge-api-server:
    <<: *kedge
    command: [kedge-api-server]

  kedge-application-controller:
    <<: *kedge
    command: [kedge-application-controller, --listen=127.0.0.1:8086]

  kedge-appset-controller:
    <<: *kedge
    command: [kedge-appset-controller]

  kedge-notifications:
    <<: *kedge
    command: [kedge-notifications]

  kedge-repo-server:
    <<: *kedge
    command: [kedge-repo-server, --listen=127.0.0.1:8081]
    volumes: []

  dex:
    <<: *kedge
    command: [kedge-api-server, dex, --listen=127.0.0.1:5556]

  redis:
    <<: *beside
    image: redis:8.2-alpine
    command: [redis-server, --bind, 127.0.0.1, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]

  mailpit:
    <<: *beside
    image: axllent/mailpit:v1.27
    command: [--smtp=127.0.0.1:1025]

volumes:
  kubernetes:
  kubernetes-node:
  kubeconfig:
