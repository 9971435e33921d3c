apiVersion: v2
name: kedge
description: Keeps Kubernetes clusters equal to what Git says, in Argo CD's place
type: application
version: 0.1.0
appVersion: 0.1.0
