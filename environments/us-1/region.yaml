apiVersion: forgec.dev/v1alpha1
kind: Environment
spec: {extends: ../_fleet}
---
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
spec:
  region: us-1
  services:
    keystone: {gateway: {hostname: identity.us-1.example.com}}
