# The settings of docker-compose.yaml.
apiVersion: v1
kind: Namespace
metadata:
  name: argocd
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
  labels: {app.kubernetes.io/part-of: argocd}
data:
  url: http://localhost:8080
  # The password is "password".
  dex.config: |
    enablePasswordDB: true
    staticPasswords:
    - email: operator@example.test
      username: operator
      userID: operator
      groups: [platform-team]
      hash: '$2a$10$e5Alvs1EQKtRU3qTD4y0kO4tGCuBjqnLi7SNmhXKZy44Ys5qXjbOm'
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-rbac-cm
  namespace: argocd
  labels: {app.kubernetes.io/part-of: argocd}
data:
  policy.csv: g, platform-team, role:admin
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-notifications-cm
  namespace: argocd
  labels: {app.kubernetes.io/part-of: argocd}
data:
  service.email: |
    host: localhost
    port: 1025
    from: kedge@example.test
