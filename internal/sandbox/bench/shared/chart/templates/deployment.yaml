apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "web.name" . }}
  labels:
    {{- include "web.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "web.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "web.labels" . | nindent 8 }}
    spec:
      serviceAccountName: {{ include "web.name" . }}
      containers:
      - name: web
        image: {{ .Values.image }}:{{ .Values.tag }}
        ports:
        - containerPort: 8080
        envFrom:
        - configMapRef:
            name: {{ include "web.name" . }}
        env:
        {{- range until (int .Values.variables) }}
        - name: VARIABLE_{{ . }}
          value: value-{{ . }}
        {{- end }}
