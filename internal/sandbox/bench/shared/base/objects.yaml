apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  value: unset
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  ports:
  - name: http
    port: 80
    targetPort: 8080
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: web
spec:
  podSelector:
    matchLabels:
      app: web
  ingress:
  - ports:
    - port: 8080
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  template:
    spec:
      serviceAccountName: web
      containers:
      - name: web
        image: example.test/web
        ports:
        - containerPort: 8080
        envFrom:
        - configMapRef:
            name: web
        env:
        - name: VARIABLE_0
          value: value-0
        - name: VARIABLE_1
          value: value-1
        - name: VARIABLE_2
          value: value-2
        - name: VARIABLE_3
          value: value-3
        - name: VARIABLE_4
          value: value-4
        - name: VARIABLE_5
          value: value-5
        - name: VARIABLE_6
          value: value-6
        - name: VARIABLE_7
          value: value-7
        - name: VARIABLE_8
          value: value-8
        - name: VARIABLE_9
          value: value-9
